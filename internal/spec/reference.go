package spec

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/importtype"
)

func (b *binder) bindReferences(ctx context.Context) {
	for i := range b.Fields {
		field := &b.Fields[i]
		if field.Reference = b.reference(ctx, b.pathOf(field)+".lookup", field.Name, field.Lookup); field.Reference != nil {
			field.Value = field.Reference.By.Type
		}
	}
	for _, param := range b.Type.Params {
		if reference := b.reference(ctx, "params."+param.Name+".lookup", b.columnOf(param), param.Lookup); reference != nil {
			if b.ParamReferences == nil {
				b.ParamReferences = map[string]*Reference{}
			}
			b.ParamReferences[param.Name] = reference
		}
	}
	for _, key := range b.foreignKeys() {
		b.checkCompositeKey(ctx, key)
	}
}

// foreignKeys are all through which some row of the table can refer to another.
func (b *binder) foreignKeys() []catalog.ForeignKey {
	return slices.Concat(b.Table.ForeignKeys, b.Table.PartitionKeys)
}

// checkCompositeKey refuses a foreign key of several columns through which a file could reach another tenant's row.
func (b *binder) checkCompositeKey(ctx context.Context, key catalog.ForeignKey) {
	first := slices.IndexFunc(b.Fields, func(f Field) bool { return slices.Contains(key.Columns, f.Name) })
	if len(key.Columns) < 2 || first < 0 || b.Type.TenantColumn == "" || slices.ContainsFunc(key.Columns, b.ownedByTenant) {
		return
	}
	path := b.pathOf(&b.Fields[first])
	if parent := b.table(ctx, path, key.Parent); parent != nil && b.signOfOwner(ctx, parent, map[string]bool{}) != "" {
		b.faultf(path, "foreign key %s could point at another tenant's row of %s; add %s to it, or give one of (%s) a lookup",
			key.Name, key.Parent, b.Type.TenantColumn, strings.Join(key.Columns, ", "))
	}
}

// link is a foreign key on one column, with or without the tenant's beside it.
type link struct{ table, column, tenantColumn string }

func (b *binder) links(column string) []link {
	var links []link
	for _, key := range b.foreignKeys() {
		own, tenant := slices.Index(key.Columns, column), slices.Index(key.Columns, b.Type.TenantColumn)
		switch {
		case own >= 0 && len(key.Columns) == 1:
			links = append(links, link{key.Parent, key.ParentColumns[own], ""})
		case own >= 0 && tenant >= 0 && len(key.Columns) == 2:
			links = slices.Insert(links, 0, link{key.Parent, key.ParentColumns[own], key.ParentColumns[tenant]})
		}
	}
	return links
}

// reference works out where a column's values are found. It returns nil if they refer to nothing.
func (b *binder) reference(ctx context.Context, path, column string, stated *importtype.Lookup) *Reference {
	links := b.links(column)
	if stated == nil && len(links) == 0 {
		return nil
	}
	lookup := *cmp.Or(stated, &importtype.Lookup{})
	if lookup.Table == "" && len(links) == 0 {
		b.faultf(path, "there is no foreign key to follow, so name the table: lookup: {table: TABLE, by: %s}", cmp.Or(lookup.By, "COLUMN"))
		return nil
	}
	if lookup.Table == "" {
		lookup.Table = links[0].table
	}
	parent := b.table(ctx, path+".table", lookup.Table)
	if parent == nil {
		return nil
	}
	if i := slices.IndexFunc(links, func(l link) bool { return l.table == parent.SQL }); i >= 0 {
		lookup.Column = cmp.Or(lookup.Column, links[i].column)
		lookup.TenantColumn = cmp.Or(lookup.TenantColumn, links[i].tenantColumn)
	} else if len(links) > 0 {
		b.faultf(path+".table", "the foreign key of %s refers to %s, not to %s", column, links[0].table, parent.SQL)
		return nil
	}
	reference := &Reference{Table: parent.SQL, Self: parent.SQL == b.Table.SQL}
	if !b.bindOwner(ctx, path, parent, lookup, reference) || !b.bindColumns(path, parent, lookup, reference) {
		return nil
	}
	if own := b.Table.Column(column); own != nil && !assignable(reference.Column.Type, own.Type) {
		b.faultf(path, "%s is %s, and cannot hold %s of %s, which is %s",
			column, own.Type.SQL, reference.Column.Name, parent.SQL, reference.Column.Type.SQL)
	}
	return reference
}

func assignable(from, to catalog.Type) bool {
	return from.Kind == to.Kind || to.Kind == catalog.Text || from.Kind.IsNumber() && to.Kind.IsNumber() || from.Kind.IsMoment() && to.Kind.IsMoment()
}

func (b *binder) bindColumns(path string, parent *catalog.Table, lookup importtype.Lookup, reference *Reference) bool {
	if lookup.Column == "" {
		key := slices.DeleteFunc(parent.PrimaryKey(), func(name string) bool { return name == reference.TenantColumn })
		if len(key) != 1 {
			b.faultf(path, "say which column of %s to store: lookup: {column: COLUMN}", parent.SQL)
			return false
		}
		lookup.Column = key[0]
	}
	stored := b.column(path+".column", parent, lookup.Column)
	if stored == nil {
		return false
	}
	by := b.column(path+".by", parent, cmp.Or(lookup.By, lookup.Column))
	if by == nil {
		return false
	}
	reference.Column, reference.By = *stored, *by

	var tenant []string
	if reference.TenantColumn != "" {
		tenant = []string{reference.TenantColumn}
	}
	unique := slices.DeleteFunc(slices.Clone(parent.Unique), func(index catalog.Index) bool { return !covers(index, []string{by.Name}, tenant) })
	if len(unique) == 0 {
		b.faultf(path+".by", "%s could name several rows; %s needs a unique index on (%s)",
			by.Name, parent.SQL, strings.Join(append(tenant, by.Name), ", "))
		return false
	}
	index := slices.MinFunc(unique, func(x, y catalog.Index) int { return cmp.Compare(rank(x), rank(y)) })
	reference.Lower, reference.Predicate = index.Parts[partOf(index, by.Name)].Lower, index.Predicate
	return true
}

// bindOwner settles which of the parent's rows are the tenant's.
func (b *binder) bindOwner(ctx context.Context, path string, parent *catalog.Table, lookup importtype.Lookup, reference *Reference) bool {
	known := b.tenantColumnOf(parent)
	switch {
	case lookup.Shared && reference.Self && known != "":
		b.faultf(path+".shared", "%s is the type's own table, whose rows belong to tenants", parent.SQL)
		return false
	case lookup.Shared:
		return true
	case lookup.TenantColumn != "" || known != "":
		reference.TenantColumn = cmp.Or(lookup.TenantColumn, known)
		return b.column(path+".tenant_column", parent, reference.TenantColumn) != nil
	case reference.Self:
		return true
	}
	sign := b.signOfOwner(ctx, parent, map[string]bool{})
	if sign != "" {
		b.faultf(path, "the rows of %s may belong to tenants (%s); name its tenant's column with lookup: {tenant_column: COLUMN}, "+
			"or let every tenant refer to every row with lookup: {shared: true}", parent.SQL, sign)
	}
	return sign == ""
}

// tenantColumnOf finds the column of another table that holds what the type's tenant column does:
// it has the same name, refers to the same table of tenants, or is that table's key.
func (b *binder) tenantColumnOf(other *catalog.Table) string {
	own := b.Type.TenantColumn
	if own == "" && other.SQL != b.Table.SQL {
		own = "tenant_id" // The tenants share the type's table, but not the rows that it refers to.
	}
	for _, key := range b.Table.ForeignKeys {
		if slices.Equal(key.Columns, []string{own}) && key.Parent == other.SQL && other.SQL != b.Table.SQL {
			return key.ParentColumns[0]
		}
	}
	if other.Column(own) != nil {
		return own
	}
	var found []string
	for _, key := range b.Table.ForeignKeys {
		for _, theirs := range other.ForeignKeys {
			if slices.Equal(key.Columns, []string{own}) && key.Parent == theirs.Parent && slices.Equal(key.ParentColumns, theirs.ParentColumns) {
				found = append(found, theirs.Columns[0])
			}
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	return ""
}

var (
	tenantName = regexp.MustCompile(`(?i)tenant`)
	ownerName  = regexp.MustCompile(`(?i)tenant|(^|_)(org|organi[sz]ation|account|company|workspace|team|owner|customer|client|` +
		`merchant|shop|store|site|project|business|user)(_?(id|uuid|key|code|slug|ref))?$`)
)

// signOfOwner says what suggests that a table's rows belong to tenants. It gives "" for a table
// that is plainly shared, such as one of countries.
func (b *binder) signOfOwner(ctx context.Context, table *catalog.Table, seen map[string]bool) string {
	if seen[table.SQL] {
		return ""
	}
	seen[table.SQL] = true
	suspect := ownerName
	if b.Type.TenantColumn == "" {
		// The application may well have one tenant, and accounts or teams within it.
		suspect = tenantName
	} else if table.RowSecurity {
		return table.SQL + " has row-level security"
	}
	for _, column := range table.Columns {
		if suspect.MatchString(column.Name) || column.Name == b.tenantColumnOf(table) {
			return table.SQL + " has a column " + column.Name
		}
	}
	for _, key := range table.ForeignKeys {
		parent, known := b.tables[key.Parent]
		if !known {
			var err error
			if parent, err = catalog.Read(ctx, b.db, key.Parent); err != nil {
				return table.SQL + " refers to " + key.Parent + ", which cannot be read"
			}
		}
		if sign := b.signOfOwner(ctx, parent, seen); sign != "" {
			return sign
		}
	}
	return ""
}
