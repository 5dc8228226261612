package importtype

import (
	"cmp"
	"slices"
	"strings"
)

// checkEndpoint runs once the whole file is read.
func (p *parser) checkEndpoint() {
	p.refuseTableSettings()
	p.checkEndpointColumns()
	t, e := p.made, p.made.Endpoint
	p.checkPath("endpoint.path", e.Path, t.fromFile)
	if t.Updates() {
		p.checkPath("endpoint.update.path", e.Update.Path, func(name string) bool { return name == RemoteID || t.fromFile(name) })
		if !e.Update.Path.Uses(RemoteID) {
			p.checkFindsOneItem("endpoint.update.path", e.Update.Path)
		}
	}
	if e.LookUp.Path != "" {
		p.checkPath("endpoint.look_up", e.LookUp.Path, func(name string) bool { return slices.Contains(t.Key, name) })
		p.checkFindsOneItem("endpoint.look_up", e.LookUp.Path)
	}
}

func (p *parser) refuseTableSettings() {
	t := p.made
	for _, setting := range []string{"role", "settings", "explicit_ids"} {
		if p.has(setting) {
			p.faultf(setting, "%s applies only to a table", setting)
		}
	}
	if t.Atomic.Required {
		p.faultf("atomic", "an endpoint cannot be atomic: a batch call is not a transaction")
	}
	if t.syncs() {
		p.faultf("modes", "an endpoint cannot sync: Sluice cannot list what it holds")
	}
	if p.has("undo") && t.Undo.Within > 0 {
		p.faultf("undo", "an endpoint cannot undo: Sluice cannot read what it held before")
	}
	t.Undo.Within = 0
	if t.Conflict == NewerWins || t.Conflict == Report && t.VersionColumn == "" {
		p.faultf("conflict", "only the API can tell who changed an item: write conflict: report with a version_column, which is sent as If-Match, or file_wins")
	}
	for setting, fills := range map[string][]Fill{"on_insert": t.OnInsert, "on_update": t.OnUpdate} {
		for _, fill := range fills {
			if fill.Source != FillConstant && fill.Source != FillParam {
				p.faultf(setting+"."+fill.Column, "an item must be the same each time it is sent, so an endpoint takes only {value: X} and {param: NAME}")
			}
		}
	}
}

func (p *parser) checkEndpointColumns() {
	t := p.made
	for _, name := range t.Key {
		if t.Column(name) == nil {
			p.faultf("key", "list %s under columns, with its type", name)
		}
	}
	if t.VersionColumn != "" && t.Column(t.VersionColumn) == nil {
		p.faultf("version_column", "list %s under columns, with its type", t.VersionColumn)
	}
	sent := t.ScopeColumns()
	for _, column := range t.Columns {
		if sent = append(sent, column.Name); column.Type == "" && column.Lookup == nil {
			p.faultf("columns."+column.Name, "column %s needs a type, such as {type: text}, since there is no table to ask", column.Name)
		}
	}
	for _, fill := range slices.Concat(t.OnInsert, t.OnUpdate) {
		sent = append(sent, fill.Column)
	}
	for column := range t.Endpoint.Properties {
		if !slices.Contains(sent, column) {
			p.faultf("endpoint.properties."+column, "%s is not one of the type's columns", column)
		}
	}
	sources := map[string]string{}
	for _, column := range sent {
		property := t.Endpoint.Property(column)
		if other := cmp.Or(sources[property], column); other != column {
			p.faultf("endpoint.properties", "%s and %s would both be sent as %s", other, column, property)
		}
		sources[property] = column
	}
}

// Property is the API's name for a column.
func (e *Endpoint) Property(column string) string { return cmp.Or(e.Properties[column], column) }

func (p *parser) checkPath(setting string, path Path, allowed func(name string) bool) {
	for _, part := range path.Parts() {
		column := p.made.Column(part.Name)
		switch {
		case part.Name == "":
		case !allowed(part.Name) && !slices.Contains(p.made.ScopeColumns(), part.Name):
			p.faultf(setting, "{%s} is not known where %s is used", part.Name, setting)
		case part.InExpression && !part.Quoted && part.Name != RemoteID && (column == nil || !bareLiteral(column.Type)):
			p.faultf(setting, "write '{%s}' in quotes, or a cell could change the meaning of the expression", part.Name)
		}
	}
}

// bareLiteral reports whether values of a declared type can never read as part of an expression.
func bareLiteral(declared string) bool {
	declared = strings.ToLower(declared)
	return !strings.HasSuffix(declared, "]") && slices.ContainsFunc(
		[]string{"int", "smallint", "bigint", "num", "decimal", "bool", "date", "timestamp", "uuid"},
		func(prefix string) bool { return strings.HasPrefix(declared, prefix) && declared != "interval" })
}

// checkFindsOneItem keeps a path from reaching another row's item, or another tenant's.
func (p *parser) checkFindsOneItem(setting string, path Path) {
	if len(p.made.Key) == 0 {
		p.faultf(setting, "%s finds items by key, and the type has none", setting)
	}
	for _, name := range slices.Concat(p.made.ScopeColumns(), p.made.Key) {
		if !path.Uses(name) {
			p.faultf(setting, "%s must hold {%s}, or it could reach another item than the row's", setting, name)
		}
	}
}
