// Package quota keeps each tenant within its share. Limits and usage live in PostgreSQL, so that
// every API and worker sees the same.
package quota

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/store"
)

// Name names a limit.
type Name string

// The limits.
const (
	UserCalls     Name = "user_calls_per_second"
	TenantCalls   Name = "tenant_calls_per_second"
	FileBytes     Name = "file_bytes"
	OpenImports   Name = "open_imports"
	Running       Name = "running_imports"
	DailyBytes    Name = "bytes_per_day"
	DailyRows     Name = "rows_per_day"
	DailyMinutes  Name = "worker_minutes_per_day"
	ReportBytes   Name = "report_bytes"
	largestAmount      = 1 << 50
)

// AllTenants stands for every tenant that has no limit of its own.
const AllTenants = ""

// Limits holds an amount for each name.
type Limits map[Name]int64

// builtIn lets a tenant import million-row files back to back all day, and stops only what has run away.
var builtIn = Limits{
	UserCalls:    200,
	TenantCalls:  2_000,
	FileBytes:    20 << 30,
	OpenImports:  2_000,
	Running:      3,
	DailyBytes:   4 << 40,
	DailyRows:    50_000_000_000,
	DailyMinutes: 20_000,
	ReportBytes:  4 << 30,
}

// Names lists every limit, sorted.
func Names() []Name { return slices.Sorted(maps.Keys(builtIn)) }

// overrides holds, by tenant, the limits that an operator has set.
type overrides map[string]Limits

func (o overrides) limit(tenant string, name Name) int64 {
	for _, whose := range [...]string{tenant, AllTenants} {
		if amount, set := o[whose][name]; set {
			return amount
		}
	}
	return builtIn[name]
}

func readOverrides(ctx context.Context, q store.Querier, where string, args ...any) (overrides, error) {
	found := overrides{}
	var tenant string
	var name Name
	var amount int64
	rows, _ := q.Query(ctx, "SELECT tenant, name, value FROM sluice.limits "+where, args...)
	_, err := pgx.ForEachRow(rows, []any{&tenant, &name, &amount}, func() error {
		if found[tenant] == nil {
			found[tenant] = Limits{}
		}
		found[tenant][name] = amount
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read limits: %w", err)
	}
	return found, nil
}

func limitsOf(ctx context.Context, q store.Querier, tenant string) (Limits, error) {
	set, err := readOverrides(ctx, q, "WHERE tenant IN ($1, $2)", tenant, AllTenants)
	limits := Limits{}
	for name := range builtIn {
		limits[name] = set.limit(tenant, name)
	}
	return limits, err
}

// Override changes limits for a tenant, or for AllTenants. A nil amount takes an override back.
func (q *Quotas) Override(ctx context.Context, actor, tenant string, amounts map[Name]*int64) error {
	return q.store.InTx(ctx, func(tx pgx.Tx) error {
		for _, name := range slices.Sorted(maps.Keys(amounts)) {
			if err := override(ctx, tx, actor, tenant, name, amounts[name]); err != nil {
				return err
			}
		}
		return nil
	})
}

func override(ctx context.Context, tx pgx.Tx, actor, tenant string, name Name, amount *int64) (err error) {
	detail := "default"
	switch _, known := builtIn[name]; {
	case !known:
		return fmt.Errorf("there is no limit %q; there are %v", name, Names())
	case amount == nil:
		_, err = tx.Exec(ctx, "DELETE FROM sluice.limits WHERE tenant = $1 AND name = $2", tenant, name)
	case *amount < 0 || *amount > largestAmount:
		return fmt.Errorf("%s must be between 0 and %d", name, int64(largestAmount))
	default:
		detail = strconv.FormatInt(*amount, 10)
		_, err = tx.Exec(ctx, `INSERT INTO sluice.limits VALUES ($1, $2, $3)
			ON CONFLICT (tenant, name) DO UPDATE SET value = excluded.value`, tenant, name, *amount)
	}
	if err != nil {
		return fmt.Errorf("set %s: %w", name, err)
	}
	return store.Audit(ctx, tx, store.Event{Tenant: tenant, Actor: actor, Action: "limited", Detail: string(name) + "=" + detail})
}
