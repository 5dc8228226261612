package retention

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/store"
)

// DefaultTime is as long as an import can be undone by default.
const DefaultTime = 30 * 24 * time.Hour

// Policy says how long after its end an import keeps each part. Zero means DefaultTime.
// Before-images stay while the import can be undone, and so do the results that an undo reads.
type Policy struct{ Files, Reports time.Duration }

// Files is where uploads are kept.
type Files interface {
	Discard(context.Context, *imports.Import) error
}

// Keeper enforces a policy.
type Keeper struct {
	Store  *store.Store
	Files  Files
	Policy Policy
}

// An undo's ledger tells the undos of earlier imports which versions of rows it restored.
const (
	undoIsOver = `NOT coalesce(undo_until > now(), false)
		AND NOT (kind = 'undo' AND EXISTS (SELECT FROM sluice.imports earlier
			WHERE earlier.target = me.target AND earlier.arrival < me.arrival AND earlier.undo_until > now()))`
	// needed holds for an import that an unfinished retry or undo descends from.
	needed = `EXISTS (WITH RECURSIVE family AS (
			SELECT id, ended_at FROM sluice.imports WHERE parent_id = me.id
			UNION ALL SELECT child.id, child.ended_at FROM sluice.imports child JOIN family ON child.parent_id = family.id)
		SELECT FROM family WHERE ended_at IS NULL)`
)

// Sweep removes what is due from about limit imports, and returns their number. An import that
// cannot be erased now does not hold up the others, and is tried again by the next sweep.
func (k *Keeper) Sweep(ctx context.Context, limit int) (swept int, err error) {
	if err := k.markDue(ctx, limit); err != nil {
		return 0, err
	}
	marked, err := store.Select(ctx, k.Store.Pool(), "WHERE removed <> erased ORDER BY random() LIMIT $1", limit)
	if err != nil {
		return 0, fmt.Errorf("find what to erase: %w", err)
	}
	var failures []error
	for _, imp := range marked {
		parts, err := k.erase(ctx, imp)
		if err == nil {
			_, err = k.Store.Pool().Exec(ctx, "UPDATE sluice.imports SET erased = erased | $2 WHERE id = $1", imp.ID, int16(parts))
		}
		if err == nil {
			swept++
		} else if failures = append(failures, err); ctx.Err() != nil {
			break
		}
	}
	return swept, errors.Join(failures...)
}

func (k *Keeper) markDue(ctx context.Context, limit int) error {
	due := map[uuid.UUID]Parts{}
	for part, rule := range map[Parts]struct {
		where string
		age   time.Duration
	}{
		File:    {"ended_at < now() - $1::interval", cmp.Or(k.Policy.Files, DefaultTime)},
		Results: {"ended_at < now() - $1::interval AND " + undoIsOver, cmp.Or(k.Policy.Reports, DefaultTime)},
		Images:  {"undo_until < now() - $1::interval", 0},
	} {
		var id uuid.UUID
		rows, _ := k.Store.Pool().Query(ctx, fmt.Sprintf(
			"SELECT id FROM sluice.imports me WHERE removed & %d = 0 AND %s AND NOT %s LIMIT $2", int16(part), rule.where, needed), rule.age, limit)
		if _, err := pgx.ForEachRow(rows, []any{&id}, func() error { due[id] |= part; return nil }); err != nil {
			return fmt.Errorf("find expired %s: %w", part, err)
		}
	}
	for id, parts := range due {
		if err := k.mark(ctx, id, parts); err != nil {
			return fmt.Errorf("expire import %s: %w", id, err)
		}
	}
	return nil
}

func (k *Keeper) mark(ctx context.Context, id uuid.UUID, parts Parts) error {
	_, err := k.Store.Update(ctx, id, func(tx pgx.Tx, imp *imports.Import) error {
		// With the row locked, a retry or undo is either seen here or will see the mark.
		tag, err := tx.Exec(ctx, `UPDATE sluice.imports me SET removed = removed | $2, corrections = CASE WHEN NOT $3 THEN corrections END
			WHERE id = $1 AND removed & $2 <> $2 AND NOT `+needed, id, int16(parts), parts&Results != 0)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		if parts&Results != 0 && imp.Cause != nil && imp.Cause.Value != "" {
			imp.Cause.Value = "…"
		}
		return store.Audit(ctx, tx, store.Event{Tenant: imp.Tenant, ImportID: &id, Actor: store.System, Action: "removed", Detail: parts.String()})
	})
	return err
}
