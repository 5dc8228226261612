// Package layout finds the table in a file: its sheet, its header, the field that each column
// fills, and which rows are data. Where a file leaves real doubt it asks and does not guess.
package layout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/importtype"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/spec"
)

// Options hold what a file's reading depends on beside the answers.
type Options struct {
	// Remembered returns the mapping that was confirmed for headers with that Fingerprint, if any.
	Remembered func(ctx context.Context, headerFingerprint string) (map[string]string, error)
	// Mode, if it only adds rows, lets a file do without the version column.
	Mode imports.Mode
}

// Open finds the table. With no spec it takes the first sheet that looks like a table, finds the
// header by its looks and asks nothing about columns. Its errors are those of a sheet.File, and
// an *imports.QuestionsError can hold any question about the layout.
func Open(ctx context.Context, file *sheet.File, s *spec.Spec, answers imports.Answers, opts Options) (*Table, error) {
	f := &finder{file: file, names: newFieldNames(s), answers: answers, opts: opts}
	adding := opts.Mode == imports.Insert || opts.Mode == imports.Append
	for _, field := range f.names.fields {
		f.needed = append(f.needed, field.Key || field.Required || field.Version && s.Type.Conflict == importtype.NewerWins && !adding)
	}
	found, err := f.chooseSheet(ctx)
	if err != nil {
		return nil, err
	}
	if err := f.checkHeader(found); err != nil {
		return nil, err
	}
	if questions := found.mapping.questions(); len(questions) > 0 {
		return nil, ask(questions...)
	}
	return newTable(file, found, answers)
}

func ask(questions ...imports.Question) error { return &imports.QuestionsError{Questions: questions} }

type finder struct {
	file    *sheet.File
	names   *fieldNames
	needed  []bool
	answers imports.Answers
	opts    Options
}

// candidate is the table as the start of one sheet shows it.
type candidate struct {
	sheet int
	*headerFinder
	header  *header
	mapping *mapping
	// headerRowMissing is set when the answered row could not be taken.
	headerRowMissing bool
}

// examine returns nil for a sheet that holds nothing.
func (f *finder) examine(ctx context.Context, index int) (*candidate, error) {
	rows, err := readSample(f.file, index)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	c := &candidate{sheet: index, headerFinder: &headerFinder{rows: rows, names: f.names, answered: map[string]bool{}, text: f.file.IsText()}}
	for header := range f.answers.Map {
		c.answered[looseKey(header)] = true
	}
	if f.answers.HeaderRow != 0 {
		c.header = c.endingAt(f.answers.HeaderRow)
		c.headerRowMissing = c.header == nil
	}
	if c.header == nil {
		c.header = c.find()
	}
	c.mapping = &mapping{
		names: f.names, needed: f.needed, headers: c.header.names, data: rows[c.header.last+1:],
		fields: slices.Clone(c.header.fields), settled: map[string]string{},
	}
	if f.opts.Remembered != nil {
		remembered, err := f.opts.Remembered(ctx, Fingerprint(c.header.names))
		if err != nil {
			return nil, fmt.Errorf("recall the mapping: %w", err)
		}
		c.mapping.settle(remembered)
	}
	c.mapping.settle(f.answers.Map)
	return c, nil
}

// sheetSummary is what is kept of a sheet while the others are looked at.
type sheetSummary struct {
	index, matched       int
	fits, hasData, shown bool
	samples              []string
}

func (f *finder) chooseSheet(ctx context.Context) (*candidate, error) {
	sheets, why := f.file.Sheets(), cause.SheetUnclear.With()
	named := f.answers.Sheet != "" && !f.file.IsText()
	if named {
		why = cause.SheetMissing.With().At("", f.answers.Sheet)
		if index := SheetIndex(sheets, f.answers.Sheet); index >= 0 {
			if found, err := f.examine(ctx, index); found != nil || err != nil {
				return found, err
			}
		}
	}
	var summaries []sheetSummary
	var last, firstShown *candidate
	for index, about := range sheets {
		found, err := f.examine(ctx, index)
		if err != nil && (!about.Hidden || cause.Of(err) == nil) {
			return nil, err
		}
		if found == nil {
			continue
		}
		if last = found; !named && !about.Hidden && len(f.names.fields) == 0 {
			if len(found.mapping.data) > 0 && len(found.header.names) > 1 {
				return found, nil
			}
			firstShown = cmp.Or(firstShown, found)
		}
		summaries = append(summaries, sheetSummary{
			index: index, matched: found.mapping.matchedFields(), fits: found.mapping.fits(), shown: !about.Hidden,
			hasData: len(found.mapping.data) > 0, samples: found.rows[found.header.main:].shownRows(),
		})
	}
	if firstShown != nil {
		return firstShown, nil
	}
	if len(summaries) == 0 {
		return nil, cause.FileEmpty.With()
	}
	likely := likelySheets(summaries)
	switch {
	case named || len(likely) != 1:
		return nil, askSheet(why, sheets, summaries, likely)
	case likely[0].index == last.sheet:
		return last, nil
	}
	found, err := f.examine(ctx, likely[0].index)
	if found == nil && err == nil {
		err = errors.New("the file changed while it was read")
	}
	return found, err
}

// SheetIndex returns the index of the sheet of that name, in any letter case, or -1.
func SheetIndex(sheets []sheet.Sheet, name string) int {
	if exact := slices.IndexFunc(sheets, func(s sheet.Sheet) bool { return s.Name == name }); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(sheets, func(s sheet.Sheet) bool { return exactKey(s.Name) == exactKey(name) })
}

// likelySheets narrows the visible sheets down, by each test that some of them pass.
func likelySheets(all []sheetSummary) []sheetSummary {
	likely := slices.DeleteFunc(slices.Clone(all), func(s sheetSummary) bool { return !s.shown })
	narrow := func(passes func(sheetSummary) bool) {
		if slices.ContainsFunc(likely, passes) {
			likely = slices.DeleteFunc(likely, func(s sheetSummary) bool { return !passes(s) })
		}
	}
	most := 0
	for _, s := range likely {
		most = max(most, s.matched)
	}
	// A list of categories shares a code and a name with the products, and is no rival to them.
	// Two months of the same table are rivals, even if one has a column more.
	// Beside a form that nobody filled in, any sheet that would do is a rival.
	isClose := func(s sheetSummary) bool { return 2*s.matched > most }
	if !slices.ContainsFunc(likely, func(s sheetSummary) bool { return isClose(s) && s.hasData }) {
		narrow(func(s sheetSummary) bool { return isClose(s) || s.fits && s.hasData })
		return likely
	}
	narrow(isClose)
	narrow(func(s sheetSummary) bool { return s.hasData })
	narrow(func(s sheetSummary) bool { return s.fits })
	return likely
}

func askSheet(why *cause.Cause, sheets []sheet.Sheet, all, likely []sheetSummary) error {
	question := imports.Question{Kind: imports.AskSheet, Cause: why}
	for _, s := range all {
		if name := sheets[s.index].Name; s.shown || len(likely) == 0 {
			question.Choices = append(question.Choices, imports.Choice{
				Value: name, Suggested: len(likely) == 1 && likely[0].index == s.index,
				Samples: s.samples, Answer: imports.Answers{Sheet: name},
			})
		}
	}
	return ask(question)
}

// checkHeader refuses to go on with a header that may be none, or that would leave data out.
func (f *finder) checkHeader(c *candidate) error {
	main := c.rows[c.header.main]
	unrecognised := len(f.names.fields) > 0 && c.mapping.matchedFields() == 0
	switch {
	case c.headerRowMissing:
		return c.askHeaderRow(cause.HeaderRowMissing.With("row", strconv.FormatInt(f.answers.HeaderRow, 10)), c.header.score > 0)
	case f.answers.HeaderRow != 0:
		return nil
	case unrecognised && len(f.names.fields) > 1 && len(f.answers.Map) == 0 && c.lacksColumns():
		return cause.NoTable.With()
	case unrecognised && countCells(main, isHeaderless) > 0:
		return c.askHeaderRow(cause.HeaderUnclear.With(), false)
	case len(f.names.fields) > 0 && c.hasDataAbove(c.header):
		return c.askHeaderRow(cause.HeaderBelowData.With("row", strconv.FormatInt(main.Number, 10)), true)
	default:
		return nil
	}
}

// isHeaderless reports whether a cell holds what a header would not.
func isHeaderless(cell *sheet.Cell) bool {
	return isFigure(cell) || strings.Contains(string(cell.Data), "@")
}

// lacksColumns reports whether a text file's lines fail to split into the same columns.
func (c *candidate) lacksColumns() bool {
	rows := c.rows[c.header.main:]
	return c.text && (len(c.header.names) == 1 || rows.usualLength() < 2 && len(rows) > 1)
}

func (c *candidate) askHeaderRow(why *cause.Cause, suggest bool) error {
	const offered = 15
	question := imports.Question{Kind: imports.AskHeaderRow, Cause: why}
	for i, row := range c.rows {
		if i < offered || i == c.header.main {
			question.Choices = append(question.Choices, imports.Choice{
				Value: strconv.FormatInt(row.Number, 10), Suggested: suggest && i == c.header.main,
				Samples: c.rows[i:].shownRows(), Answer: imports.Answers{HeaderRow: row.Number},
			})
		}
	}
	return ask(question)
}
