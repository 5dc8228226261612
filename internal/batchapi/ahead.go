package batchapi

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/spec"
)

// lookahead is the next batch, gathered while a round waits for the database and the bucket.
type lookahead struct {
	position int64
	size     int
	// gathered gives nil if gathering failed.
	gathered chan *work
}

// gatherAhead relies on each item belonging to one batch, and on the lease: nobody else writes the
// target's items. Where rows refer to items, the present batch may change what the next one needs.
func (d *destination) gatherAhead(ctx context.Context, b *engine.Batch) {
	next := b.Following[:min(len(b.Following), d.batchRows())]
	if d.ahead != nil || len(next) == 0 || slices.ContainsFunc(d.spec.Fields, func(f spec.Field) bool { return f.Reference != nil }) {
		return
	}
	gathered := make(chan *work, 1)
	d.ahead = &lookahead{b.Position + int64(len(b.Changes)), len(next), gathered}
	go func() {
		defer close(gathered)
		if w, err := d.gather(ctx, next, func(i int) bool { return next[i].Outcome == imports.NotAttempted }); err == nil {
			gathered <- w
		}
	}()
}

// takeAhead returns the batch's work if it was gathered ahead, and only once.
func (d *destination) takeAhead(b *engine.Batch) *work {
	ahead := d.ahead
	if ahead == nil || b.Position < ahead.position {
		return nil
	}
	d.ahead = nil
	if w := <-ahead.gathered; b.Position == ahead.position && len(b.Changes) == ahead.size {
		return w
	}
	return nil
}
