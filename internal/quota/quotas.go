package quota

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/store"
)

const (
	// admissionLock is "slqt" in ASCII. With a tenant's hash, it lines up that tenant's creations.
	admissionLock = 0x736c7174
	// openImportsRetry is a guess: nobody knows when the next import will end.
	openImportsRetry = 10 * time.Second
	holdsKept        = 10_000
	holdFreshFor     = 5 * time.Second
)

// Quotas enforces the limits of all tenants.
type Quotas struct {
	store *store.Store
	holds *lru.Cache[string, hold]
}

type hold struct {
	why *cause.Cause
	at  time.Time
}

// New returns the quotas that s keeps.
func New(s *store.Store) *Quotas {
	holds, _ := lru.New[string, hold](holdsKept) // Only a size below 1 is an error.
	return &Quotas{store: s, holds: holds}
}

// Usage is where a tenant stands.
type Usage struct {
	Limits Limits
	// Used lacks the limits that apply to each call, file or report alone.
	Used map[Name]int64
	// ResetsAt is the next midnight in UTC.
	ResetsAt time.Time
}

// Usage returns a tenant's limits and what it has used of them.
func (q *Quotas) Usage(ctx context.Context, tenant string) (*Usage, error) {
	return usageOf(ctx, q.store.Pool(), tenant)
}

func usageOf(ctx context.Context, q store.Querier, tenant string) (*Usage, error) {
	limits, err := limitsOf(ctx, q, tenant)
	if err != nil {
		return nil, err
	}
	usage := &Usage{Limits: limits}
	var open, running, bytes, rows, minutes int64
	err = q.QueryRow(ctx, `
		SELECT open.count, open.running, coalesce(ended.bytes, 0), (coalesce(ended.rows, 0) + coalesce(open.rows, 0))::bigint,
			floor(extract(epoch FROM coalesce(ended.work_time, '0') + coalesce(open.work_time, '0')) / 60)::bigint,
			today + interval '24 hours'
		FROM date_trunc('day', clock_timestamp(), 'UTC') today
		LEFT JOIN sluice.usage ended ON ended.tenant = $1 AND ended.day = (today AT TIME ZONE 'UTC')::date,
		LATERAL (SELECT count(*), count(*) FILTER (WHERE status IN ('PARSING', 'VALIDATING', 'MERGING')) AS running,
				sum(rows_read) FILTER (WHERE changed_at >= today) AS rows, sum(work_time) FILTER (WHERE changed_at >= today) AS work_time
			FROM sluice.imports WHERE tenant = $1 AND ended_at IS NULL) open`,
		tenant).Scan(&open, &running, &bytes, &rows, &minutes, &usage.ResetsAt)
	if err != nil {
		return nil, fmt.Errorf("read usage: %w", err)
	}
	usage.Used = map[Name]int64{OpenImports: open, Running: running, DailyBytes: bytes, DailyRows: rows, DailyMinutes: minutes}
	return usage, nil
}

// Admit charges a new import to its tenant, or refuses it. It runs in the creating transaction,
// with the import's row in place.
func (q *Quotas) Admit(ctx context.Context, tx pgx.Tx, imp *imports.Import) error {
	if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1, hashtext($2))", admissionLock, imp.Tenant); err != nil {
		return fmt.Errorf("lock the tenant's quotas: %w", err)
	}
	usage, err := usageOf(ctx, tx, imp.Tenant)
	if err != nil {
		return err
	}
	if refusal := usage.refuses(imp); refusal != nil {
		return refusal
	}
	_, err = tx.Exec(ctx, `INSERT INTO sluice.usage AS usage (tenant, day, bytes) VALUES ($1, $2, $3)
		ON CONFLICT (tenant, day) DO UPDATE SET bytes = usage.bytes + excluded.bytes`, imp.Tenant, imp.CreatedAt.UTC(), imp.Upload.Size)
	return err
}

func (u *Usage) refuses(imp *imports.Import) *cause.Cause {
	size := imp.Upload.Size
	for _, name := range []Name{FileBytes, DailyBytes} {
		if size > u.Limits[name] {
			return refusal(cause.FileOverQuota, name, u.Limits[name], "size", strconv.FormatInt(size, 10))
		}
	}
	switch {
	case u.Used[OpenImports] > u.Limits[OpenImports]:
		return refusal(cause.TooManyOpenImports, OpenImports, u.Limits[OpenImports], retryAfter(openImportsRetry)...)
	case size > 0 && u.Used[DailyBytes]+size > u.Limits[DailyBytes]:
		return u.usedUp(DailyBytes)
	case imp.Kind == imports.KindUndo:
		// It waits in line like any other, but tomorrow it might be too late to ask for it.
		return nil
	}
	return u.exhausted()
}

// exhausted names a daily limit that leaves no room for more work. Rows and minutes are known only
// afterwards, so imports that have begun may go past them.
func (u *Usage) exhausted() *cause.Cause {
	for _, name := range []Name{DailyRows, DailyMinutes} {
		if u.Used[name] >= u.Limits[name] {
			return u.usedUp(name)
		}
	}
	return nil
}

func (u *Usage) usedUp(name Name) *cause.Cause {
	return refusal(cause.DailyQuotaUsed, name, u.Limits[name],
		append(retryAfter(time.Until(u.ResetsAt)), "resets_at", u.ResetsAt.UTC().Format("2006-01-02 15:04 MST"))...)
}

func refusal(code cause.Code, name Name, limit int64, more ...string) *cause.Cause {
	return code.With(append(more, "limit", string(name), "max", strconv.FormatInt(limit, 10))...)
}

func retryAfter(wait time.Duration) []string {
	return []string{"retry_after", strconv.Itoa(max(1, int(math.Ceil(wait.Seconds()))))}
}

// RunningLimit is the number of a tenant's imports that may run at once. It is 0 while the day's
// rows or minutes are used up, so that a long queue cannot get round them.
func (q *Quotas) RunningLimit(ctx context.Context, tenant string) (int, error) {
	usage, err := q.Usage(ctx, tenant)
	if err != nil || usage.exhausted() != nil {
		return 0, err
	}
	return int(usage.Limits[Running]), nil
}

// Hold says which daily limit, if any, keeps a tenant's queued imports from starting. It may be
// some seconds behind.
func (q *Quotas) Hold(ctx context.Context, tenant string) (*cause.Cause, error) {
	if known, found := q.holds.Get(tenant); found && time.Since(known.at) < holdFreshFor {
		return known.why, nil
	}
	usage, err := q.Usage(ctx, tenant)
	if err != nil {
		return nil, err
	}
	why := usage.exhausted()
	if why != nil {
		why.Code = cause.WaitingForQuota
	}
	q.holds.Add(tenant, hold{why, time.Now()})
	return why, nil
}

// ReportBytes is the size at which a tenant's reports are cut.
func (q *Quotas) ReportBytes(ctx context.Context, tenant string) (int64, error) {
	limits, err := limitsOf(ctx, q.store.Pool(), tenant)
	return limits[ReportBytes], err
}
