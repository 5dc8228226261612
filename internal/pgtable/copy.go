package pgtable

import (
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/pgvalue"
)

// canCopy reports whether COPY would do just what INSERT does. It is refused under row-level
// security, skips rules, returns nothing, and stores NULL where a row leaves out a column with a default.
func (s *session) canCopy(rows []*row, columns []int) bool {
	return !s.facts.Triggers && !s.facts.RowSecurity && len(columns) > 0 && s.knowsHandles(rows) &&
		!slices.ContainsFunc(columns, func(c int) bool {
			return pgvalue.EncoderFor(&s.columns[c].Type) == nil || s.columns[c].Default != "" && leavesOut(rows, c)
		})
}

func (s *session) copy(ctx context.Context, rows []*row, columns []int) (int64, error) {
	stream := &copyStream{rows: rows, columns: columns, buffer: append(s.memory.copy[:0], pgvalue.CopyHeader...)}
	for _, c := range columns {
		stream.encoders = append(stream.encoders, pgvalue.EncoderFor(&s.columns[c].Type))
	}
	tag, err := s.tx.Conn().PgConn().CopyFrom(ctx, stream, "COPY "+s.facts.SQL+" ("+s.list(columns)+") FROM STDIN (FORMAT binary)")
	s.memory.copy = stream.buffer
	return tag.RowsAffected(), err
}

// copyStream encodes rows as they are read, so that PostgreSQL works on the first while Go is at the next.
type copyStream struct {
	rows     []*row
	columns  []int
	encoders []pgvalue.Encoder
	buffer   []byte
}

func (c *copyStream) Read(p []byte) (int, error) {
	for len(c.buffer) < len(p) && len(c.rows) > 0 {
		c.encode(c.rows[0])
		c.rows = c.rows[1:]
	}
	if len(c.buffer) == 0 {
		return 0, io.EOF
	}
	n := copy(p, c.buffer)
	c.buffer = c.buffer[:copy(c.buffer, c.buffer[n:])]
	return n, nil
}

func (c *copyStream) encode(r *row) {
	out := binary.BigEndian.AppendUint16(c.buffer, uint16(len(c.columns)))
	for i, column := range c.columns {
		out = pgvalue.AppendNull(out)
		if value, start := r.write[column], len(out); change.Given(value) {
			out = c.encoders[i](out, value)
			binary.BigEndian.PutUint32(out[start-4:], uint32(len(out)-start))
		}
	}
	c.buffer = out
}
