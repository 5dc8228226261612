package pgtable

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/pgvalue"
)

// probe reads the stored row of each change that has one. It locks nothing.
func (s *session) probe(ctx context.Context, rows []*row) error {
	if len(s.key.parts) == 0 {
		return nil
	}
	for _, deletes := range []bool{false, true} {
		group := those(rows, func(r *row) bool { return r.Op == change.Delete == deletes })
		if len(group) == 0 {
			continue
		}
		columns := s.columnsToRead(deletes)
		matched, err := s.probeRange(ctx, group, columns)
		if err == nil && !matched {
			err = s.probeKeys(ctx, group, columns)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) columnsToRead(deletes bool) []int {
	columns := union(s.key.columns(), s.handle, s.location(), []int{s.softDelete})
	if !deletes {
		columns = union(columns, s.fields)
	}
	for _, rule := range s.constraints {
		columns = union(columns, rule.inputs)
	}
	if !deletes {
		return columns
	}
	for _, key := range s.facts.ReferencedBy {
		columns = union(columns, s.indexes(key.ParentColumns))
	}
	return union(columns, s.imagedColumns)
}

// location lists the columns that say where a row is.
func (t *Table) location() []int {
	if t.facts.Partitioned {
		return []int{t.ctid, t.tableoid}
	}
	return []int{t.ctid}
}

// imaged lists the columns of a deleted row that are kept: for an undo to restore, or for a preview to show.
func (s *session) imaged() (columns []int) {
	undoable := s.applying && !s.undoing() && s.spec.Type.Undo.Within > 0
	for c := range s.ctid {
		if undoable && s.columns[c].Generated == "" || !s.applying && s.isField(c) {
			columns = append(columns, c)
		}
	}
	return columns
}

// found takes a row of xmin and the columns.
func (s *session) found(r *row, columns []int, row [][]byte) {
	r.result.Found = change.Version(number(row[0]))
	if !r.wasFound {
		r.stored, r.wasFound = s.memory.take(len(s.columns)), true
	}
	for i, c := range columns {
		r.stored[c] = s.memory.keep(row[1+i])
	}
}

// probeKeys descends the index once for each change.
func (s *session) probeKeys(ctx context.Context, rows []*row, columns []int) error {
	for _, r := range rows {
		r.result.Found = 0
	}
	in := newInput(len(rows))
	match := s.matches(in, s.key, func(i, c int) []byte { return rows[i].given[c] })
	sql := "SELECT " + ordinal + ", stored.* FROM " + in.from() +
		", LATERAL (SELECT xmin, " + s.list(columns) + " FROM " + s.facts.SQL + " WHERE " + match + " LIMIT 1) stored"
	return s.query(ctx, sql, &in.params, func(row [][]byte) error {
		s.found(rows[number(row[0])], columns, row[1:])
		return nil
	})
}

const (
	// leastForRange is the batch below which key by key is as fast.
	leastForRange = 32
	// sparseBatches is how many batches pass before a range is tried again.
	sparseBatches = 16
)

// probeRange reads the table from the batch's least key to its greatest: nothing for new keys,
// and one pass along the index for dense ones. It gives up when most rows there are others.
func (s *session) probeRange(ctx context.Context, rows []*row, columns []int) (matched bool, err error) {
	if !s.key.ranged || len(rows) < leastForRange {
		return false, nil
	}
	if s.sparseFor > 0 {
		s.sparseFor--
		return false, nil
	}
	part := s.key.parts[0]
	c := &s.columns[part.column]
	keys := s.sortKeys(rows, part.column)
	var p params
	least, greatest := s.bounds(&p, part, keys)
	if least == "" {
		return false, nil
	}
	limit := 2*len(rows) + 1
	sql := "SELECT xmin, " + s.list(columns) + " FROM " + s.facts.SQL +
		" WHERE " + allOf(s.inScope(&p), s.key.predicate, c.sql+" BETWEEN "+least+" AND "+greatest) +
		" ORDER BY " + collate(c.sql, part.collation) + " LIMIT " + strconv.Itoa(limit)
	at, next := 1+slices.Index(columns, part.column), 0
	var key []byte
	count, err := s.run(ctx, sql, &p, func(row [][]byte) error {
		key = pgvalue.AppendKey(key[:0], &c.Type, row[at])
		wanted := next < len(keys) && bytes.Equal(keys[next].key, key)
		if !wanted {
			next, wanted = slices.BinarySearchFunc(keys, key, func(k keyedRow, key []byte) int { return bytes.Compare(k.key, key) })
		}
		if wanted {
			s.found(keys[next].row, columns, row)
			next++
		}
		return nil
	})
	if matched = count < int64(limit); !matched {
		s.sparseFor = sparseBatches
	}
	return matched, err
}

type keyedRow struct {
	key []byte
	row *row
}

func (s *session) sortKeys(rows []*row, c int) []keyedRow {
	keys, all := slices.Grow(s.memory.sorted[:0], len(rows))[:len(rows)], s.memory.keys[:0]
	for i, r := range rows {
		start := len(all)
		all = pgvalue.AppendKey(all, &s.columns[c].Type, r.given[c])
		keys[i] = keyedRow{all[start:], r}
	}
	s.memory.keys, s.memory.sorted = all, keys
	slices.SortFunc(keys, func(a, b keyedRow) int { return bytes.Compare(a.key, b.key) })
	return keys
}

// bounds returns the least and the greatest key in the index's order, which only PostgreSQL knows
// for most collations. It returns "" for a type whose order is no use.
func (s *session) bounds(p *params, part keyPart, keys []keyedRow) (least, greatest string) {
	kind := &s.columns[part.column].Type
	value := func(i int) []byte { return keys[i].row.given[part.column] }
	switch {
	case kind.Name == "bpchar": // Its order ignores the padding.
	case kind.Kind == catalog.Integer, kind.Kind == catalog.UUID, kind.Kind == catalog.Text && part.collation.ByteOrder:
		bound := func(i int) string { return collate(opaque(cast(p.untyped(string(value(i))), kind)), part.collation) }
		return bound(0), bound(len(keys) - 1)
	case kind.Kind == catalog.Text:
		all := p.array(len(keys), value)
		bound := func(aggregate string) string {
			return collate(opaque(aggregate+"("+collate("key", part.collation)+") FROM unnest("+all+") key"), part.collation)
		}
		return bound("min"), bound("max")
	}
	return "", ""
}
