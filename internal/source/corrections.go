package source

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/value"
)

// applyCorrections makes the table's rows follow the attempt's corrections. One for a single cell
// wins over one for its column, and none acts on what another has written.
func applyCorrections(a *attempt, t *table) error {
	if len(a.Import.Corrections) == 0 {
		return nil
	}
	reading := &t.reading
	reading.Headers, reading.Columns = slices.Clone(reading.Headers), maps.Clone(reading.Columns)
	byRow, byColumn := map[int64][]imports.Correction{}, map[int]map[string]string{}
	for _, c := range a.Import.Corrections {
		if _, inFile := reading.Columns[c.Column]; !inFile {
			if a.Spec.Fields[a.Spec.FieldIndex(c.Column)].ClearBlank {
				return cause.RetryColumnAdded.With().At(c.Column, "")
			}
			addColumn(reading, c.Column, c.Column)
		}
		if c.Row != 0 {
			byRow[c.Row] = append(byRow[c.Row], c)
			continue
		}
		column := reading.Columns[c.Column]
		if byColumn[column] == nil {
			byColumn[column] = map[string]string{}
		}
		byColumn[column][plain(c.From)] = c.To
	}
	each, columns, width := t.each, reading.Columns, len(reading.Headers)
	t.each = func(visit func(*row) error) error {
		var now row
		err := each(func(was *row) error {
			if widen(&now, was, width); a.done.has(now.Number) {
				return visit(&now)
			}
			for column, replacements := range byColumn {
				if to, found := replacement(replacements, now.Cells[column]); found {
					now.Cells[column] = textCell(to)
				}
			}
			for _, c := range byRow[now.Number] {
				now.Cells[columns[c.Column]], now.leftOut = textCell(c.To), false
				if now.Cause != nil && now.Cause.Code == cause.ResavedValue && now.Cause.Column == c.Column {
					now.Cause = nil
				}
			}
			delete(byRow, now.Number)
			return visit(&now)
		})
		if err == nil && len(byRow) > 0 {
			return cause.CorrectionRowUnknown.With("row", decimal(slices.Min(slices.Collect(maps.Keys(byRow)))))
		}
		return err
	}
	return nil
}

// replacement also knows a long value by the excerpt that its error shows.
func replacement(replacements map[string]string, cell sheet.Cell) (string, bool) {
	shown := value.Display(cell)
	to, found := replacements[plain(shown)]
	if !found {
		to, found = replacements[plain(cause.Excerpt(shown))]
	}
	return to, found
}

func plain(text string) string { return norm.NFC.String(strings.TrimSpace(text)) }

func textCell(text string) sheet.Cell {
	if text == "" {
		return sheet.Cell{}
	}
	return sheet.Cell{Kind: sheet.Text, Data: []byte(text)}
}
