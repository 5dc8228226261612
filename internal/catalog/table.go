// Package catalog reads what PostgreSQL knows about a table. Every SQL fragment in it is quoted
// and schema-qualified, and names columns without a table.
package catalog

import "slices"

// Table holds the facts that an import depends on.
type Table struct {
	SQL     string   `json:"sql"`
	Columns []Column `json:"columns"`
	// Unique holds the valid unique indexes, the primary key's included.
	Unique       []Index      `json:"unique,omitempty"`
	Checks       []Check      `json:"checks,omitempty"`
	ForeignKeys  []ForeignKey `json:"foreign_keys,omitempty"`
	ReferencedBy []ForeignKey `json:"referenced_by,omitempty"`
	// PartitionKeys are the foreign keys that only partitions or inheriting tables declare.
	PartitionKeys []ForeignKey `json:"partition_keys,omitempty"`
	// PartitionedBy lists the columns that choose a row's partition, at any level.
	PartitionedBy []string `json:"partitioned_by,omitempty"`
	// Partitioned is set for a table with partitions or inheriting children.
	Partitioned bool `json:"partitioned,omitempty"`
	// Triggers is set when the table or a partition has a rule or an enabled trigger of the user's.
	Triggers    bool `json:"triggers,omitempty"`
	RowSecurity bool `json:"row_security,omitempty"`
	// BeforeInsert is set when one of those triggers can fill in the columns of a new row.
	BeforeInsert bool `json:"before_insert,omitempty"`
	// Shape is what ShapeQuery gave when these facts were read.
	Shape string `json:"shape"`
}

// Column returns the column of that name, or nil.
func (t *Table) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// PrimaryKey returns the names of the primary key's columns, if there is one.
func (t *Table) PrimaryKey() []string {
	var names []string
	for _, index := range t.Unique {
		for _, part := range index.Parts {
			if index.Primary {
				names = append(names, part.Column)
			}
		}
	}
	return names
}

// Column is one column of a table.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	// NotNull and Default take the column's domain into account. An identity column's default is its nextval call.
	NotNull bool   `json:"not_null,omitempty"`
	Default string `json:"default,omitempty"`
	// Sequence is set for identity and serial columns.
	Sequence       string `json:"sequence,omitempty"`
	AlwaysIdentity bool   `json:"always_identity,omitempty"`
	// Generated is the expression of a generated column.
	Generated string    `json:"generated,omitempty"`
	Collation Collation `json:"collation,omitzero"`
	// SetByTrigger is set when a trigger may change the column before constraints see it.
	SetByTrigger bool `json:"set_by_trigger,omitempty"`
}

// RefusesNull reports whether writing NULL to the column is certain to fail.
func (c *Column) RefusesNull() bool { return c.NotNull && !c.SetByTrigger }

// Collation says how text compares. It is zero for types without one.
type Collation struct {
	SQL string `json:"sql,omitempty"`
	// ByteOrder is set where text sorts as its UTF-8 bytes do.
	ByteOrder        bool `json:"byte_order,omitempty"`
	Nondeterministic bool `json:"nondeterministic,omitempty"`
}

// Kind groups the types that are read and written alike.
type Kind string

// The kinds of type.
const (
	Text        Kind = "text"
	Integer     Kind = "integer"
	Numeric     Kind = "numeric"
	Float       Kind = "float"
	Boolean     Kind = "boolean"
	Date        Kind = "date"
	Timestamp   Kind = "timestamp"
	TimestampTZ Kind = "timestamptz"
	Time        Kind = "time"
	Interval    Kind = "interval"
	UUID        Kind = "uuid"
	Enum        Kind = "enum"
	JSON        Kind = "json"
	Inet        Kind = "inet"
	Array       Kind = "array"
	// Other types are passed on as text, for PostgreSQL to judge.
	Other Kind = "other"
)

// IsNumber reports whether k is Integer, Numeric or Float.
func (k Kind) IsNumber() bool { return k == Integer || k == Numeric || k == Float }

// IsMoment reports whether k is Date, Timestamp or TimestampTZ.
func (k Kind) IsMoment() bool { return k == Date || k == Timestamp || k == TimestampTZ }

// Type is a column's type, seen through any domains.
type Type struct {
	Kind Kind `json:"kind"`
	// Name is the base type's name in pg_type: int4, varchar, bpchar, citext, jsonb.
	Name string `json:"name"`
	// SQL spells the base type with no length or scale, so that a cast to it never cuts or rounds.
	SQL string `json:"sql"`
	// Length limits text, in characters. Zero is no limit.
	Length int `json:"length,omitempty"`
	// Precision and Scale are a numeric's; zero Precision is no limit. For times, Scale is the
	// number of fractional digits of a second, 6 unless declared.
	Precision int `json:"precision,omitempty"`
	Scale     int `json:"scale,omitempty"`
	// Unit is the smallest that an interval keeps, if that is not the second: year, month, day, hour or minute.
	Unit    string   `json:"unit,omitempty"`
	Labels  []string `json:"labels,omitempty"`
	Element *Type    `json:"element,omitempty"`
	// DomainChecks speak of the column as VALUE.
	DomainChecks []Check `json:"domain_checks,omitempty"`
}

// Index is a unique index.
type Index struct {
	Name    string      `json:"name"`
	Primary bool        `json:"primary,omitempty"`
	Parts   []IndexPart `json:"parts"`
	// Columns lists every column that the parts or the predicate mention.
	Columns          []string `json:"columns"`
	Predicate        string   `json:"predicate,omitempty"`
	NullsNotDistinct bool     `json:"nulls_not_distinct,omitempty"`
	Deferrable       bool     `json:"deferrable,omitempty"`
}

// IndexPart is one column or expression of an index.
type IndexPart struct {
	Expr string `json:"expr"`
	// Column is set when Expr is a column, or with Lower, lower() of a column.
	Column    string    `json:"column,omitempty"`
	Lower     bool      `json:"lower,omitempty"`
	Collation Collation `json:"collation,omitzero"`
}

// Check is a CHECK constraint.
type Check struct {
	Name    string   `json:"name"`
	Expr    string   `json:"expr"`
	Columns []string `json:"columns,omitempty"`
	// Comment is the constraint's COMMENT, which is shown to the person whose row breaks it.
	Comment string `json:"comment,omitempty"`
}

// ForeignKey says that Columns of Table refer to ParentColumns of Parent.
type ForeignKey struct {
	Name          string   `json:"name"`
	Table         string   `json:"table"`
	Columns       []string `json:"columns"`
	Parent        string   `json:"parent"`
	ParentColumns []string `json:"parent_columns"`
	// Cascades is set when deleting a parent changes or deletes its children instead of failing.
	Cascades bool `json:"cascades,omitempty"`
}
