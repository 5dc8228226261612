package batchapi

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/store"
)

// UnknownRow is a row that waits for an operator.
type UnknownRow struct {
	store.Failure
	Attempts []Attempt
}

// UnknownRows returns an import's unknown rows in the file's order, from the one after a key.
func UnknownRows(ctx context.Context, s *store.Store, imp *imports.Import, after *store.FailureKey, limit int) ([]UnknownRow, error) {
	failures, err := s.Failures(ctx, imp, store.FailureFilter{Outcome: new(imports.Unknown), After: after, Limit: limit})
	if err != nil {
		return nil, err
	}
	known := items{}
	for _, failure := range failures {
		known.add(referenceOf(failure.Cause).key)
	}
	if err := known.load(ctx, s.Pool()); err != nil {
		return nil, err
	}
	rows := make([]UnknownRow, len(failures))
	for i, failure := range failures {
		if rows[i].Failure = failure; known[referenceOf(failure.Cause).key].doubt != nil {
			rows[i].Attempts = known[referenceOf(failure.Cause).key].doubt.Attempts
		}
	}
	return rows, nil
}

// Settlement is what an operator found of one unknown row.
type Settlement struct {
	Row      int64
	Landed   bool
	RemoteID string
}

// Settle records findings for an import that has ended, all or none. The receipts of the import,
// of its other attempts and of the import that sent the row are written anew. To repeat a
// settlement changes nothing.
func Settle(ctx context.Context, s *store.Store, actor string, id uuid.UUID, settlements []Settlement) (*imports.Import, error) {
	err := s.InTx(ctx, func(tx pgx.Tx) error {
		family, err := store.Family(ctx, tx, id)
		if err != nil {
			return err
		}
		t := &settling{tx: tx, actor: actor, now: time.Now(), items: items{}, findings: map[hash]finding{}}
		t.imp = family[slices.IndexFunc(family, func(imp *imports.Import) bool { return imp.ID == id })]
		if err := t.conclude(ctx, settlements); err != nil {
			return err
		}
		for _, imp := range family {
			t.concerned = append(t.concerned, imp.ID)
		}
		return t.rewriteReceipts(ctx)
	})
	if err != nil {
		return nil, fmt.Errorf("settle rows: %w", err)
	}
	return s.Get(ctx, id)
}

type settling struct {
	tx    pgx.Tx
	actor string
	imp   *imports.Import
	now   time.Time
	// numericIDs is set when the API has given its IDs as numbers.
	numericIDs bool

	items    items
	findings map[hash]finding
	// concerned and rows say where results that the findings decide can be.
	concerned []pgUUID
	rows      []int64
}

type finding struct {
	landed bool
	doubt  *doubt
}

// conclude ends the items' doubts.
func (t *settling) conclude(ctx context.Context, settlements []Settlement) error {
	if !t.imp.Status.Ended() || t.imp.Results != imports.ApplyPass {
		return cause.NotSettleable.With()
	}
	if err := t.lockTarget(ctx); err != nil {
		return err
	}
	for _, s := range settlements {
		t.rows = append(t.rows, s.Row)
	}
	failures, err := store.FailuresOfRows(ctx, t.tx, t.imp.ID, imports.ApplyPass, t.rows)
	if err != nil {
		return err
	}
	unknown := map[int64]reference{}
	for _, failure := range failures {
		if failure.Outcome == imports.Unknown {
			unknown[failure.Row] = referenceOf(failure.Cause)
			t.items.add(unknown[failure.Row].key)
		}
	}
	if err := t.items.load(ctx, t.tx); err != nil {
		return err
	}
	err = t.tx.QueryRow(ctx, `SELECT coalesce((SELECT id NOT LIKE '"%' FROM sluice.senders JOIN sluice.answers USING (import_id),
		unnest(remote_ids) id WHERE target = $1 AND id <> '' LIMIT 1), false)`, t.imp.Target).Scan(&t.numericIDs)
	if err != nil {
		return err
	}
	for _, s := range settlements {
		if err := t.concludeRow(ctx, s, unknown); err != nil {
			return err
		}
	}
	return t.items.save(ctx, t.tx)
}

// lockTarget keeps out other settlements, and refuses while anything may still be learnt from the API.
func (t *settling) lockTarget(ctx context.Context) error {
	if _, err := t.tx.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtextextended('sluice settles ' || $1, 0))", t.imp.Target); err != nil {
		return err
	}
	merging, err := store.Select(ctx, t.tx, "WHERE target = $1 AND holds_lease", t.imp.Target)
	if err != nil {
		return err
	} else if len(merging) > 0 {
		return cause.SettleAfterImport.With("import", merging[0].ID.String())
	}
	wait, err := abandonRounds(ctx, t.tx, t.imp.Target, uuid.Nil)
	if err == nil && wait > 0 {
		return cause.AnswersOutstanding.With("retry_after", strconv.Itoa(int(wait.Seconds())+1))
	}
	return err
}

func (t *settling) concludeRow(ctx context.Context, s Settlement, unknown map[int64]reference) error {
	number := strconv.FormatInt(s.Row, 10)
	event := store.Event{Tenant: t.imp.Tenant, ImportID: &t.imp.ID, Actor: t.actor, Action: "settled", Detail: "row " + number + " not landed"}
	if s.Landed {
		event.Detail = "row " + number + " landed"
	}
	row, isUnknown := unknown[s.Row]
	if delete(unknown, s.Row); !isUnknown {
		var repeated bool
		err := t.tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM sluice.audit WHERE import_id = $1 AND action = $2 AND detail = $3)",
			t.imp.ID, event.Action, event.Detail).Scan(&repeated)
		if err == nil && !repeated {
			return cause.NotUnknown.With("row", number)
		}
		return err
	}
	i := t.items[row.key]
	found := finding{s.Landed, i.doubt}
	switch own := i.doubt != nil && (i.doubt.Digest == row.digest || !i.doubt.Since.After(*t.imp.EndedAt)); {
	case own && s.Landed:
		i.land(i.doubt.Digest, t.spell(s.RemoteID), i.doubt.Import, t.now)
	case own:
		i.conclude(t.now)
	case s.Landed && !i.landed:
		return cause.SettledOtherwise.With("row", number)
	default: // A later attempt has found out. Only this receipt is behind.
		found.doubt = &doubt{Digest: i.digest, Import: i.importID}
	}
	t.findings[row.key], t.concerned = found, append(t.concerned, found.doubt.Import)
	for _, attempt := range found.doubt.Attempts {
		t.rows = append(t.rows, attempt.Row)
	}
	return store.Audit(ctx, t.tx, event)
}

// spell writes a remote ID that an operator typed as the API would have.
func (t *settling) spell(id string) string {
	if id = strings.TrimSpace(id); t.numericIDs && gjson.Valid(id) && gjson.Parse(id).Type == gjson.Number {
		return id
	}
	return textID(id)
}

func (t *settling) rewriteReceipts(ctx context.Context) error {
	concerned, err := store.Select(ctx, t.tx, "WHERE id = ANY($1) AND ended_at IS NOT NULL AND results = $2 ORDER BY created_at", t.concerned, imports.ApplyPass)
	if err != nil {
		return err
	}
	for _, imp := range concerned {
		if imp.Counts[imports.Unknown] == 0 {
			continue
		}
		if err := t.rewriteResults(ctx, imp.ID); err != nil {
			return err
		}
		if err := store.Amend(ctx, t.tx, imp.ID); err != nil {
			return err
		}
	}
	return nil
}

func (t *settling) rewriteResults(ctx context.Context, id uuid.UUID) error {
	failures, err := store.FailuresOfRows(ctx, t.tx, id, imports.ApplyPass, t.rows)
	if err != nil {
		return err
	}
	slices.SortFunc(failures, func(a, b store.Failure) int { return int(a.Position - b.Position) })
	writer, done := ledger.Writer{ImportID: id, Pass: imports.ApplyPass}, int64(0)
	for _, failure := range failures {
		if failure.Outcome != imports.Unknown || failure.Position < done {
			continue
		}
		b, err := ledger.Read(ctx, t.tx, store.BatchQuery{ImportID: id, Pass: imports.ApplyPass, Position: failure.Position})
		if err != nil || b == nil {
			return err
		}
		for i := range b.Results {
			t.rewrite(id, &b.Results[i])
		}
		if err := writer.Replace(ctx, t.tx, b.Position, b.Results); err != nil {
			return err
		}
		done = b.Position + int64(len(b.Results))
	}
	return nil
}

func (t *settling) rewrite(id uuid.UUID, result *change.Result) {
	if result.Outcome != imports.Unknown {
		return
	}
	was := result.Causes[0]
	row := referenceOf(was)
	found, settled := t.findings[row.key]
	switch {
	case !settled:
	case found.landed && found.doubt.Digest == row.digest:
		result.Outcome, result.Causes, result.Handle = found.doubt.outcomeIfLanded(id), nil, t.items[row.key].handle()
	case found.landed:
		result.Outcome, result.Causes = imports.Rejected, []*cause.Cause{cause.SettledOtherValues.With().At(was.Column, was.Value)}
	default:
		result.Outcome, result.Causes = imports.Rejected, []*cause.Cause{cause.SettledNotLanded.With().At(was.Column, was.Value)}
	}
}
