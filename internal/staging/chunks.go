package staging

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/change"
)

// A chunk ends at whichever limit it reaches first. No batch is larger than its chunk.
const (
	// ChunkChanges is round, so that batches of a fixed size leave no sliver.
	ChunkChanges = 8000
	chunkBytes   = 1 << 20
	// chunksInFlight lets one chunk fill while others are compressed, stored, or wait for their commit.
	chunksInFlight = 5
)

type chunk struct{ records, block []byte }

type chunkWriter struct {
	put    func(ctx context.Context, position int64, block []byte) error
	ctx    context.Context //nolint:containedctx // It is the errgroup's, and ends with the first failed put.
	stores *errgroup.Group
	free   chan *chunk

	filling         *chunk
	position, count int64
}

func newChunkWriter(ctx context.Context, put func(context.Context, int64, []byte) error) *chunkWriter {
	w := &chunkWriter{put: put, filling: new(chunk), free: make(chan *chunk, chunksInFlight)}
	w.stores, w.ctx = errgroup.WithContext(ctx)
	for range chunksInFlight - 1 {
		w.free <- new(chunk)
	}
	return w
}

func (w *chunkWriter) add(record []byte) error {
	w.filling.records = append(w.filling.records, record...)
	if w.count++; w.count < ChunkChanges && len(w.filling.records) < chunkBytes {
		return nil
	}
	w.store()
	w.filling = <-w.free
	w.filling.records = slices.Grow(w.filling.records, chunkBytes+chunkBytes/8) // There is more than one chunk, so it will fill.
	return context.Cause(w.ctx)
}

func (w *chunkWriter) store() {
	full, position := w.filling, w.position
	w.position, w.count = w.position+w.count, 0
	w.stores.Go(func() error {
		defer func() { w.free <- full }()
		full.block, full.records = change.Compress(full.block, full.records), full.records[:0]
		return w.put(w.ctx, position, full.block)
	})
}

func (w *chunkWriter) finish() (int64, error) {
	if w.count > 0 {
		w.store()
	}
	return w.position, w.stores.Wait()
}

func (w *chunkWriter) close() { _ = w.stores.Wait() }
