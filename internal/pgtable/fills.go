package pgtable

import (
	"bytes"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/importtype"
	"github.com/sluice/sluice/internal/value"
)

// fill writes a column that no file does.
type fill struct {
	column int
	source importtype.FillSource
	value  []byte
}

func (t *Table) fills() (onInsert, onUpdate []fill, err error) {
	for _, fixed := range t.spec.Scope {
		onInsert = append(onInsert, fill{column: t.index(fixed.Column), value: []byte(fixed.Value)})
	}
	made := func(declared []importtype.Fill) (fills []fill) {
		for _, f := range declared {
			c := t.index(f.Column)
			text, fixed := map[importtype.FillSource]string{
				importtype.FillUser: t.imp.User, importtype.FillImportID: t.imp.ID.String(),
				importtype.FillConstant: f.Value, importtype.FillParam: t.spec.Params[f.Value],
			}[f.Source]
			one := fill{column: c, source: f.Source}
			if fixed {
				stored, why := value.Text(t.columns[c].Type, text)
				if why != nil {
					err = why.At(f.Column, text)
				}
				one.value = []byte(stored)
			}
			fills = append(fills, one)
		}
		return fills
	}
	onInsert, onUpdate = append(onInsert, made(t.spec.Type.OnInsert)...), made(t.spec.Type.OnUpdate)
	return onInsert, onUpdate, err
}

// evaluateFills asks the database for the time, so that it is in the zone that its own defaults use.
func (s *session) evaluateFills(ctx context.Context) error {
	now := map[int]string{}
	for _, f := range slices.Concat(s.onInsert, s.onUpdate) {
		if f.source == importtype.FillNow {
			now[f.column] = "now()"
		}
	}
	if s.softDelete >= 0 {
		if now[s.softDelete] = "now()"; s.marksByFlag() {
			now[s.softDelete] = "true"
		} else if digits := s.columns[s.softDelete].Type; digits.Kind != catalog.Date && digits.Scale < 6 {
			now[s.softDelete] = "date_trunc('second', now())" // An undo must find the mark as it was written.
		}
	}
	values, err := s.evaluate(ctx, now)
	for _, fills := range [][]fill{s.onInsert, s.onUpdate} {
		for i, f := range fills {
			if f.source == importtype.FillNow {
				fills[i].value = values[f.column]
			}
		}
	}
	s.deletedMark = values[s.softDelete]
	return err
}

// applyFills leaves a counter to the statement that writes it.
func applyFills(fills []fill, r *row) {
	for _, f := range fills {
		switch {
		case r.write[f.column] != nil:
		case f.source == importtype.FillUUID:
			r.write[f.column] = []byte(uuid.Must(uuid.NewV7()).String())
		default:
			r.write[f.column] = f.value
		}
	}
}

func (t *Table) isCounter(c int) bool {
	return slices.ContainsFunc(t.onUpdate, func(f fill) bool { return f.column == c && f.source == importtype.FillIncrement })
}

func (t *Table) marksByFlag() bool { return t.columns[t.softDelete].Type.Kind == catalog.Boolean }

// isLive is the condition on rows that are not soft-deleted.
func (t *Table) isLive() string {
	switch {
	case t.softDelete < 0:
		return ""
	case t.marksByFlag():
		return t.columns[t.softDelete].sql + " IS NOT TRUE"
	}
	return t.columns[t.softDelete].sql + " IS NULL"
}

func (t *Table) liveMark() []byte {
	if t.marksByFlag() {
		return []byte("f")
	}
	return change.Null
}

func (t *Table) isSoftDeleted(r *row) bool {
	return t.softDelete >= 0 && change.Given(r.stored[t.softDelete]) && !bytes.Equal(r.stored[t.softDelete], t.liveMark())
}
