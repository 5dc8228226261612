// Package workbook writes a workbook of one table, row by row. No cell of it is a formula.
package workbook

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/value"
)

const (
	// MaxRows is what a sheet holds below its header.
	MaxRows = excelize.TotalRows - 1
	// TextFormat keeps what is typed into a cell as it is.
	TextFormat = "@"

	tableSheet = "Sheet1"
	listSheet  = "Lists"
	// days1904 is what a serial date gains when it is counted from 1900.
	days1904 = 1462
)

// Column is one column of the table.
type Column struct {
	Header string
	// Format is the number format of its empty cells, and empty for General.
	Format string
	// Width is in characters. The header's is the least.
	Width int
	// Choices make a drop-down list.
	Choices []string
	// Marked highlights the header.
	Marked bool
}

// Writer must be closed.
type Writer struct {
	file   *excelize.File
	stream *excelize.StreamWriter
	// styles holds the style for each number format.
	styles map[string]int
	// lot fills while writing, which alone uses the stream and counts rows, turns the last lot into XML.
	lot     [][]any
	lotSize int
	writing errgroup.Group
	rows    int
}

// New writes the header.
func New(columns []Column) (*Writer, error) {
	w := &Writer{file: excelize.NewFile(), styles: map[string]int{"": 0}}
	if err := w.begin(columns); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Writer) begin(columns []Column) (err error) {
	// The stream keeps only the validations that are there before it.
	for i, column := range columns {
		if err := w.addChoices(sheet.ColumnName(i), column.Choices); err != nil {
			return err
		}
	}
	if w.stream, err = w.file.NewStreamWriter(tableSheet); err != nil {
		return err
	}
	header := make([]any, len(columns))
	for i, column := range columns {
		fill := "E7ECF2"
		if column.Marked {
			fill = "FFE8A3"
		}
		style, styleErr := w.file.NewStyle(&excelize.Style{
			Font: &excelize.Font{Bold: true}, Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{fill}}, CustomNumFmt: new(TextFormat),
		})
		header[i] = excelize.Cell{StyleID: style, Value: column.Header}
		width := min(max(column.Width, utf8.RuneCountInString(column.Header)+3, 12), 80)
		if err := errors.Join(styleErr, w.stream.SetColStyle(i+1, i+1, w.style(column.Format)), w.stream.SetColWidth(i+1, i+1, float64(width))); err != nil {
			return err
		}
	}
	if err := w.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	return w.stream.SetRow("A1", header)
}

// addChoices keeps the list on a hidden sheet: written into the rule, it could hold no comma and only 255 characters.
func (w *Writer) addChoices(column string, choices []string) error {
	if len(choices) == 0 {
		return nil
	}
	if _, err := w.file.NewSheet(listSheet); err != nil {
		return err
	}
	rule := excelize.NewDataValidation(true)
	rule.Sqref = column + "2:" + column + strconv.Itoa(excelize.TotalRows)
	rule.SetSqrefDropList(listSheet + "!$" + column + "$1:$" + column + "$" + strconv.Itoa(len(choices)))
	return errors.Join(w.file.SetSheetCol(listSheet, column+"1", &choices), w.file.SetSheetVisible(listSheet, false), w.file.AddDataValidation(tableSheet, rule))
}

func (w *Writer) style(format string) int {
	style, known := w.styles[format]
	if !known {
		_ = w.writing.Wait()                                               // The file is not for concurrent use. The next lot meets the error again.
		style, _ = w.file.NewStyle(&excelize.Style{CustomNumFmt: &format}) // A format that is refused leaves General.
		w.styles[format] = style
	}
	return style
}

// Fits reports whether a cell can hold the text exactly.
func Fits(text string) bool {
	if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return false
	}
	return utf8.ValidString(text) && !strings.ContainsFunc(text, outsideXML)
}

func outsideXML(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}

// Legible makes a remark fit a cell.
func Legible(remark string) string {
	if Fits(remark) {
		return remark
	}
	return fmt.Sprintf("%.10000s", strings.Map(func(r rune) rune {
		if outsideXML(r) {
			return '?'
		}
		return r
	}, remark))
}

// Row adds a row. Numbers keep their formats, and text that does not fit is left out.
func (w *Writer) Row(cells []sheet.Cell) error {
	const cellSize, fullLot = 64, 512 << 10
	values := make([]any, len(cells))
	for i, cell := range cells {
		values[i], w.lotSize = w.value(cell), w.lotSize+cellSize+len(cell.Data)
	}
	if w.lot = append(w.lot, values); w.lotSize < fullLot {
		return nil
	}
	return w.handOver()
}

func (w *Writer) handOver() error {
	if err := w.writing.Wait(); err != nil {
		return err
	}
	full := w.lot
	w.lot, w.lotSize = nil, 0
	w.writing.Go(func() error {
		for _, values := range full {
			w.rows++
			if err := w.stream.SetRow("A"+strconv.Itoa(w.rows+1), values); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}

func (w *Writer) value(cell sheet.Cell) any {
	switch cell.Kind {
	case sheet.Bool:
		return string(cell.Data) == "1"
	case sheet.Number:
		number, err := strconv.ParseFloat(string(cell.Data), 64)
		switch format := cell.Format; {
		case err != nil:
		case format == nil:
			return number
		case format.Date && format.Date1904:
			return excelize.Cell{StyleID: w.style(format.Code), Value: number + days1904}
		default:
			return excelize.Cell{StyleID: w.style(format.Code), Value: number}
		}
	default:
	}
	if text := value.Display(cell); text != "" && Fits(text) {
		return excelize.Cell{StyleID: w.style(TextFormat), Value: text}
	}
	return nil
}

// Finish writes the workbook to out.
func (w *Writer) Finish(out io.Writer) error {
	if err := cmp.Or(w.handOver(), w.writing.Wait(), w.stream.Flush()); err != nil {
		return err
	}
	// Left to itself, excelize would build the whole archive in memory.
	w.file.SetZipWriter(func(io.Writer) excelize.ZipWriter {
		archive := zip.NewWriter(out)
		archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, 2) })
		return archive
	})
	return w.file.Write(io.Discard)
}

// Close removes the temporary file that a large table needs.
func (w *Writer) Close() {
	_ = w.writing.Wait()
	_ = w.file.Close()
}
