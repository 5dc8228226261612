// Package retention removes what Sluice keeps of an import that has ended, when its time is up or
// on request. A part is first marked as removed, after which nothing may use it, and then erased.
package retention

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/store"
)

// Parts is a set of the things kept for an import. The numbers are stored.
type Parts int16

// The parts.
const (
	File Parts = 1 << iota
	// Results are the outcomes and errors of rows, from which reports are made.
	Results
	// Images are the values that an undo restores.
	Images
	everything = File | Results | Images
)

func (p Parts) String() string {
	var names []string
	for bit, name := range []string{"file", "results", "before-images"} {
		if p&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Needs returns a cause if any of the parts is no longer kept.
func Needs(ctx context.Context, s *store.Store, imp *imports.Import, parts Parts) error {
	if !imp.Status.Ended() {
		return nil
	}
	return check(ctx, s.Pool(), parts, "SELECT removed, purged FROM sluice.imports WHERE id = $1", imp.ID)
}

// Admit refuses a retry or an undo that would read what is no longer kept. It runs in the creating
// transaction, and its locks keep what it has found from being removed before that commits.
func Admit(ctx context.Context, tx pgx.Tx, imp *imports.Import) error {
	switch imp.Kind {
	case imports.KindUndo:
		return check(ctx, tx, Results|Images, "SELECT removed, purged FROM sluice.imports WHERE id = $1 FOR SHARE", imp.ParentID)
	case imports.KindRetry:
		return check(ctx, tx, File|Results, `
			WITH RECURSIVE line(id) AS (
				SELECT $1::uuid UNION SELECT parent_id FROM sluice.imports JOIN line USING (id) WHERE parent_id IS NOT NULL)
			SELECT removed, purged FROM sluice.imports WHERE id = ANY(ARRAY(TABLE line)) ORDER BY created_at, id FOR SHARE`, imp.ParentID)
	default:
		return nil
	}
}

func check(ctx context.Context, q store.Querier, needed Parts, sql string, args ...any) error {
	var removed int16
	var purged bool
	rows, _ := q.Query(ctx, sql, args...)
	_, err := pgx.ForEachRow(rows, []any{&removed, &purged}, func() error {
		switch missing := needed & Parts(removed); {
		case missing == 0:
			return nil
		case purged:
			return cause.Purged.With()
		case missing == File:
			return cause.FileNotKept.With()
		default:
			return cause.RowsNotKept.With()
		}
	})
	if err != nil {
		return fmt.Errorf("check what is kept: %w", err)
	}
	return nil
}
