// Package reconcile repairs what a crash or a lost message left undone. An import's row is the
// outbox: whatever it calls for and no workflow is doing, the reconciler starts.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/sluice/sluice/internal/control"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/retention"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/upload"
)

// Workflows is what runs imports.
type Workflows interface {
	Running(ctx context.Context, id uuid.UUID) (bool, error)
	// Wake makes an import's workflow look at its row, and starts it if need be.
	Wake(ctx context.Context, imp *imports.Import) error
}

// Reconciler has one method a chore. Each does a bounded amount, and returns the number of repairs.
type Reconciler struct {
	Store     *store.Store
	Control   *control.Service
	Uploads   *upload.Service
	Retention *retention.Keeper
	Workflows Workflows
	// Grace is how long an import is left to those whose job it is.
	Grace time.Duration
	// Pace keeps a large repair from becoming an outage of its own.
	Pace *rate.Limiter
}

const (
	perPass = 1000
	// An uploader gets this many times the grace to complete its own upload, and an orphan this many to find its import.
	stalledGraces, orphanGraces = 8, 240
)

// ReviveImports starts the workflows that open imports lack: never started, terminated or lost. It
// also wakes those of imports that should be moving, in case a signal was lost.
func (r *Reconciler) ReviveImports(ctx context.Context) (int, error) {
	// Where there are too many for one pass, chance gets to all of them in time.
	open, err := store.Select(ctx, r.Store.Pool(), `WHERE ended_at IS NULL AND changed_at < clock_timestamp() - $1::interval
		ORDER BY holds_lease DESC, place IS NULL, random() LIMIT $2`, r.Grace, perPass)
	if err != nil {
		return 0, fmt.Errorf("list open imports: %w", err)
	}
	return each(ctx, r.Pace, open, func(imp *imports.Import) (bool, error) {
		running, err := r.Workflows.Running(ctx, imp.ID)
		switch {
		case err != nil:
			return false, err
		case running && (imp.Status.Runs() || imp.Upload.Status == imports.Completing):
			return false, r.Workflows.Wake(ctx, imp)
		case running:
			return false, nil
		}
		// Its workflow may have ended with it since the list was made.
		if imp, err = r.Store.Get(ctx, imp.ID); err != nil || imp.Status.Ended() {
			return false, err
		}
		return true, r.wake(ctx, imp, "workflow_restarted")
	})
}

// ExpireImports ends the imports whose workflows did not at their deadline.
func (r *Reconciler) ExpireImports(ctx context.Context) (int, error) {
	due, err := store.Select(ctx, r.Store.Pool(),
		"WHERE ended_at IS NULL AND deadline < clock_timestamp() - $1::interval ORDER BY deadline LIMIT $2", r.Grace, perPass)
	if err != nil {
		return 0, fmt.Errorf("list expired imports: %w", err)
	}
	return each(ctx, r.Pace, due, func(imp *imports.Import) (bool, error) {
		imp, err := r.Control.Expire(ctx, imp.ID)
		if err != nil || !imp.Status.Ended() {
			return false, err
		}
		return true, r.Workflows.Wake(ctx, imp)
	})
}

// CompleteUploads goes on with uploads that have all their parts but were never completed.
func (r *Reconciler) CompleteUploads(ctx context.Context) (int, error) {
	ids, err := r.Uploads.FinishStalled(ctx, stalledGraces*r.Grace, perPass)
	stalled, listErr := r.Store.GetMany(ctx, ids)
	count, wakeErr := each(ctx, r.Pace, stalled, func(imp *imports.Import) (bool, error) {
		return true, r.wake(ctx, imp, "completion_resumed")
	})
	return count, errors.Join(err, listErr, wakeErr)
}

// RemoveStaging drops the staged changes that ended imports left behind.
func (r *Reconciler) RemoveStaging(ctx context.Context) (int, error) {
	ended, err := store.Select(ctx, r.Store.Pool(), `WHERE ended_at < clock_timestamp() - $1::interval
		AND id IN (SELECT import_id FROM sluice.chunks UNION SELECT import_id FROM sluice.lanes) LIMIT $2`, r.Grace, perPass)
	if err != nil {
		return 0, fmt.Errorf("list leftover staging: %w", err)
	}
	return each(ctx, r.Pace, ended, func(imp *imports.Import) (bool, error) {
		if err := r.Store.DropStaging(ctx, imp.ID); err != nil {
			return false, err
		}
		return true, r.audit(ctx, imp, "staging_removed", "")
	})
}

// RemoveOrphans deletes the objects and multipart uploads that no import needs.
func (r *Reconciler) RemoveOrphans(ctx context.Context) (int, error) {
	var orphans []upload.Orphan
	for orphan, err := range r.Uploads.Orphans(ctx, orphanGraces*r.Grace) {
		if err != nil {
			return 0, err
		}
		if orphans = append(orphans, orphan); len(orphans) == perPass {
			break
		}
	}
	return each(ctx, r.Pace, orphans, func(orphan upload.Orphan) (bool, error) {
		owner, err := r.Store.Get(ctx, orphan.ImportID)
		if errors.Is(err, store.ErrNotFound) {
			owner, err = &imports.Import{ID: orphan.ImportID}, nil
		}
		if err == nil {
			err = r.Uploads.Remove(ctx, orphan)
		}
		if err != nil {
			return false, err
		}
		return true, r.audit(ctx, owner, "orphan_removed", orphan.Key)
	})
}

// EnforceRetention removes what has been kept for as long as it should be.
func (r *Reconciler) EnforceRetention(ctx context.Context) (total int, err error) {
	// One pass a sweep would fall behind a busy deployment for good.
	for began := time.Now(); ; {
		swept, err := r.Retention.Sweep(ctx, perPass)
		if total += swept; err != nil || swept < perPass || time.Since(began) > 5*time.Minute {
			return total, err
		}
	}
}

func (r *Reconciler) wake(ctx context.Context, imp *imports.Import, action string) error {
	if err := r.Workflows.Wake(ctx, imp); err != nil {
		return err
	}
	return r.audit(ctx, imp, action, string(imp.Status))
}

func (r *Reconciler) audit(ctx context.Context, imp *imports.Import, action, detail string) error {
	return store.Audit(ctx, r.Store.Pool(), store.Event{Tenant: imp.Tenant, ImportID: &imp.ID, Actor: store.System, Action: action, Detail: detail})
}

// maxFailures lets a pass step over a few items that cannot be repaired, but not wait out an outage.
const maxFailures = 5

func each[T any](ctx context.Context, pace *rate.Limiter, items []T, repair func(T) (repaired bool, err error)) (int, error) {
	count := 0
	var failures []error
	for _, item := range items {
		if err := pace.Wait(ctx); err != nil {
			return count, err
		}
		repaired, err := repair(item)
		if err != nil {
			if failures = append(failures, err); len(failures) == maxFailures {
				break
			}
		} else if repaired {
			count++
		}
	}
	return count, errors.Join(failures...)
}
