package spec

import (
	"context"
	"iter"
	"slices"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/importtype"
)

// fills yields each fill with the path of its setting.
func (s *Spec) fills() iter.Seq2[string, *importtype.Fill] {
	return func(yield func(string, *importtype.Fill) bool) {
		for i := range s.Type.OnInsert {
			if fill := &s.Type.OnInsert[i]; !yield("on_insert."+fill.Column, fill) {
				return
			}
		}
		for i := range s.Type.OnUpdate {
			if fill := &s.Type.OnUpdate[i]; !yield("on_update."+fill.Column, fill) {
				return
			}
		}
	}
}

// columnOf names the column that a param's value ends up in, if there is one.
func (s *Spec) columnOf(param importtype.Param) string {
	if param.Column != "" {
		return param.Column
	}
	for _, fill := range s.fills() {
		if fill.Source == importtype.FillParam && fill.Value == param.Name {
			return fill.Column
		}
	}
	return ""
}

// checkTable refuses what PostgreSQL would refuse for every row.
func (b *binder) checkTable(context.Context) {
	for i := range b.Fields {
		b.checkField(&b.Fields[i])
	}
	for path, fill := range b.fills() {
		b.checkFill(path, fill)
	}
	if column := b.Table.Column(b.Type.Sync.SoftDelete); column != nil {
		if marks := column.Type.Kind == catalog.Boolean || column.Type.Kind.IsMoment() && !column.NotNull; !marks {
			b.faultf("sync.soft_delete", "%s must be a boolean, or a date or timestamp that can be NULL", column.Name)
		}
	}
	if !b.Type.Inserts() || b.Table.BeforeInsert {
		return
	}
	for _, column := range b.Table.Columns {
		if column.NotNull && column.Default == "" && column.Generated == "" && !b.fillsNewRows(column.Name) {
			b.faultf("columns", "%s is NOT NULL with no default, and nothing fills it in a new row; list it under columns or on_insert", column.Name)
		}
	}
}

func (b *binder) fillsNewRows(column string) bool {
	t := &b.Type
	return b.FieldIndex(column) >= 0 || slices.Contains(t.ScopeColumns(), column) ||
		slices.ContainsFunc(t.OnInsert, func(f importtype.Fill) bool { return f.Column == column })
}

func (b *binder) checkField(field *Field) {
	t, stored := &b.Type, field.Stored
	ordered := stored.Type.Kind.IsMoment() || stored.Type.Kind == catalog.Integer || stored.Type.Kind == catalog.Numeric
	if field.Version && (!ordered || field.Lookup != nil) {
		b.faultf("version_column", "%s (%s) cannot say which row is newer; a version is an integer, numeric, date or timestamp, with no lookup",
			field.Name, stored.Type.SQL)
	}
	onlyMatches := field.Key && !t.Inserts()
	switch {
	case stored.Sequence == "" || onlyMatches:
	case t.MaxExplicitID == 0:
		b.faultf(b.pathOf(field), "%s gets its values from a sequence; to let files give them, set explicit_ids: {max: HIGHEST}", field.Name)
	case stored.AlwaysIdentity && !field.Key && t.Updates():
		b.faultf(b.pathOf(field), "%s is GENERATED ALWAYS, so it cannot be updated; make it the key, or allow only modes insert and append", field.Name)
	}
}

func (b *binder) checkFill(path string, fill *importtype.Fill) {
	column := b.Table.Column(fill.Column)
	fits := true
	switch t := column.Type; fill.Source {
	case importtype.FillNow:
		fits = t.Kind.IsMoment() || t.Kind == catalog.Time
	case importtype.FillUUID, importtype.FillImportID:
		fits = t.Kind == catalog.UUID || t.Kind == catalog.Text && (t.Length == 0 || t.Length >= 36)
	case importtype.FillIncrement:
		fits = t.Kind.IsNumber()
	case importtype.FillUser:
		fits = t.Kind == catalog.Text || t.Kind == catalog.UUID || t.Kind.IsNumber()
	case importtype.FillConstant, importtype.FillParam:
	}
	if !fits {
		b.faultf(path, "%s is %s, which cannot hold %s", column.Name, column.Type.SQL, fill.Source)
	}
	if column.Sequence != "" {
		b.faultf(path, "%s gets its values from a sequence", column.Name)
	}
}
