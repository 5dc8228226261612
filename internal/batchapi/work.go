package batchapi

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/store"
)

// work is one turn at a batch.
type work struct {
	*destination
	batch    *engine.Batch
	progress *progress
	planning bool

	// rows are those that are not yet decided for good.
	rows  []*row
	items items
	// sightings holds what look-ups have shown in this turn.
	sightings map[*item]sighting
	scratch   []byte
}

// step is what a row needs next.
type step uint8

const (
	nothing step = iota
	send
	lookUp
	// await is for a look-up that would be too early to be believed.
	await
)

type row struct {
	*change.Change
	result *change.Result
	index  int
	item   *item
	// referred holds, by field, the items that the row refers to.
	referred []*item

	next step
	// wanted is what to look up.
	wanted  wanted
	updates bool
	// fields is the row's values as the members of a JSON object, and digest their hash.
	fields []byte
	digest hash
}

type wanted struct {
	item *item
	key  [][]byte
}

// load finds what is known of a batch: from earlier turns at it, and of its items.
func (d *destination) load(ctx context.Context, b *engine.Batch, p *progress) (w *work, err error) {
	if p.Unfinished {
		if err := d.adoptResults(ctx, b, p); err != nil {
			return nil, err
		}
	}
	// After a restore, a row that is blocked now may have been sent while it was not.
	suspect := func(i int) bool { return b.Results[i].Outcome == imports.Blocked && d.mark.Gap != nil }
	if w = d.takeAhead(b); w == nil {
		if w, err = d.gather(ctx, b.Changes, func(i int) bool { return b.Results[i].Pending() || suspect(i) }); err != nil {
			return nil, err
		}
	}
	w.batch, w.progress = b, p
	w.rows = slices.DeleteFunc(w.rows, func(r *row) bool {
		if r.result = &b.Results[r.index]; suspect(r.index) {
			w.suspectBlocked(r)
		}
		return !r.result.Pending()
	})
	return w, nil
}

// gather reads the items of some changes, and meanwhile encodes those that refer to no other.
func (d *destination) gather(ctx context.Context, changes []change.Change, needed func(i int) bool) (*work, error) {
	w := &work{destination: d, items: make(items, len(changes)), sightings: map[*item]sighting{}}
	rows := make([]row, len(changes))
	for i := range changes {
		r := &rows[i]
		if r.Change, r.index = &changes[i], i; !needed(i) {
			continue
		}
		w.rows, r.item = append(w.rows, r), w.items.add(w.itemKey(d.keyValues(r.Change), r.Row))
		for field, value := range r.Values {
			if d.spec.Fields[field].Reference != nil && change.Given(value) {
				if r.referred == nil {
					r.referred = make([]*item, len(r.Values))
				}
				r.referred[field] = w.items.add(w.itemKey([][]byte{value}, 0))
			}
		}
	}
	var loading errgroup.Group
	loading.Go(func() error { return w.items.load(ctx, d.Store.Pool()) })
	for _, r := range w.rows {
		if r.referred == nil {
			w.encode(r)
		}
	}
	return w, loading.Wait()
}

// adoptResults keeps what earlier turns decided. What they left unknown is classified again, unless it is held.
func (d *destination) adoptResults(ctx context.Context, b *engine.Batch, p *progress) error {
	recorded, err := ledger.Read(ctx, d.Store.Pool(), store.BatchQuery{ImportID: d.imp.ID, Pass: imports.ApplyPass, Position: b.Position})
	if err != nil {
		return err
	}
	if recorded == nil || recorded.Position != b.Position || len(recorded.Results) != len(b.Results) {
		return store.ErrStagingGone
	}
	for i, result := range recorded.Results {
		if b.Results[i].Pending() && (result.Outcome != imports.Unknown || p.Tries[result.Row].Held) {
			b.Results[i] = result
		}
	}
	return nil
}

// itemKey tells rows without a key by their file and number, which a retry keeps. Keys that differ
// only at their ends get the same first bytes, so that a batch touches few pages of the items' index.
func (w *work) itemKey(key [][]byte, row int64) hash {
	w.scratch = append(w.scratch[:0], w.scope...)
	if key == nil {
		w.scratch = binary.BigEndian.AppendUint64(append(w.scratch, w.family[0].ID[:]...), uint64(row))
	}
	w.scratch = w.appendKey(w.scratch, key)
	end := len("99\x00")
	if key == nil || w.spec.Fields[len(key)-1].Value.Kind == catalog.Integer {
		end = 1
	}
	whole, stem := hashOf(w.scratch), hashOf(w.scratch[:len(w.scratch)-end])
	copy(whole[:4], stem[:])
	return whole
}

func (w *work) position(r *row) int64 { return w.batch.Position + int64(r.index) }

// blame names the row's key in a cause.
func (w *work) blame(r *row, why *cause.Cause) *cause.Cause {
	return why.At(w.encoder.keyName, change.Join(w.keyValues(r.Change)))
}

func (w *work) decide(r *row, outcome imports.Outcome, why *cause.Cause) {
	r.result.Outcome, r.result.Causes = outcome, []*cause.Cause{w.blame(r, why)}
}

func (w *work) succeed(r *row, outcome imports.Outcome) {
	r.result.Outcome, r.result.Causes, r.result.Handle = outcome, nil, r.item.handle()
}

// leaveUnknown gives a row the outcome that stands if nothing more is learnt of it.
func (w *work) leaveUnknown(r *row) {
	reference := reference{r.item.key, r.digest}.String()
	switch doubt := r.item.doubt; {
	case doubt != nil && doubt.Import != w.imp.ID:
		w.decide(r, imports.Unknown, cause.UnsettledEarlier.With(referenceParam, reference, "import", doubt.Import.String()))
	case doubt != nil && doubt.Restored:
		w.decide(r, imports.Unknown, cause.LostWithBackup.With(referenceParam, reference))
	default:
		w.decide(r, imports.Unknown, cause.NoAnswer.With(referenceParam, reference))
	}
}

// reference leads from an unknown result to its item, and says which values the row has.
type reference struct{ key, digest hash }

const referenceParam = "item"

func (r reference) String() string {
	var both [32]byte
	copy(both[copy(both[:], r.key[:]):], r.digest[:])
	return base64.RawURLEncoding.EncodeToString(both[:])
}

func referenceOf(why *cause.Cause) (r reference) {
	both, _ := base64.RawURLEncoding.DecodeString(why.Params[referenceParam])
	copy(r.digest[:], both[copy(r.key[:], both):])
	return r
}
