package store

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/imports"
)

// ErrNotItsTurn means that imports which came earlier must go first.
var ErrNotItsTurn = errors.New("earlier imports go first")

// Ahead counts the tenant's running imports that have an earlier place in line.
func (s *Store) Ahead(ctx context.Context, imp *imports.Import) (count int, err error) {
	err = s.pool.QueryRow(ctx, `SELECT count(*) FROM sluice.imports WHERE tenant = $1 AND ended_at IS NULL
		AND place < (SELECT place FROM sluice.imports WHERE id = $2)`, imp.Tenant, imp.ID).Scan(&count)
	return count, err
}

// TakeLease gives a validating import its target, if it is first in line. An import that a later
// one has overtaken becomes guarded.
func (s *Store) TakeLease(ctx context.Context, id uuid.UUID) (*imports.Import, error) {
	imp, err := s.Update(ctx, id, func(tx pgx.Tx, imp *imports.Import) error {
		if imp.Status != imports.Validating {
			return ErrWrongState
		}
		if imp.HoldsLease {
			return nil
		}
		var waits, overtaken bool
		var now string
		err := tx.QueryRow(ctx, `SELECT
			EXISTS (SELECT FROM sluice.imports WHERE target = me.target AND ended_at IS NULL AND (place < me.place OR holds_lease)),
			EXISTS (SELECT FROM sluice.imports WHERE target = me.target AND arrival > me.arrival AND results = $2),
			pg_current_snapshot()::text
			FROM sluice.imports me WHERE id = $1`, id, imports.ApplyPass).Scan(&waits, &overtaken, &now)
		if err != nil {
			return err
		}
		if waits {
			return ErrNotItsTurn
		}
		imp.HoldsLease, imp.Guarded = true, imp.Guarded || overtaken
		if imp.MergeHorizon == "" {
			imp.MergeHorizon = now
			if imp.Guarded {
				imp.MergeHorizon = imp.Horizon
			}
		}
		return nil
	})
	if hasCode(err, uniqueViolation) {
		return nil, ErrNotItsTurn
	}
	return imp, err
}

// NextInLine returns the imports that may be able to go on now that imp has stopped running: the
// first for its target, and its tenant's first that has not begun.
func (s *Store) NextInLine(ctx context.Context, imp *imports.Import) ([]uuid.UUID, error) {
	rows, _ := s.pool.Query(ctx, `
		(SELECT id FROM sluice.imports WHERE ended_at IS NULL AND target = $1 AND place IS NOT NULL AND id <> $3
			ORDER BY place LIMIT 1)
		UNION
		(SELECT id FROM sluice.imports WHERE ended_at IS NULL AND tenant = $2 AND status = 'QUEUED' AND id <> $3
			ORDER BY place LIMIT 2)`, imp.Target, imp.Tenant, imp.ID)
	return pgx.CollectRows(rows, pgx.RowTo[uuid.UUID])
}

// FirstAhead returns the import that must stop running before this one gets its target, or nil.
func (s *Store) FirstAhead(ctx context.Context, imp *imports.Import) (*imports.Import, error) {
	ahead, err := Select(ctx, s.pool, `WHERE target = $1 AND ended_at IS NULL AND id <> $2
		AND (holds_lease OR place < (SELECT place FROM sluice.imports WHERE id = $2)) ORDER BY holds_lease DESC, place LIMIT 1`, imp.Target, imp.ID)
	if len(ahead) == 0 {
		return nil, err
	}
	return ahead[0], err
}
