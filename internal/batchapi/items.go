package batchapi

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/tidwall/gjson"

	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/store"
)

type (
	// pgUUID is what pgx encodes in binary, which it does not do for a uuid.UUID.
	pgUUID = [16]byte
	// hash stands in for a key or for values, which the ledger must not hold.
	hash = [16]byte
)

// hashes are stored end to end, which costs a fraction of an array.
type hashes []hash

// BytesValue implements pgtype.BytesValuer.
func (h hashes) BytesValue() ([]byte, error) {
	packed := make([]byte, 0, len(h)*len(hash{}))
	for i := range h {
		packed = append(packed, h[i][:]...)
	}
	return packed, nil
}

// ScanBytes implements pgtype.BytesScanner.
func (h *hashes) ScanBytes(packed []byte) error {
	*h = nil
	for one := range slices.Chunk(packed, len(hash{})) {
		*h = append(*h, hash(one))
	}
	return nil
}

func hashOf(content []byte) hash {
	sum := sha256.Sum256(content)
	return hash(sum[:16])
}

// item is what is known of one thing in the API.
type item struct {
	key hash
	// digest is that of the values that last landed, or zero if Sluice did not send them.
	digest   hash
	importID pgUUID
	at       time.Time
	serial   int32
	landed   bool
	// remoteID is JSON, or empty.
	remoteID string
	doubt    *doubt

	stored, changed bool
}

// doubt is a request that may or may not have landed. While an item has one, nothing else is sent for it.
type doubt struct {
	// Digest is zero if the values are not known.
	Digest  uuid.UUID `json:"digest"`
	Updates bool      `json:"updates,omitempty"`
	Import  uuid.UUID `json:"import"`
	// Restored is set when the doubt comes from a restore, and the request may never have been made.
	Restored bool `json:"restored,omitempty"`
	// Since is when it may first have been sent, and Until when it was last in flight.
	Since    time.Time `json:"since"`
	Until    time.Time `json:"until"`
	Attempts []Attempt `json:"attempts,omitempty"`
}

// Attempt is one sending of a request that got no clear answer.
type Attempt struct {
	Import uuid.UUID `json:"import"`
	Row    int64     `json:"row"`
	SentAt time.Time `json:"sent_at"`
	// Status is 0 if there was no answer at all.
	Status int `json:"status,omitempty"`
}

// ItemID is the request's id in its call.
func (a Attempt) ItemID() string { return strconv.FormatInt(a.Row, 10) }

func (i *item) touch(now time.Time) { i.at, i.changed = now, true }

func (i *item) land(digest hash, remoteID string, by uuid.UUID, now time.Time) {
	i.conclude(now)
	i.landed, i.digest, i.importID = true, digest, by
	if remoteID != "" {
		i.remoteID = remoteID
	}
}

// conclude ends a request whose outcome is certain.
func (i *item) conclude(now time.Time) {
	i.doubt, i.serial = nil, i.serial+1
	i.touch(now)
}

func (i *item) sentUnanswered(digest hash, updates bool, attempt Attempt, until time.Time) {
	if i.doubt == nil {
		i.doubt = &doubt{Digest: digest, Updates: updates, Import: attempt.Import, Since: attempt.SentAt}
	}
	i.doubt.Until, i.doubt.Attempts = until, append(i.doubt.Attempts, attempt)
	i.touch(until)
}

// handle is the remote ID as results keep it.
func (i *item) handle() [][]byte {
	if i.remoteID == "" {
		return nil
	}
	return [][]byte{[]byte(plain(gjson.Parse(i.remoteID)))}
}

// plain gives a string without its quotes, and a number with all its digits.
func plain(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

// items are those that one piece of work is about.
type items map[hash]*item

// add returns the item with that key, which knows nothing until load.
func (all items) add(key hash) *item {
	if all[key] == nil {
		all[key] = &item{key: key}
	}
	return all[key]
}

// inOrder lists some of the items as their index has them, which makes for a quicker walk through it.
func (all items) inOrder(wanted func(*item) bool) []*item {
	some := make([]*item, 0, len(all))
	for _, i := range all {
		if wanted(i) {
			some = append(some, i)
		}
	}
	slices.SortFunc(some, func(a, b *item) int { return bytes.Compare(a.key[:], b.key[:]) })
	return some
}

func keysOf(some []*item) pgtype.FlatArray[pgtype.UUID] {
	keys := make([]pgtype.UUID, len(some))
	for n, i := range some {
		keys[n] = pgtype.UUID{Bytes: i.key, Valid: true}
	}
	return keys
}

var itemColumns = []string{"key", "digest", "import_id", "at", "serial", "landed", "remote_id", "doubt"}

func (all items) load(ctx context.Context, q store.Querier) error {
	found := item{stored: true}
	var doubt []byte
	// The lateral join keeps to the index, however stale the statistics of a table that grows this fast.
	rows, _ := q.Query(ctx, `SELECT i.* FROM unnest($1::uuid[]) wanted, LATERAL (
		SELECT `+strings.Join(itemColumns, ", ")+` FROM sluice.items WHERE key = wanted OFFSET 0) i`,
		keysOf(all.inOrder(func(*item) bool { return true })))
	targets := []any{&found.key, &found.digest, &found.importID, &found.at, &found.serial, &found.landed, &found.remoteID, &doubt}
	_, err := pgx.ForEachRow(rows, targets, func() error {
		if *all[found.key] = found; doubt == nil {
			return nil
		}
		return json.Unmarshal(doubt, &all[found.key].doubt)
	})
	if err != nil {
		return fmt.Errorf("read what was delivered: %w", err)
	}
	return nil
}

// save writes the items that have changed. Only the holder of a target's lease, or of its open round, may.
func (all items) save(ctx context.Context, tx pgx.Tx) error {
	if replaced := all.inOrder(func(i *item) bool { return i.changed && i.stored }); len(replaced) > 0 {
		if _, err := tx.Exec(ctx, `DELETE FROM sluice.items WHERE ctid = ANY (ARRAY(
			SELECT (SELECT ctid FROM sluice.items WHERE key = wanted) FROM unnest($1::uuid[]) wanted))`, keysOf(replaced)); err != nil {
			return err
		}
	}
	changed := all.inOrder(func(i *item) bool { return i.changed })
	if len(changed) == 0 {
		return nil
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"sluice", "items"}, itemColumns, pgx.CopyFromSlice(len(changed), func(n int) ([]any, error) {
		i := changed[n]
		return []any{i.key, i.digest, i.importID, i.at, i.serial, i.landed, i.remoteID, i.doubt}, nil
	}))
	return err
}

// saved notes that what save wrote has been committed.
func (all items) saved() {
	for _, i := range all {
		i.stored, i.changed = i.stored || i.changed, false
	}
}

// outcomeIfLanded is what a row that waited on the doubt becomes in an import, once the request is known to have landed.
func (d *doubt) outcomeIfLanded(id uuid.UUID) imports.Outcome {
	if id != d.Import {
		return imports.Unchanged
	}
	return landedAs(d.Updates)
}
