// Package importtype reads import types: the YAML files that say what may be imported where.
package importtype

import (
	"slices"
	"time"

	"github.com/sluice/sluice/internal/imports"
)

// Type is one import type, with its defaults filled in.
type Type struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	// Table is spelled as in SQL. A type has a table or an endpoint.
	Table    string    `json:"table,omitempty"`
	Endpoint *Endpoint `json:"endpoint,omitempty"`

	Key          []string `json:"key,omitempty"`
	TenantColumn string   `json:"tenant_column,omitempty"`
	// Tenants lists who may use the type. With a tenant column it may be empty, which means everyone.
	Tenants []string `json:"tenants,omitempty"`

	Modes         []imports.Mode `json:"modes"`
	Conflict      ConflictPolicy `json:"conflict,omitempty"`
	VersionColumn string         `json:"version_column,omitempty"`
	Duplicates    Duplicates     `json:"duplicates"`
	// ClearBlank is the default for columns, and is already applied to those in Columns.
	ClearBlank bool `json:"clear_blank,omitempty"`

	Timezone  string `json:"timezone,omitempty"`
	DateOrder string `json:"date_order,omitempty"`
	Decimal   string `json:"decimal,omitempty"`

	Atomic Atomic `json:"atomic"`
	Review Review `json:"review"`
	Sync   Sync   `json:"sync"`
	Undo   Undo   `json:"undo"`

	// Role and Settings hold for each transaction on the table. In a setting, $tenant and $user
	// stand for the token's.
	Role     string            `json:"role,omitempty"`
	Settings map[string]string `json:"settings,omitempty"`

	Params   []Param `json:"params,omitempty"`
	OnInsert []Fill  `json:"on_insert,omitempty"`
	OnUpdate []Fill  `json:"on_update,omitempty"`
	// ExplicitIDs lets files choose primary keys that are unique across tenants.
	ExplicitIDs bool `json:"explicit_ids,omitempty"`
	// MaxExplicitID lets files give values, up to this one, for columns that have a sequence.
	MaxExplicitID int64 `json:"max_explicit_id,omitempty"`

	Columns []Column `json:"columns"`
	Rules   []Rule   `json:"rules,omitempty"`

	// file and lines say where each setting was written, for Errorf.
	file  string
	lines map[string]int
}

// Serves reports whether the tenant may use the type.
func (t *Type) Serves(tenant string) bool {
	return slices.Contains(t.Tenants, tenant) || len(t.Tenants) == 0 && t.TenantColumn != ""
}

// Inserts reports whether some mode of the type adds rows.
func (t *Type) Inserts() bool {
	return slices.ContainsFunc(t.Modes, func(m imports.Mode) bool { return m != imports.Update })
}

// Updates reports whether some mode of the type changes existing rows.
func (t *Type) Updates() bool {
	return slices.ContainsFunc(t.Modes, func(m imports.Mode) bool { return m != imports.Insert && m != imports.Append })
}

// Column returns the listed column of that name, or nil.
func (t *Type) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// Param returns the param of that name, or nil.
func (t *Type) Param(name string) *Param {
	if i := slices.IndexFunc(t.Params, func(p Param) bool { return p.Name == name }); i >= 0 {
		return &t.Params[i]
	}
	return nil
}

// ScopeColumns lists the columns that the token and the params fill.
func (t *Type) ScopeColumns() (columns []string) {
	if t.TenantColumn != "" {
		columns = append(columns, t.TenantColumn)
	}
	for _, param := range t.Params {
		if param.Column != "" {
			columns = append(columns, param.Column)
		}
	}
	return columns
}

// ConflictPolicy says who wins when the file and the table differ.
type ConflictPolicy string

// The conflict policies.
const (
	FileWins  ConflictPolicy = "file_wins"
	NewerWins ConflictPolicy = "newer_wins"
	Report    ConflictPolicy = "report"
)

// Duplicates says what becomes of rows that share a key.
type Duplicates string

// The policies for duplicates.
const (
	AllInvalid Duplicates = "invalid"
	FirstWins  Duplicates = "first"
	LastWins   Duplicates = "last"
)

// Atomic holds the settings for imports in one transaction.
type Atomic struct {
	Required      bool  `json:"required,omitempty"`
	MaxLockedRows int64 `json:"max_locked_rows"`
}

// Review holds the settings for approval.
type Review struct {
	Required bool `json:"required,omitempty"`
	// SecondPerson keeps the uploader from approving.
	SecondPerson bool `json:"second_person,omitempty"`
	// ExpiresAfter bounds every wait for an answer or an approval.
	ExpiresAfter time.Duration `json:"expires_after"`
}

// Sync holds the settings for mode sync.
type Sync struct {
	// Scope states what a file is the whole of: "tenant" and the params with a column, or "table".
	Scope []string `json:"scope,omitempty"`
	// SoftDelete is a boolean or time column that is set in place of a delete.
	SoftDelete string `json:"soft_delete,omitempty"`
	// MaxShare is the share of the scope that may go without approval.
	MaxShare float64 `json:"max_share"`
}

// Undo holds the settings for before-images.
type Undo struct {
	// Within is how long an import can be undone. Zero keeps no before-images.
	Within time.Duration `json:"within"`
}

// Param is a value that holds for a whole import.
type Param struct {
	Name  string `json:"name"`
	Label string `json:"label,omitempty"`
	// Column, if set, is filled in new rows and narrows the match.
	Column    string   `json:"column,omitempty"`
	FromToken bool     `json:"from_token,omitempty"`
	Values    []string `json:"values,omitempty"`
	Lookup    *Lookup  `json:"lookup,omitempty"`
}

// Fill writes a column that an application would write itself.
type Fill struct {
	Column string     `json:"column"`
	Source FillSource `json:"source"`
	// Value is the constant, or the name of the param.
	Value string `json:"value,omitempty"`
}

// FillSource says where a fill's value comes from.
type FillSource string

// The sources of a fill.
const (
	FillUser      FillSource = "user"
	FillNow       FillSource = "now"
	FillUUID      FillSource = "uuid"
	FillImportID  FillSource = "import_id"
	FillIncrement FillSource = "increment"
	FillConstant  FillSource = "value"
	FillParam     FillSource = "param"
)

// Column holds what the table cannot say about a column.
type Column struct {
	Name    string   `json:"name"`
	Label   string   `json:"label,omitempty"`
	Aliases []string `json:"aliases,omitempty"`
	// Type is given only where there is no table to ask.
	Type string `json:"type,omitempty"`
	// Required columns must be in the file, and filled in every row.
	Required bool `json:"required,omitempty"`
	// ClearBlank makes a blank cell store NULL. Otherwise it keeps the stored value or takes the default.
	ClearBlank bool              `json:"clear_blank,omitempty"`
	Format     string            `json:"format,omitempty"`
	Pattern    string            `json:"pattern,omitempty"`
	Min        string            `json:"min,omitempty"`
	Max        string            `json:"max,omitempty"`
	MaxLength  int               `json:"max_length,omitempty"`
	Values     []string          `json:"values,omitempty"`
	Map        map[string]string `json:"map,omitempty"`
	Round      bool              `json:"round,omitempty"`
	DateOrder  string            `json:"date_order,omitempty"`
	Decimal    string            `json:"decimal,omitempty"`
	Lookup     *Lookup           `json:"lookup,omitempty"`
}

// The formats of a text column.
const (
	FormatEmail = "email"
	FormatPhone = "phone"
	FormatURL   = "url"
)

// Lookup turns a natural key into the value that a column stores.
type Lookup struct {
	// Table and Column default to what the column's foreign key refers to.
	Table  string `json:"table,omitempty"`
	Column string `json:"column,omitempty"`
	By     string `json:"by,omitempty"`
	// TenantColumn is the other table's, and defaults to the name of the type's own.
	TenantColumn string `json:"tenant_column,omitempty"`
	// Shared states that the other table belongs to no tenant.
	Shared bool `json:"shared,omitempty"`
}

// Rule is a CEL condition across the columns of a row.
type Rule struct {
	Check   string `json:"check"`
	Message string `json:"message"`
	Column  string `json:"column,omitempty"`
}
