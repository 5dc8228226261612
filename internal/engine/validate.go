package engine

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/store"
)

// Validate takes the lease and plans the whole import, if anything needs a plan. It leads to
// MERGING or AWAITING_APPROVAL, or ends a dry run or an atomic import that cannot succeed.
func (e *Engine) Validate(ctx context.Context, id uuid.UUID) (*imports.Import, error) {
	imp, err := e.Store.TakeLease(ctx, id)
	if errors.Is(err, store.ErrWrongState) {
		return imp, nil
	} else if err != nil {
		return nil, err
	}
	job, err := e.job(ctx, imp)
	if err != nil {
		return nil, err
	}
	moved, err := e.validate(ctx, job)
	if err != nil {
		return e.settle(ctx, imp, err)
	}
	return moved, nil
}

func (e *Engine) validate(ctx context.Context, job Job) (*imports.Import, error) {
	imp, request := job.Import, job.Import.Request
	destination, err := e.OpenDestination(ctx, job)
	if err != nil {
		return nil, err
	}
	to, plan := imports.Merging, imp.Plan
	var why *cause.Cause
	if resumed := plan != nil || imp.Results == imports.ApplyPass; !resumed {
		if why, err = e.reasonToAsk(ctx, job); err != nil {
			return nil, err
		}
		if why != nil || request.Review || request.DryRun || request.Atomic || destination.Traits().NeedsPlan {
			if plan, err = e.plan(ctx, job); err != nil {
				return nil, err
			}
			to, why = afterPlan(job, plan.Counts, why)
		}
	}
	if to == imports.Merging {
		if err := destination.Prepare(ctx); err != nil {
			return nil, err
		}
	}
	return e.move(ctx, imp, to, func(tx pgx.Tx, now *imports.Import) error {
		if (now.Plan == nil) != (imp.Plan == nil) || !now.HoldsLease {
			return store.ErrWrongState // Another attempt planned it, and it has been round since.
		}
		if plan != imp.Plan {
			if whole, err := store.PlanIsWhole(ctx, tx, now, plan.Counts); err != nil || !whole {
				return errors.Join(err, store.ErrWrongState)
			}
			now.Plan, now.Results = plan, imports.PlanPass
		}
		if now.Cause = why; why == nil {
			now.Cause = shortfall(now)
		}
		if to == imports.AwaitingApproval {
			now.Deadline = job.deadline()
		}
		return nil
	})
}

// reasonToAsk says why an import needs approval although nobody asked for a review.
func (e *Engine) reasonToAsk(ctx context.Context, job Job) (why *cause.Cause, err error) {
	imp, share := job.Import, job.Spec.Type.Sync.MaxShare
	if deletes := imp.Staged.Changes - imp.Staged.Rows; float64(deletes) > share*float64(imp.Staged.Scope) {
		return cause.SyncDeletesMany.With("deletes", number(deletes), "scope", number(imp.Staged.Scope),
			"percent", strconv.FormatFloat(share*100, 'g', 4, 64)), nil
	}
	if imp.Request.Mode != imports.Append || imp.Kind != imports.KindImport {
		return nil, nil
	}
	earlier, err := e.Store.AppendedBefore(ctx, imp)
	if earlier != nil {
		why = cause.AppendedBefore.With("import", earlier.ID.String(), "date", earlier.CreatedAt.UTC().Format(time.DateOnly))
	}
	return why, err
}

func afterPlan(job Job, counts imports.Counts, reasonToAsk *cause.Cause) (imports.Status, *cause.Cause) {
	request, most := job.Import.Request, job.Spec.Type.Atomic.MaxLockedRows
	locked := counts[imports.Updated] + counts[imports.Deleted]
	switch {
	case request.Atomic && counts.Unsuccessful() > 0:
		return imports.Failed, cause.AtomicFailed.With()
	case request.Atomic && locked > most:
		return imports.Failed, cause.AtomicTooLarge.With("rows", number(locked), "max", number(most))
	case request.DryRun:
		return ending(counts), reasonToAsk
	case request.Review || reasonToAsk != nil:
		return imports.AwaitingApproval, reasonToAsk
	}
	return imports.Merging, nil
}

// shortfall says why an import does less than it was asked, if it does.
func shortfall(imp *imports.Import) *cause.Cause {
	// Whoever retries an atomic sync expects the snapshot to be replaced, since the first attempt deleted nothing.
	if imp.Kind == imports.KindRetry && imp.Request.Mode == imports.Sync && imp.Request.Atomic {
		return cause.RetryDeletesNothing.With()
	}
	if imp.Staged.UnreadKeys == 0 {
		return nil
	}
	return cause.SyncDeletesNothing.With("rows", number(imp.Staged.UnreadKeys))
}

func number(n int64) string { return strconv.FormatInt(n, 10) }
