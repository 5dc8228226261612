package batchapi

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sluice/sluice/internal/pgvalue"
	"github.com/sluice/sluice/internal/store"
)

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

const itemColumns = "key, digest, import_id, at, serial, landed, remote_id, doubt"

func (all items) load(ctx context.Context, q store.Querier) error {
	found := item{stored: true}
	var doubt []byte
	// The lateral join keeps to the index, however stale the statistics of a table that grows this fast.
	rows, _ := q.Query(ctx, `SELECT i.* FROM unnest($1::uuid[]) wanted, LATERAL (
		SELECT `+itemColumns+` FROM sluice.items WHERE key = wanted OFFSET 0) i`,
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
	data := append(make([]byte, 0, 128*len(changed)), pgvalue.CopyHeader...)
	for _, i := range changed {
		data = i.appendRow(data)
	}
	_, err := tx.Conn().PgConn().CopyFrom(ctx, bytes.NewReader(data), "COPY sluice.items ("+itemColumns+") FROM STDIN (FORMAT binary)")
	return err
}

// appendRow writes itemColumns for COPY, in a fraction of the time that pgx would take.
func (i *item) appendRow(dst []byte) []byte {
	const columns = 8
	dst = pgvalue.AppendField(pgvalue.AppendField(pgvalue.AppendField(append(dst, 0, columns), i.key[:]), i.digest[:]), i.importID[:])
	var serial [4]byte
	var landed [1]byte
	if binary.BigEndian.PutUint32(serial[:], uint32(i.serial)); i.landed {
		landed[0] = 1
	}
	dst = pgvalue.AppendField(pgvalue.AppendField(pgvalue.AppendField(pgvalue.AppendTime(dst, i.at), serial[:]), landed[:]), i.remoteID)
	if i.doubt == nil {
		return pgvalue.AppendNull(dst)
	}
	doubt, _ := json.Marshal(i.doubt) // It holds only IDs, times and numbers.
	return pgvalue.AppendField(dst, doubt)
}

// saved notes that what save wrote has been committed.
func (all items) saved() {
	for _, i := range all {
		i.stored, i.changed = i.stored || i.changed, false
	}
}
