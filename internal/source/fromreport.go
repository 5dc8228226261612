package source

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/reportform"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/workbook"
)

func isReport(reading imports.Reading) bool { return slices.Contains(reading.Headers, reportform.Row) }

// textAt is empty for a column that the file lacks.
func textAt(cells []sheet.Cell, column int) string {
	if column < 0 {
		return ""
	}
	return strings.TrimSpace(value.Display(cells[column]))
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

// patchFromReport takes each line's word for the row that it corrects.
func (r *replay) patchFromReport(ctx context.Context, o *overlay) error {
	headers := o.file.reading.Headers
	rowColumn, importColumn := slices.Index(headers, reportform.Row), slices.Index(headers, reportform.Import)
	vouched := map[string]bool{"": true}
	return o.file.each(func(line *row) error {
		// A file that has been staged was vouched for then.
		if id := textAt(line.Cells, importColumn); !vouched[id] && o.Import.Staged == nil {
			if err := r.vouchFor(ctx, o.parent, id); err != nil {
				return err
			}
			vouched[id] = true
		}
		given := textAt(line.Cells, rowColumn)
		switch number, err := strconv.ParseInt(given, 10, 32); {
		case given == "" && o.Spec.KeyCount() == 0:
			return cause.ReportRowAdded.With("row", decimal(line.Number))
		case given == "":
			line.Number += addedBase
		case err != nil || number < 1:
			return cause.ReportRowUnknown.With().At("", given)
		default:
			line.Number = number
		}
		return o.patches.add(line)
	})
}

// vouchFor refuses the report of an unrelated import, whose numbers mean other rows.
func (r *replay) vouchFor(ctx context.Context, parent *attempt, importID string) error {
	id, _ := uuid.Parse(importID) // No import has the zero ID.
	other, err := r.Store.Get(ctx, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && !parent.numbersAs(other) {
		return cause.ReportOfOtherImport.With().At("", importID)
	}
	return err
}

// newReportMerge keeps each original cell that the report's line still shows, so that nothing is
// lost on the way through a report.
func newReportMerge(o *overlay) (func(was, now *row), error) {
	speller, err := reportform.NewSpeller(o.parent.Job, *o.parent.Import.Reading)
	typed := o.file.reading.Sheet != ""
	return func(was, now *row) {
		edited := false
		for column, cell := range now.Cells {
			original := was.Cells[column]
			if untouched(speller, column, original, cell, typed) {
				now.Cells[column] = original
			} else {
				edited = true
			}
		}
		if !edited && now.Cause == nil {
			now.Cause = was.Cause
		}
		for _, field := range o.Spec.Fields {
			column, inFile := o.reading.Columns[field.Name]
			if !inFile || now.Cause != nil || was.Cells[column].Kind != sheet.Text && !masked(was.Cells[column]) {
				continue
			}
			shown, cell := speller.Text(column, was.Cells[column]), now.Cells[column]
			mark := strings.Trim(speller.Text(column, sheet.Cell{Kind: sheet.Number, Data: []byte("0.5")}), "05")
			retyped := !typed && cell.Kind == sheet.Text || cell.Kind == sheet.Number
			if retyped && !sameCell(cell, was.Cells[column]) && resaved(field.Value.Kind, mark, shown, value.Display(cell)) {
				now.Cause = cause.ResavedValue.With("was", cause.Excerpt(shown)).At(field.Name, value.Display(cell))
			}
		}
	}, err
}

func masked(cell sheet.Cell) bool { return cell.Format.Pads() }

func sameCell(a, b sheet.Cell) bool { return a.Kind == b.Kind && bytes.Equal(a.Data, b.Data) }

// untouched compares a cell of a report, which is typed if it is a workbook, with the original.
func untouched(speller *reportform.Speller, column int, original, cell sheet.Cell, typed bool) bool {
	if typed && original.Kind == sheet.Number && cell.Kind == sheet.Text {
		return false // Making it text is how a number that lost its zero is mended.
	}
	shown := speller.Text(column, original)
	return speller.Text(column, cell) == shown || typed && len(cell.Data) == 0 && !workbook.Fits(shown)
}

var oneGroup = regexp.MustCompile(`^-?[1-9]\d{0,2}([.,])\d{3}$`)

// resaved reports whether a spreadsheet program has made a number of the text, and so changed its
// meaning: 007 in a text column is not 7, and 15.000 with a decimal comma is not 15.
func resaved(kind catalog.Kind, mark, was, now string) bool {
	figure := func(text string) (float64, error) {
		return strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
	}
	before, notBefore := figure(was)
	after, notAfter := figure(now)
	if notBefore != nil || notAfter != nil || before != after {
		return false
	}
	if kind == catalog.Text {
		return len(now) < len(strings.TrimSpace(was))
	}
	group := oneGroup.FindStringSubmatch(was)
	return group != nil && group[1] != mark
}
