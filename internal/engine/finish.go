package engine

import (
	"context"

	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
)

// Finish ends an import whose lanes are all at their ends, once its numbers are seen to agree.
func (e *Engine) Finish(ctx context.Context, id uuid.UUID) (*imports.Import, error) {
	imp, err := e.Store.Get(ctx, id)
	if err != nil || imp.Status != imports.Merging {
		return imp, err
	}
	if left, err := e.Store.Unmerged(ctx, id); err != nil || left > 0 {
		return imp, err
	}
	counts, _, err := e.Store.Tally(ctx, id, imports.ApplyPass)
	if err != nil {
		return nil, err
	}
	if imp.RowsRead != imp.Staged.Rows || counts.All() != imp.Staged.Changes || imp.Receipt(counts) != counts {
		why := cause.Unaccounted.With("read", number(imp.RowsRead), "staged", number(imp.Staged.Changes), "accounted", number(counts.All()))
		return e.move(ctx, imp, imports.Failed, because(why))
	}
	return e.move(ctx, imp, ending(counts), nil)
}

func ending(counts imports.Counts) imports.Status {
	if counts.Unsuccessful() > 0 {
		return imports.CompletedWithErrors
	}
	return imports.Completed
}
