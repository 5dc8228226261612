package pgtable

import (
	"context"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/pgvalue"
)

// params are the values of a statement. Users' text reaches PostgreSQL in no other way.
type params struct {
	values  [][]byte
	oids    []uint32
	formats []int16
}

func (p *params) add(oid uint32, format int16, value []byte) string {
	p.values, p.oids, p.formats = append(p.values, value), append(p.oids, oid), append(p.formats, format)
	return "$" + strconv.Itoa(len(p.values))
}

// untyped adds a value that takes its type from where it stands.
func (p *params) untyped(value string) string {
	return p.add(0, pgtype.TextFormatCode, append([]byte{}, value...))
}

// array adds a text[], in which a value that is not given is NULL.
func (p *params) array(length int, at func(i int) []byte) string {
	size := 20
	for i := range length {
		size += 4 + len(at(i))
	}
	array := make([]byte, 0, size)
	const dimensions, mayHaveNulls, lowerBound = 1, 1, 1
	for _, field := range [...]uint32{dimensions, mayHaveNulls, pgtype.TextOID, uint32(length), lowerBound} {
		array = binary.BigEndian.AppendUint32(array, field)
	}
	for i := range length {
		if value := at(i); change.Given(value) {
			array = pgvalue.AppendField(array, value)
		} else {
			array = pgvalue.AppendNull(array)
		}
	}
	return p.add(pgtype.TextArrayOID, pgtype.BinaryFormatCode, array)
}

// input is a relation of parameters, with one row for each change. Its names cannot be a table's by accident.
type input struct {
	params
	length  int
	outputs []string
}

// ordinal numbers an input's rows from 0.
const ordinal = `"sluice:n"`

func newInput(length int) *input { return &input{length: length} }

// column adds a text column and returns its name.
func (in *input) column(at func(i int) []byte) string {
	name := `"sluice:` + strconv.Itoa(len(in.outputs)) + `"`
	in.outputs = append(in.outputs, "unnest("+in.array(in.length, at)+") AS "+name)
	return name
}

// from returns the relation, once all its columns have been added.
func (in *input) from() string {
	outputs := append([]string{"generate_series(0, " + strconv.Itoa(in.length-1) + ") AS " + ordinal}, in.outputs...)
	return "(SELECT " + strings.Join(outputs, ", ") + `) "sluice:in"`
}

// query passes on each row as PostgreSQL prints it, with nil for NULL. The bytes are valid during the call.
func (s *session) query(ctx context.Context, sql string, p *params, visit func(row [][]byte) error) error {
	_, err := s.run(ctx, sql, p, visit)
	return err
}

// run is query, and also returns the number of rows affected.
func (s *session) run(ctx context.Context, sql string, p *params, visit func(row [][]byte) error) (int64, error) {
	rows := s.tx.Conn().PgConn().ExecParams(ctx, sql, p.values, p.oids, p.formats, nil)
	for rows.NextRow() {
		if err := visit(rows.Values()); err != nil {
			_, _ = rows.Close()
			return 0, err
		}
	}
	tag, err := rows.Close()
	return tag.RowsAffected(), err
}

// number reads an ordinal or an xmin.
func number(text []byte) (n int) {
	for _, digit := range text {
		n = n*10 + int(digit-'0')
	}
	return n
}

func cast(expression string, t *catalog.Type) string { return expression + "::" + t.SQL }

func collate(expression string, c catalog.Collation) string {
	if c.SQL == "" {
		return expression
	}
	return "(" + expression + " COLLATE " + c.SQL + ")"
}

// equals names the type's own operator, which for an extension's type may be outside the search path.
func equals(t *catalog.Type) string {
	if schema, found := strings.CutSuffix(t.SQL, ".citext"); found {
		return " OPERATOR(" + schema + ".=) "
	}
	return " = "
}

// opaque hides a value from the planner. Told of a tenant that the statistics lack, it would
// expect one row, and take any index on the tenant for as good as the key's.
func opaque(expression string) string { return "(SELECT " + expression + ")" }

func joined[T any](items []T, separator string, format func(i int, item T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = format(i, item)
	}
	return strings.Join(parts, separator)
}

// allOf joins the conditions that are not empty.
func allOf(conditions ...string) string {
	all := "true"
	for _, condition := range conditions {
		if condition != "" {
			all += " AND (" + condition + ")"
		}
	}
	return all
}

func (t *Table) list(columns []int) string {
	return joined(columns, ", ", func(_, c int) string { return t.columns[c].sql })
}

// inScope is the condition that seals a tenant's rows, and narrows them by the import's params.
func (t *Table) inScope(p *params) string {
	conditions := make([]string, len(t.spec.Scope))
	for i, fixed := range t.spec.Scope {
		c := &t.columns[t.index(fixed.Column)]
		conditions[i] = c.sql + equals(&c.Type) + opaque(cast(p.untyped(fixed.Value), &c.Type))
	}
	return allOf(conditions...)
}
