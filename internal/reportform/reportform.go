// Package reportform holds what the writer of reports and their reader agree on, so that a report
// runs no formula and still imports with exactly the values that it was made from.
package reportform

import (
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/convert"
	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/value"
)

// The headers that a report adds to those of the file.
const (
	Row     = "sluice_row"
	Outcome = "sluice_outcome"
	Reason  = "sluice_reason"
	Key     = "sluice_primary_key"
	Import  = "sluice_import"
)

// Cut is the outcome on the last line of a report that was cut.
const Cut = "cut"

// IsRemark reports whether a line with that outcome stands for no row of a file.
func IsRemark(outcome string) bool {
	return outcome == Cut || outcome == imports.Kept.String() || outcome == imports.Deleted.String()
}

// A spreadsheet that expects another separator than the comma starts a cell after each of these.
const separators = ";\t\r\n"

func startsFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, `'" `))
	return strings.ContainsRune("=+-@＝＋－＠\t\r", first)
}

// Escape puts an apostrophe wherever a spreadsheet could start a formula in a CSV field.
func Escape(text string) string {
	return eachPiece(text, func(piece string) string { return "'" + piece })
}

// EscapeTyped is for a workbook's text cell, which never runs. It marks only what Unescape would alter.
func EscapeTyped(text string) string {
	return eachPiece(text, func(piece string) string {
		if piece[0] == '\'' {
			return "'" + piece
		}
		return piece
	})
}

// Unescape undoes Escape and EscapeTyped.
func Unescape(text string) string {
	return eachPiece(text, func(piece string) string { return strings.TrimPrefix(piece, "'") })
}

// eachPiece cuts text after each separator, and edits the pieces that start like a formula.
func eachPiece(text string, edit func(string) string) string {
	if !startsFormula(text) && !strings.ContainsAny(text, separators) {
		return text
	}
	var edited strings.Builder
	for text != "" {
		piece := text
		if at := strings.IndexAny(text, separators); at >= 0 {
			piece = text[:at+1]
		}
		if text = text[len(piece):]; startsFormula(piece) {
			piece = edit(piece)
		}
		edited.WriteString(piece)
	}
	return edited.String()
}

// Speller spells an import's cells as text that its columns read back as the same values.
type Speller struct {
	converter *convert.Converter
	// fields gives a column of the file the index of its field.
	fields map[int]int
}

// NewSpeller is for cells that are laid out and written as the reading says.
func NewSpeller(job engine.Job, reading imports.Reading) (*Speller, error) {
	converter, err := convert.New(job.Spec, nil, reading.Settled)
	s := &Speller{converter: converter, fields: map[int]int{}}
	for i, field := range job.Spec.Fields {
		if column, inFile := reading.Columns[field.Name]; inFile {
			s.fields[column] = i
		}
	}
	return s, err
}

// Text spells a cell of that column.
func (s *Speller) Text(column int, cell sheet.Cell) string {
	if field, imported := s.fields[column]; imported {
		return s.converter.Display(field, cell)
	}
	return value.Display(cell)
}
