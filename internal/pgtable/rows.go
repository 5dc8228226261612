package pgtable

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/imports"
)

// row is a pending change on its way through a batch. Its slices are indexed by column.
type row struct {
	*change.Change
	result *change.Result
	index  int
	// seen is the version that an approved preview met, if approved is set.
	seen     change.Version
	approved bool

	// given holds the change's values as the table would store them. stored is the row that it
	// matched, if result.Found is set. write holds what is to be written.
	given, stored, write [][]byte
	// wasFound is set once stored is the row's own, and no longer the memory's blank.
	wasFound bool
	action   action
	// awaited lists the references to rows that a plan has not really inserted.
	awaited []int
}

type action uint8

const (
	leave action = iota
	insert
	update
	remove
)

func (r *row) exists() bool { return r.result.Found != 0 }

// memory is reused from batch to batch.
type memory struct {
	rows   []row
	values [][]byte
	// blank stands for the stored row of all changes that have not found one.
	blank  [][]byte
	sorted []keyedRow
	cells  []change.Cell
	text   []byte
	keys   []byte
	copy   []byte
}

// keep copies a value that PostgreSQL sent, turning NULL into change.Null.
func (m *memory) keep(value []byte) []byte {
	if value == nil {
		return change.Null
	}
	const block = 1 << 20
	if len(m.text)+len(value) >= cap(m.text) {
		m.text = make([]byte, 0, max(min(2*cap(m.text), block), 4<<10, len(value)))
	}
	start := len(m.text)
	m.text = append(m.text, value...)
	return m.text[start:len(m.text):len(m.text)]
}

func (m *memory) take(count int) [][]byte {
	start := len(m.values)
	m.values = m.values[:start+count]
	clear(m.values[start:])
	return m.values[start : start+count : start+count]
}

// pending starts a batch, and returns its undecided changes.
func (t *Table) pending(b *engine.Batch) []*row {
	m, width := &t.memory, len(t.columns)
	m.values = slices.Grow(m.values[:0], width+len(b.Changes)*(3*width+len(t.handle)))
	m.blank = m.take(width)
	m.rows, m.cells, m.text = slices.Grow(m.rows[:0], len(b.Changes)), m.cells[:0], m.text[:0]
	rows := make([]*row, 0, len(b.Changes))
	for i := range b.Changes {
		if !b.Results[i].Pending() {
			continue
		}
		m.rows = append(m.rows, row{Change: &b.Changes[i], result: &b.Results[i], index: i, given: m.take(width), stored: m.blank, write: m.take(width)})
		r := &m.rows[len(m.rows)-1]
		copy(r.given, r.Values)
		if r.approved = len(b.Seen) > 0; r.approved {
			r.seen = b.Seen[i]
		}
		rows = append(rows, r)
	}
	return rows
}

// those returns rows itself if all are wanted, so its result must not be modified.
func those(rows []*row, wanted func(*row) bool) []*row {
	first := slices.IndexFunc(rows, func(r *row) bool { return !wanted(r) })
	if first < 0 {
		return rows
	}
	picked := slices.Clip(rows[:first])
	for _, r := range rows[first+1:] {
		if wanted(r) {
			picked = append(picked, r)
		}
	}
	return picked
}

func doing(rows []*row, actions ...action) []*row {
	return those(rows, func(r *row) bool { return slices.Contains(actions, r.action) })
}

// failure is the outcome that stands for a change's failing: a sync's delete is no row of the file.
func failure(c *change.Change, outcome imports.Outcome) imports.Outcome {
	if c.Op == change.Delete && c.Row == 0 {
		return imports.Kept
	}
	return outcome
}

// fail decides that nothing is written for the row.
func (r *row) fail(outcome imports.Outcome, why *cause.Cause) {
	r.action = leave
	r.result.Decide(failure(r.Change, outcome), why)
}

// keyOf names a change's row in a message.
func (t *Table) keyOf(c *change.Change) (column, value string) {
	columns := t.key.columns()
	values := make([][]byte, len(columns))
	for i, column := range columns {
		values[i] = c.Value(column)
	}
	return strings.Join(t.names(columns), ", "), change.Join(values)
}
