// Package engine carries an import from its file to its receipt: parse, validate, merge, finish.
//
// Every step can be repeated, run twice at once or killed. Bad input is recorded on the import and
// is no error: any error that a step returns is an outage, worth trying again.
package engine

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/spec"
	"github.com/sluice/sluice/internal/store"
)

// Engine runs the steps.
type Engine struct {
	Store           *store.Store
	OpenSource      func(context.Context, Job) (Source, error)
	OpenDestination func(context.Context, Job) (Destination, error)
	// RunningLimit says how many of a tenant's imports may run at once. Nil sets no limit.
	RunningLimit func(ctx context.Context, tenant string) (int, error)
	Pacing       Pacing
	// Observe, if set, is called before each batch, and what it returns after it.
	Observe func(context.Context, imports.Pass) (context.Context, func(BatchReport))
	// TempDir takes what does not fit in memory. Empty is the system's temporary folder.
	TempDir string
}

// Pacing keeps merging gentle.
type Pacing struct {
	// Lanes is the most that one import gets, and Slots the most that merge at once across all workers.
	Lanes, Slots int
	// BatchTime is what batches are sized to take, and SliceTime how long a lane keeps its slot.
	BatchTime, SliceTime time.Duration
	// MaxReplicaLag holds merging back while a standby is further behind.
	MaxReplicaLag time.Duration
	// LockPatience is how long the application's locks may stop a lane before the import is parked.
	LockPatience time.Duration
}

// BatchReport tells an observer how a batch went.
type BatchReport struct {
	Changes int
	Took    time.Duration
	// Err is nil for a batch that was committed, and ErrBusy for one that yielded to the application.
	Err error
}

// Job is an import with its frozen spec.
type Job struct {
	Import *imports.Import
	Spec   *spec.Spec
}

// Source is what an import's rows are read from.
type Source interface {
	// Rows starts a reading from the top.
	Rows(context.Context, imports.Answers) (Rows, error)
	// SHA256 is that of the import's own file, in hex, if it has one.
	SHA256() string
	Close()
}

// Rows are data rows, in the order of their numbers.
type Rows interface {
	// Next returns io.EOF at the end.
	Next() (*sheet.Row, error)
	Reading() imports.Reading
	Close()
}

func (e *Engine) job(ctx context.Context, imp *imports.Import) (Job, error) {
	frozen, err := e.Store.Spec(ctx, imp.ID)
	return Job{Import: imp, Spec: frozen}, err
}

// move changes an import's state. Finding it in another is no error: someone else got there first.
func (e *Engine) move(ctx context.Context, imp *imports.Import, to imports.Status, edit store.Edit) (*imports.Import, error) {
	moved, err := e.Store.Transition(ctx, imp.ID, []imports.Status{imp.Status}, to, edit)
	if errors.Is(err, store.ErrWrongState) {
		err = nil
	}
	return moved, err
}

func because(why *cause.Cause) store.Edit {
	return func(_ pgx.Tx, imp *imports.Import) error {
		imp.Cause = why
		return nil
	}
}

// settle turns what stopped a step into the import's state, unless it was an outage.
func (e *Engine) settle(ctx context.Context, imp *imports.Import, err error) (*imports.Import, error) {
	switch {
	case errors.Is(err, store.ErrFenced):
		return e.Store.Get(ctx, imp.ID)
	case errors.Is(err, store.ErrStagingGone), errors.Is(err, change.ErrCorrupt):
		return e.move(ctx, imp, imports.Failed, because(cause.StagingLost.With()))
	case cause.Of(err) != nil:
		return e.move(ctx, imp, imports.Failed, because(cause.Of(err)))
	}
	return nil, err
}
