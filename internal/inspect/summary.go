package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/layout"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/terminal"
	"github.com/sluice/sluice/internal/value"
)

const (
	sampleRows = 10
	cellRunes  = 32
)

// Summary writes a file's sheets, and the header and first rows of the named sheet or else of
// the first that looks like a table.
func Summary(ctx context.Context, out io.Writer, file *sheet.File, name string) error {
	// What an import would ask about is shown as it stands.
	answers := imports.Answers{Sheet: name, TotalsRow: layout.KeepTotals, MergedCells: layout.BlankMerged}
	table, err := layout.Open(ctx, file, nil, answers, layout.Options{})
	if err != nil {
		return err
	}
	defer table.Close()
	reading := table.Reading()
	var text strings.Builder
	if !file.IsText() {
		fmt.Fprintf(&text, "Sheets: %s\nShowing: %s\n", sheetList(file), terminal.Safe(reading.Sheet))
	}
	fmt.Fprintf(&text, "Header: row %d, %s\n\n", reading.HeaderRow, english.Plural(len(reading.Headers), "column", ""))
	grid := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(grid, "row")
	for _, header := range reading.Headers {
		fmt.Fprint(grid, "\t", terminal.Safe(header))
	}
	for range sampleRows {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		fmt.Fprint(grid, "\n", row.Number)
		for _, cell := range row.Cells {
			fmt.Fprint(grid, "\t", shortened(terminal.Safe(value.Display(cell))))
		}
		if row.Cause != nil {
			fmt.Fprint(grid, "\t! ", row.Cause.Sentence(cause.English))
		}
	}
	if err := grid.Flush(); err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, text.String())
	return err
}

func sheetList(file *sheet.File) string {
	var names []string
	for _, about := range file.Sheets() {
		if about.Hidden {
			about.Name += " (hidden)"
		}
		names = append(names, terminal.Safe(about.Name))
	}
	return strings.Join(names, ", ")
}

// Explain says what is wrong with a file, and for a question which flag answers it and how.
// It reports false for an error that is not the file's fault.
func Explain(err error) (string, bool) {
	if why := cause.Of(err); why != nil {
		return terminal.Safe(why.Sentence(cause.English)), true
	}
	asked, ok := errors.AsType[*imports.QuestionsError](err)
	if !ok {
		return "", false
	}
	var lines []string
	for _, question := range asked.Questions {
		lines = append(lines, terminal.Safe(question.Cause.Sentence(cause.English)))
		for _, choice := range question.Choices {
			lines = append(lines, fmt.Sprintf("  --%s %-14q %s", question.Kind, choice.Value, terminal.Safe(append(choice.Samples, "")[0])))
		}
	}
	return strings.Join(lines, "\n"), true
}

func shortened(text string) string {
	if runes := []rune(text); len(runes) > cellRunes {
		return string(runes[:cellRunes-1]) + "…"
	}
	return text
}
