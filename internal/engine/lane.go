package engine

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/staging"
	"github.com/sluice/sluice/internal/store"
)

// lane is the one batch loop. A preview, a merge and an atomic merge differ only in run.
type lane struct {
	*Engine
	Job
	*store.Lane
	// run carries out a batch, with the lane as its ledger entry.
	run func(context.Context, *Batch, Entry) error
	// contested holds the changes that claim the same unique value as another.
	contested contested

	chunks  staging.Reader
	writer  ledger.Writer
	planned *ledger.Batch
	sizer   sizer
	batch   Batch
}

func (e *Engine) newLane(job Job, hold *store.Lane, traits Traits) *lane {
	l := &lane{Engine: e, Job: job, Lane: hold, sizer: newSizer(traits, e.Pacing.BatchTime)}
	l.writer = ledger.Writer{ImportID: hold.ImportID, Pass: hold.Pass}
	l.writer.Images = hold.Pass == imports.PlanPass || job.Import.Kind != imports.KindUndo && job.Spec.Type.Undo.Within > 0
	l.chunks.Fetch = func(ctx context.Context, position int64, read func(int64, []byte) error) error {
		return store.ReadChunk(ctx, e.Store.Pool(), hold.ImportID, job.Import.Generation, position, read)
	}
	return l
}

func (l *lane) done() bool { return l.Cursor >= l.Stop }

// Claim implements Entry.
func (l *lane) Claim(ctx context.Context, tx pgx.Tx) error {
	return l.Lane.Claim(ctx, tx, l.Cursor, l.Cursor+int64(len(l.batch.Changes)))
}

// Hold implements Entry.
func (l *lane) Hold(ctx context.Context, tx pgx.Tx) error {
	return l.Lane.Claim(ctx, tx, l.Cursor, l.Cursor)
}

// Record implements Entry.
func (l *lane) Record(ctx context.Context, tx pgx.Tx) error {
	return l.writer.Record(ctx, tx, l.Cursor, l.batch.Results)
}

// step carries out the next batch. When the destination refuses some row of it, the step only
// narrows the next batch, until that row stands alone and can be blamed.
func (l *lane) step(ctx context.Context) error {
	changes, err := l.chunks.From(ctx, l.Cursor, l.Stop)
	if err != nil {
		return err
	}
	size := l.sizer.next(l.Cursor, len(changes))
	for i := range size {
		if changes[i].Wave != changes[0].Wave {
			size = i
			break
		}
	}
	if err := l.prepare(ctx, changes[:size]); err != nil {
		return err
	}
	l.batch.Following = changes[size:]
	took, err := l.timedRun(ctx)
	if refusal, refused := errors.AsType[*RefusalError](err); refused {
		if !l.sizer.refused(l.Cursor, size, refusal.Racy) {
			return nil
		}
		if err := l.prepare(ctx, changes[:size]); err != nil {
			return err
		}
		refusal.Blame(&changes[0], &l.batch.Results[0])
		took, err = l.timedRun(ctx)
	}
	if errors.Is(err, ErrBusy) {
		l.sizer.yielded(size)
	}
	if err == nil {
		l.sizer.committed(size, took)
		l.Cursor += int64(size)
	}
	return err
}

func (l *lane) timedRun(ctx context.Context) (time.Duration, error) {
	report := func(BatchReport) {}
	if l.Observe != nil {
		ctx, report = l.Observe(ctx, l.Pass)
	}
	start := time.Now()
	err := l.run(ctx, &l.batch, l)
	took := time.Since(start)
	if _, unfinished := errors.AsType[*WaitError](err); unfinished {
		report(BatchReport{Took: took})
	} else {
		report(BatchReport{Changes: len(l.batch.Changes), Took: took, Err: err})
	}
	return took, err
}

// runToEnd is for work that is of no use unless it is finished.
func (l *lane) runToEnd(ctx context.Context) error {
	for !l.done() {
		if err := l.step(ctx); err != nil {
			return err
		}
	}
	return nil
}
