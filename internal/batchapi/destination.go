// Package batchapi is the destination that delivers rows to an API by JSON batching, as OData 4.01
// and Microsoft Graph define it.
//
// A call is no transaction, so a batch takes one or more rounds: record what will be sent, send it,
// record the answers. The lane's cursor passes the batch only when nothing more can be learnt of it.
package batchapi

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/importtype"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/pgvalue"
	"github.com/sluice/sluice/internal/spec"
	"github.com/sluice/sluice/internal/store"
)

// Bucket keeps what must outlive a restore of the database.
type Bucket interface {
	Download(ctx context.Context, key string, w io.Writer) error
	Put(ctx context.Context, key string, content []byte) error
}

// Endpoints opens destinations, and shares connections and access tokens among them.
type Endpoints struct {
	Store  *store.Store
	Bucket Bucket

	tokens sync.Map
}

// destination delivers one import's rows, for one slice of its lane.
type destination struct {
	*Endpoints
	imp      *imports.Import
	spec     *spec.Spec
	endpoint *importtype.Endpoint
	encoder  *encoder
	writer   ledger.Writer

	// family is the import with its retries, first attempt first.
	family []*imports.Import
	// overtakers are the imports whose file came later and has been delivered already.
	overtakers []uuid.UUID
	// scope keeps this import's items apart from those of other endpoints, tenants and params.
	scope []byte
	// skew is how far the database's clock, which all workers share, is ahead of this machine's.
	skew time.Duration

	ahead *lookahead

	// These are set by resume.
	client *client
	sender *sender
	mark   mark
}

// Open makes no call to the API and needs no credentials: only Apply does.
func (e *Endpoints) Open(ctx context.Context, job engine.Job) (engine.Destination, error) {
	imp := job.Import
	d := &destination{
		Endpoints: e, imp: imp, spec: job.Spec, endpoint: job.Spec.Type.Endpoint, encoder: newEncoder(job.Spec),
		writer: ledger.Writer{ImportID: imp.ID, Pass: imports.ApplyPass},
	}
	var err error
	if d.family, err = store.Family(ctx, e.Store.Pool(), imp.ID); err != nil {
		return nil, fmt.Errorf("read the import's attempts: %w", err)
	}
	d.scope = fmt.Appendf(nil, "%q", imp.Target)
	for _, fixed := range d.spec.Scope {
		d.scope = fmt.Appendf(d.scope, "%q", fixed.Value)
	}
	var now time.Time
	var later []pgUUID
	err = e.Store.Pool().QueryRow(ctx, `SELECT clock_timestamp(), ARRAY(SELECT id FROM sluice.imports
		WHERE $3 AND target = $1 AND arrival > (SELECT arrival FROM sluice.imports WHERE id = $2))`,
		imp.Target, d.family[0].ID, imp.Guarded).Scan(&now, &later)
	if err != nil {
		return nil, fmt.Errorf("find later imports: %w", err)
	}
	d.skew = time.Until(now)
	for _, id := range later {
		if !d.inFamily(id) {
			d.overtakers = append(d.overtakers, id)
		}
	}
	return d, nil
}

func (d *destination) now() time.Time { return time.Now().Add(d.skew).UTC() }

func (d *destination) inFamily(id uuid.UUID) bool {
	return slices.ContainsFunc(d.family, func(imp *imports.Import) bool { return imp.ID == id })
}

// batchRows is the size of the engine's batches. It must not change while an import runs, because
// an unfinished batch is known by its position alone. Each round records its whole batch, so a
// batch is no larger than the largest round, unless that is small.
func (d *destination) batchRows() int { return max(largestRound(d.endpoint), 1000) }

// Traits implements engine.Destination.
func (d *destination) Traits() engine.Traits {
	return engine.Traits{Keyed: d.spec.KeyCount() > 0, Handle: []string{importtype.RemoteID}, MaxBatch: d.batchRows(), FixedBatch: true}
}

// Key implements engine.Destination.
func (d *destination) Key(_ context.Context, changes []change.Change) error {
	var keys []byte
	for i := range changes {
		c, start := &changes[i], len(keys)
		if values := d.keyValues(c); values != nil {
			keys = d.appendKey(keys, values)
			c.Key = keys[start:len(keys):len(keys)]
		}
	}
	return nil
}

// keyValues returns nil unless the change has a whole key.
func (d *destination) keyValues(c *change.Change) [][]byte {
	count := d.spec.KeyCount()
	if count == 0 || len(c.Values) < count || slices.ContainsFunc(c.Values[:count], func(v []byte) bool { return !change.Given(v) }) {
		return nil
	}
	return c.Values[:count]
}

func (d *destination) appendKey(dst []byte, values [][]byte) []byte {
	for i, value := range values {
		dst = pgvalue.AppendKey(dst, &d.spec.Fields[i].Value, value)
	}
	return dst
}

// Prepare implements engine.Destination.
func (*destination) Prepare(context.Context) error { return nil }

// Plan implements engine.Destination. It goes by what Sluice has delivered, and sends nothing.
func (d *destination) Plan(ctx context.Context, b *engine.Batch) error {
	w, err := d.load(ctx, b, new(progress))
	if err != nil {
		return err
	}
	w.planning = true
	for _, r := range w.rows {
		w.classify(r)
		r.result.Handle = d.keyValues(r.Change)
		if r.next != send {
			continue
		}
		r.result.Outcome, r.result.Causes = landedAs(r.updates), nil
		for column, value := range r.Values {
			if value != nil && !d.spec.Fields[column].Version {
				r.result.Cells = append(r.result.Cells, change.Cell{Column: column, After: value})
			}
		}
	}
	return nil
}

func landedAs(updates bool) imports.Outcome {
	if updates {
		return imports.Updated
	}
	return imports.Inserted
}

// hold runs fn in a transaction that fails unless the batch is still this attempt's.
func (d *destination) hold(ctx context.Context, claim func(context.Context, pgx.Tx) error, fn func(pgx.Tx) error) error {
	return d.Store.InTx(ctx, func(tx pgx.Tx) error {
		if err := claim(ctx, tx); err != nil {
			return err
		}
		return fn(tx)
	})
}
