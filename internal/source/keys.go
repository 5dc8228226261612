package source

import (
	"bytes"
	"crypto/sha256"
	"slices"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/convert"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/pgvalue"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/spec"
	"github.com/sluice/sluice/internal/value"
)

// key is the same for rows that are the same row.
type key [16]byte

// keyer knows a row by its key or, for a type without one, by all its values. It goes by what the
// cells mean, so that a file may be saved in another format.
type keyer struct {
	fields    []spec.Field
	columns   []int
	caseless  []bool
	converter *convert.Converter

	values         [][]byte
	joined, sorted []byte
}

// newKeyer is for rows that are laid out as the reading says.
func newKeyer(a *attempt, reading imports.Reading) (*keyer, error) {
	k := &keyer{}
	for _, field := range a.Spec.Fields {
		_, inParent := a.parent.Import.Reading.Columns[field.Name]
		if column, inFile := reading.Columns[field.Name]; inFile && (field.Key || a.Spec.KeyCount() == 0 && inParent) {
			k.fields, k.columns, k.caseless = append(k.fields, field), append(k.columns, column), append(k.caseless, caseless(a.Spec, field))
		}
	}
	narrowed := *a.Spec
	narrowed.Fields, narrowed.Type.Rules = k.fields, nil
	k.values = make([][]byte, len(k.fields))
	var err error
	k.converter, err = convert.New(&narrowed, reading.Columns, reading.Settled)
	return k, err
}

func caseless(s *spec.Spec, field spec.Field) bool {
	lowered := func(part catalog.IndexPart) bool { return part.Lower && part.Column == field.Name }
	return field.Key && (field.Value.Name == "citext" || field.Stored.Collation.Nondeterministic ||
		field.Reference != nil && field.Reference.Lower || s.KeyIndex != nil && slices.ContainsFunc(s.KeyIndex.Parts, lowered))
}

// of returns a row's key for sorting, in which later rows come after the others with that key. It is
// valid until the next call.
func (k *keyer) of(cells []sheet.Cell, later bool) []byte {
	k.converter.Row(cells, k.values)
	k.joined = k.joined[:0]
	for i, read := range k.values {
		switch {
		case read == nil:
			k.joined = appendBytes(append(k.joined, 0), bytes.TrimSpace([]byte(value.Display(cells[k.columns[i]]))))
		case k.caseless[i]:
			k.joined = appendBytes(append(k.joined, 1), bytes.ToLower(read))
		default:
			k.joined = pgvalue.AppendKey(append(k.joined, 1), &k.fields[i].Value, read)
		}
	}
	sum := sha256.Sum256(k.joined)
	k.sorted = append(append(k.sorted[:0], sum[:len(key{})]...), 0)
	if later {
		k.sorted[len(key{})] = 1
	}
	return k.sorted
}

func splitKey(sorted []byte) (_ key, later bool) { return key(sorted), sorted[len(key{})] == 1 }
