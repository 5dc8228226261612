package template

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/importtype"
	"github.com/sluice/sluice/internal/pgvalue"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/spec"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/workbook"
)

var (
	dateFormat      = &sheet.Format{Code: "yyyy-mm-dd", Date: true}
	timestampFormat = &sheet.Format{Code: "yyyy-mm-dd hh:mm:ss", Date: true, Time: true}
	swapMarks       = strings.NewReplacer(".", ",", ",", ".")
)

// speller finds the cell for a stored value, and proves it by reading it as an import would.
type speller struct {
	spec.Field
	reader *value.Reader
	// needed is set when a blank cell would not keep the stored value.
	needed bool
	// comma is set when the type reads a comma as the decimal mark.
	comma bool
}

func newSpellers(s *spec.Spec) ([]speller, error) {
	spellers := make([]speller, len(s.Fields))
	for i, field := range s.Fields {
		mark := cmp.Or(field.Decimal, s.Type.Decimal, ".")
		// A value that breaks the type's rules is shown all the same: its row would fail, and change nothing.
		reader, err := value.New(field.Value, importtype.Column{Name: field.Name, Map: field.Map, Round: field.Round},
			value.Settings{DateOrder: cmp.Or(field.DateOrder, s.Type.DateOrder), Decimal: mark})
		if err != nil {
			return nil, err
		}
		spellers[i] = speller{Field: field, reader: reader, comma: mark == ",", needed: field.Key || field.Required || field.Version || field.ClearBlank}
	}
	return spellers, nil
}

// cell returns a note too, if no cell is exact.
func (s *speller) cell(stored []byte) (sheet.Cell, *cause.Cause) {
	if stored == nil || len(stored) == 0 && !s.ClearBlank {
		return sheet.Cell{}, nil
	}
	if typed := s.typed(stored); typed.Kind != sheet.Empty && s.readsAs(typed, stored) {
		return typed, nil
	}
	text := sheet.Cell{Kind: sheet.Text, Data: stored}
	if s.comma && (s.Value.Kind.IsNumber() || s.Value.Name == "money") {
		text.Data = []byte(swapMarks.Replace(string(stored)))
	}
	switch {
	case workbook.Fits(string(text.Data)) && s.readsAs(text, stored):
		return text, nil
	case s.needed:
		return text, cause.CellNotExact.With().At(s.Name, string(stored))
	}
	return sheet.Cell{}, cause.CellLeftBlank.With().At(s.Name, string(stored))
}

// typed returns the value as a spreadsheet can calculate with it, or an empty cell.
func (s *speller) typed(stored []byte) sheet.Cell {
	switch kind := s.Value.Kind; {
	case formatOf(s.Field) == workbook.TextFormat:
	case kind.IsNumber():
		// A spreadsheet keeps 15 digits.
		number, err := strconv.ParseFloat(string(stored), 64)
		if kept, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64); err == nil && kept == number && number-number == 0 {
			return sheet.Cell{Kind: sheet.Number, Data: strconv.AppendFloat(nil, number, 'g', -1, 64)}
		}
	case kind == catalog.Boolean && stored[0] == 't':
		return sheet.Cell{Kind: sheet.Bool, Data: []byte("1")}
	case kind == catalog.Boolean:
		return sheet.Cell{Kind: sheet.Bool, Data: []byte("0")}
	case kind == catalog.Date:
		return serial(time.DateOnly, stored, dateFormat)
	case kind == catalog.Timestamp:
		return serial(time.DateTime, stored, timestampFormat)
	}
	return sheet.Cell{}
}

func serial(layout string, stored []byte, format *sheet.Format) sheet.Cell {
	const unixEpoch, secondsADay = 25569, 86400
	at, err := time.Parse(layout, string(stored))
	// Spreadsheets disagree about the days before March 1900.
	if err != nil || at.Year() <= 1900 {
		return sheet.Cell{}
	}
	return sheet.Cell{Kind: sheet.Number, Format: format, Data: strconv.AppendFloat(nil, unixEpoch+float64(at.Unix())/secondsADay, 'f', -1, 64)}
}

func (s *speller) readsAs(cell sheet.Cell, stored []byte) bool {
	read, fault := s.reader.Read(cell)
	switch kind := s.Value.Kind; {
	case fault != nil || read == nil:
		return false
	case pgvalue.Canonical(&s.Value):
		return pgvalue.Same(&s.Value, read, stored)
	case s.Value.Name == "money":
		return bytes.Equal(digits(read), digits(stored))
	case kind == catalog.Array && s.Value.Element.Kind == catalog.Text, kind == catalog.Other:
		// Items are trimmed and normalised as text is. Only quoting may differ.
		return bytes.Equal(bytes.ReplaceAll(read, []byte(`"`), nil), bytes.ReplaceAll(stored, []byte(`"`), nil))
	}
	return true
}

func digits(text []byte) []byte {
	return slices.DeleteFunc(slices.Clone(text), func(b byte) bool { return b < '0' || b > '9' })
}
