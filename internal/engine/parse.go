package engine

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/staging"
	"github.com/sluice/sluice/internal/store"
)

// Parse stages an import's changes and seals them. It leads to VALIDATING, NEEDS_INPUT or FAILED.
func (e *Engine) Parse(ctx context.Context, id uuid.UUID) (*imports.Import, error) {
	imp, err := e.Store.Get(ctx, id)
	if err != nil || imp.Status != imports.Queued && imp.Status != imports.Parsing {
		return imp, err
	}
	if imp.Staged != nil {
		return e.move(ctx, imp, imports.Validating, nil)
	}
	if err := e.awaitTurn(ctx, imp); err != nil {
		return nil, err
	}
	job, err := e.job(ctx, imp)
	if err != nil {
		return nil, err
	}
	p := &parse{Engine: e, Job: job}
	if err = p.nextGeneration(ctx); err == nil {
		if imp.Kind == imports.KindUndo {
			err = p.stageUndo(ctx)
		} else {
			err = p.stageFile(ctx)
		}
	}
	return p.conclude(ctx, err)
}

func (e *Engine) awaitTurn(ctx context.Context, imp *imports.Import) error {
	if e.RunningLimit == nil || imp.Status != imports.Queued {
		return nil
	}
	limit, err := e.RunningLimit(ctx, imp.Tenant)
	if err != nil {
		return err
	}
	ahead, err := e.Store.Ahead(ctx, imp)
	if err == nil && ahead >= limit {
		return store.ErrNotItsTurn
	}
	return err
}

// parse is one attempt to stage an import.
type parse struct {
	*Engine
	Job
	staged   imports.Staged
	reading  *imports.Reading
	sha256   string
	rowsRead int64
	notedAt  time.Time
}

// nextGeneration supersedes every earlier attempt, whose chunks will never be read.
func (p *parse) nextGeneration(ctx context.Context) error {
	imp, err := p.Store.Transition(ctx, p.Import.ID, []imports.Status{imports.Queued, imports.Parsing}, imports.Parsing,
		func(_ pgx.Tx, imp *imports.Import) error {
			if imp.Staged != nil || imp.Generation != p.Import.Generation {
				return store.ErrWrongState
			}
			imp.Generation, imp.RowsRead = imp.Generation+1, 0
			return nil
		})
	if errors.Is(err, store.ErrWrongState) {
		return store.ErrFenced
	} else if err != nil {
		return err
	}
	p.Import, p.staged, p.rowsRead, p.notedAt = imp, imports.Staged{}, 0, time.Now()
	if imp.Generation == 1 {
		return nil
	}
	return p.Store.DropEarlierChunks(ctx, imp.ID, imp.Generation)
}

func (p *parse) newStager(ctx context.Context, destination Destination, links []staging.Link) *staging.Stager {
	id, generation := p.Import.ID, p.Import.Generation
	options := staging.Options{Spec: p.Spec, Waves: p.staged.Waves, Links: links, TempDir: p.TempDir}
	options.Put = func(ctx context.Context, position int64, block []byte) error {
		return p.Store.PutChunk(ctx, id, generation, position, block)
	}
	if destination.Traits().Keyed {
		options.Key = destination.Key
	}
	return staging.New(ctx, options)
}

// countRow shows progress now and then, which is also when a superseded attempt finds out.
func (p *parse) countRow(ctx context.Context) error {
	if p.rowsRead++; p.rowsRead%1024 != 0 || time.Since(p.notedAt) < 250*time.Millisecond {
		return nil
	}
	p.notedAt = time.Now()
	return p.Store.NoteRowsRead(ctx, p.Import.ID, p.Import.Generation, p.rowsRead)
}

// finishStaging stores the chunks and divides them into lanes.
func (p *parse) finishStaging(ctx context.Context, stager *staging.Stager, traits Traits) error {
	summary, err := stager.Finish(ctx)
	if err != nil {
		return err
	}
	staged := &p.staged
	staged.Rows, staged.Changes, staged.Scope, staged.Handle = summary.Added, summary.Changes, summary.Stored, traits.Handle
	const leastForALane = 2_500
	lanes := max(min(int64(p.Pacing.Lanes), staged.Changes/leastForALane), 1)
	if staged.Waves || !traits.Keyed || traits.FixedBatch || p.Import.Request.Atomic {
		lanes = 1
	}
	for lane := range lanes {
		staged.Lanes = append(staged.Lanes, staged.Changes*(lane+1)/lanes-staged.Changes*lane/lanes)
	}
	return nil
}

// conclude seals the generation, or records why it could not be staged.
func (p *parse) conclude(ctx context.Context, err error) (*imports.Import, error) {
	to := imports.Validating
	asked, asks := errors.AsType[*imports.QuestionsError](err)
	switch {
	case asks:
		to = imports.NeedsInput
	case cause.Of(err) != nil:
		to = imports.Failed
	case err != nil:
		return p.settle(ctx, p.Import, err)
	}
	return p.move(ctx, p.Import, to, func(_ pgx.Tx, imp *imports.Import) error {
		if imp.Generation != p.Import.Generation {
			return store.ErrWrongState
		}
		imp.Upload.SHA256, imp.Reading, imp.RowsRead, imp.Cause = p.sha256, p.reading, p.rowsRead, cause.Of(err)
		if asks {
			imp.Questions, imp.Deadline = asked.Questions, p.deadline()
		} else if err == nil {
			imp.Staged = &p.staged
		}
		return nil
	})
}

// deadline is when a wait for a person that begins now expires.
func (j Job) deadline() *time.Time { return new(time.Now().Add(j.Spec.Type.Review.ExpiresAfter)) }
