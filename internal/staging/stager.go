// Package staging puts an import's changes in the order in which they are merged, and stores
// them in chunks. One sort finds duplicate keys, tells a sync what the file lacks, and gives all
// imports the same lock order.
package staging

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/extsort"
	"github.com/sluice/sluice/internal/spec"
)

// Options set up a Stager.
type Options struct {
	Spec *spec.Spec
	// Key sets the key of each change. Without it, changes keep their order.
	Key func(context.Context, []change.Change) error
	// Waves orders the changes by wave first. With Links, the waves are worked out from them.
	Waves bool
	Links []Link
	// Put stores a chunk.
	Put     func(ctx context.Context, position int64, block []byte) error
	TempDir string
}

// Summary counts what was staged.
type Summary struct {
	Added, Changes int64
	// Stored counts the rows given to AddStored.
	Stored int64
}

// role ends a sort key, and so orders the records of one row.
type role byte

const (
	aliasRole role = iota
	changeRole
	storedRole
)

// Stager takes an import's changes in any order.
type Stager struct {
	options Options
	sorter  *extsort.Sorter
	waves   *waves
	chunks  *chunkWriter
	// emit takes records in key order.
	emit func(record []byte) error

	// One lot fills while keying, which alone uses the fields after it, sorts the other.
	filling, spare *lot
	keying         errgroup.Group
	decoder        change.Decoder
	decoded        []change.Change
	key            []byte
	unreadKeys     int64

	summary Summary
}

// lot holds records, of one role, until there are enough to have keys made for them.
type lot struct {
	records []byte
	ends    []int
	role    role
}

// New starts staging. The caller must Close.
func New(ctx context.Context, options Options) *Stager {
	s := &Stager{options: options, sorter: extsort.New(options.TempDir, extsort.DefaultRunBytes), chunks: newChunkWriter(ctx, options.Put)}
	s.emit, s.filling, s.spare = s.chunks.add, new(lot), new(lot)
	if options.Waves {
		s.waves = newWaves(options)
		s.emit = s.waves.add
	}
	return s
}

// Add copies a change.
func (s *Stager) Add(ctx context.Context, c *change.Change) error {
	s.summary.Added++
	if s.options.Key == nil {
		s.filling.records = c.Append(s.filling.records[:0])
		return s.emit(s.filling.records)
	}
	return s.hold(ctx, changeRole, c)
}

// AddAlias says that the row with c's key, in version c.Expects, is again as it was in c.Restores.
// A change that expects the old version then expects the new.
func (s *Stager) AddAlias(ctx context.Context, c *change.Change) error {
	return s.hold(ctx, aliasRole, c)
}

// AddStored takes the delete of a row in a sync's scope, with its key set. It is staged only if
// it expects a version and no other change has its key. UnreadKeys must have been called.
func (s *Stager) AddStored(c *change.Change) error {
	s.summary.Stored++
	if c.Expects == 0 {
		return nil
	}
	return s.sort(storedRole, c.Key, c.Append(nil))
}

// UnreadKeys counts the changes so far that have no key.
func (s *Stager) UnreadKeys(ctx context.Context) (int64, error) {
	err := s.drain(ctx)
	return s.unreadKeys, err
}

func (s *Stager) hold(ctx context.Context, r role, c *change.Change) error {
	const rows, size = 4096, 512 << 10
	if l := s.filling; r != l.role || len(l.ends) >= rows || len(l.records) >= size {
		if err := s.handOver(ctx); err != nil {
			return err
		}
	}
	l := s.filling
	l.records = c.Append(l.records)
	l.ends, l.role = append(l.ends, len(l.records)), r
	return nil
}

func (s *Stager) handOver(ctx context.Context) error {
	if err := s.keying.Wait(); err != nil || len(s.filling.ends) == 0 {
		return err
	}
	full := s.filling
	s.filling, s.spare = s.spare, full
	s.filling.records, s.filling.ends = s.filling.records[:0], s.filling.ends[:0]
	s.keying.Go(func() error { return s.sortLot(ctx, full) })
	return nil
}

// drain returns once all that was added is in the sorter.
func (s *Stager) drain(ctx context.Context) error {
	if err := s.handOver(ctx); err != nil {
		return err
	}
	return s.keying.Wait()
}

func (s *Stager) sortLot(ctx context.Context, l *lot) error {
	s.decoded = decodeAll(&s.decoder, s.decoded, l.records)
	if err := s.options.Key(ctx, s.decoded); err != nil {
		return err
	}
	start := 0
	for i, end := range l.ends {
		c, record := &s.decoded[i], l.records[start:end]
		if start = end; c.Key == nil {
			s.unreadKeys++
			record = c.Append(nil) // Making its key may be what failed it.
		}
		if err := s.sort(l.role, c.Key, record); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stager) sort(r role, key, record []byte) error {
	s.key = append(append(s.key[:0], key...), byte(r))
	return s.sorter.Add(s.key, record)
}

// Finish stores the chunks.
func (s *Stager) Finish(ctx context.Context) (Summary, error) {
	if err := s.drain(ctx); err != nil {
		return Summary{}, err
	}
	current := group{spec: s.options.Spec, emit: s.emit}
	var currentKey []byte
	err := s.sorter.Each(func(key, record []byte) error {
		key, r := key[:len(key)-1], role(key[len(key)-1])
		if len(key) == 0 || !bytes.Equal(key, currentKey) {
			currentKey = append(currentKey[:0], key...)
			if err := current.end(); err != nil {
				return err
			}
		}
		return current.add(r, record)
	})
	if err == nil {
		err = current.end()
	}
	s.sorter.Close()
	if err == nil && s.waves != nil {
		err = s.waves.finish(s.chunks.add)
	}
	if err == nil {
		s.summary.Changes, err = s.chunks.finish()
	}
	return s.summary, err
}

// Close frees the disk, and waits for chunks that are being stored.
func (s *Stager) Close() {
	_ = s.keying.Wait()
	s.sorter.Close()
	if s.waves != nil {
		s.waves.close()
	}
	s.chunks.close()
}

// decodeAll reuses changes for all the records.
func decodeAll(decoder *change.Decoder, changes []change.Change, records []byte) []change.Change {
	changes = changes[:0]
	for decoder.Reset(records); decoder.More(); {
		if len(changes) == cap(changes) {
			changes = slices.Grow(changes, max(3*len(changes), 8))
		}
		changes = changes[:len(changes)+1]
		decoder.Change(&changes[len(changes)-1])
	}
	return changes
}
