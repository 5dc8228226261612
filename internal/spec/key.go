package spec

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/imports"
)

// bindKey picks the unique index that tells rows apart, and puts the key's fields in its order.
func (b *binder) bindKey(context.Context) {
	t := &b.Type
	if len(t.Key) == 0 {
		return
	}
	scope := t.ScopeColumns()
	var fitting []catalog.Index
	hint := ""
	for _, index := range b.Table.Unique {
		switch {
		case !covers(index, t.Key, scope):
		case index.Deferrable:
			hint = "; " + index.Name + " is deferrable, so it cannot guard a write"
		case b.sealed(index) || index.Primary && (t.ExplicitIDs || !t.Inserts()):
			fitting = append(fitting, index)
		case index.Primary:
			hint = "; the primary key is shared by all tenants, so it serves only with modes: [update] or explicit_ids"
		default:
			hint = "; " + index.Name + " lacks the tenant, so one tenant's rows would stand in another's way"
		}
	}
	if len(fitting) == 0 {
		b.faultf("key", "%s needs a unique index on (%s)%s", b.Table.SQL, strings.Join(slices.Concat(scope, t.Key), ", "), hint)
		return
	}
	best := slices.MinFunc(fitting, func(x, y catalog.Index) int { return cmp.Compare(rank(x), rank(y)) })
	b.KeyIndex = &best
	slices.SortFunc(b.Fields[:len(t.Key)], func(x, y Field) int { return partOf(best, x.Name) - partOf(best, y.Name) })
	b.checkSyncedKey(best)
}

// checkSyncedKey refuses a sync that would take a record for missing because a trigger respelled its key.
func (b *binder) checkSyncedKey(index catalog.Index) {
	for _, name := range b.Type.Key {
		column := b.Table.Column(name)
		ignoresCase := index.Parts[partOf(index, name)].Lower || column.Type.Name == "citext"
		if column.SetByTrigger && !ignoresCase && slices.Contains(b.Type.Modes, imports.Sync) {
			b.faultf("modes", "a trigger may rewrite %s, and a sync would delete each record whose key the file spells otherwise; "+
				"leave sync out, or if the trigger only changes the letter case, index lower(%[1]s)", name)
		}
	}
}

// covers reports whether an index is on all of the needed columns, and otherwise on optional ones only.
func covers(index catalog.Index, needed, optional []string) bool {
	return !slices.ContainsFunc(needed, func(name string) bool { return partOf(index, name) < 0 }) &&
		!slices.ContainsFunc(index.Parts, func(part catalog.IndexPart) bool {
			return !slices.Contains(needed, part.Column) && !slices.Contains(optional, part.Column)
		})
}

func partOf(index catalog.Index, column string) int {
	return slices.IndexFunc(index.Parts, func(part catalog.IndexPart) bool { return part.Column == column })
}

// rank is lowest for the index that is the best guide to which rows are the same: one that holds
// for all rows, then one that ignores case, since a row that differs only in case could not be added.
func rank(index catalog.Index) int {
	rank := -len(index.Parts)
	if index.Predicate != "" {
		rank += 1000
	}
	if !slices.ContainsFunc(index.Parts, func(part catalog.IndexPart) bool { return part.Lower }) {
		rank += 100
	}
	return rank
}

// sealed reports whether two tenants can never share an entry of the index: it holds the tenant,
// or a reference to one of the tenant's rows.
func (b *binder) sealed(index catalog.Index) bool {
	return b.Type.TenantColumn == "" || slices.ContainsFunc(index.Parts, func(part catalog.IndexPart) bool { return b.ownedByTenant(part.Column) })
}

func (b *binder) ownedByTenant(column string) bool {
	var reference *Reference
	if i := b.FieldIndex(column); i >= 0 {
		reference = b.Fields[i].Reference
	}
	for _, param := range b.Type.Params {
		if param.Column == column {
			reference = b.ParamReferences[param.Name]
		}
	}
	return column == b.Type.TenantColumn || reference != nil && reference.TenantColumn != ""
}
