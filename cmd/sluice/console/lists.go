package console

import (
	"fmt"
	"strconv"
	"strings"

	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

func (c *Console) list(none string, header []string, rows [][]string) {
	if len(rows) == 0 {
		c.Line("%s", none)
		return
	}
	c.table("", append([][]string{header}, rows...))
}

// Imports shows one line an import.
func (c *Console) Imports(imports []*sluicev1.Import) {
	var rows [][]string
	for _, imp := range imports {
		rows = append(rows, []string{
			imp.GetId(), moment(imp.GetCreatedAt()), imp.GetKind(), imp.GetType(), imp.GetStatus().String(),
			number(imp.GetCounts().GetTotal()), number(Failed(imp)), imp.GetUser(), imp.GetUpload().GetFileName(),
		})
	}
	c.list("No imports.", []string{"ID", "CREATED", "KIND", "TYPE", "STATUS", "ROWS", "FAILED", "USER", "FILE"}, rows)
}

// Errors shows one line an error.
func (c *Console) Errors(errors []*sluicev1.RowError) {
	var rows [][]string
	for _, e := range errors {
		cause := e.GetCause()
		rows = append(rows, []string{rowNumber(e.GetRow()), e.GetOutcome(), cause.GetColumn(), shorten(cause.GetValue()), cause.GetCode(), cause.GetMessage()})
	}
	c.list("No errors.", []string{"ROW", "OUTCOME", "COLUMN", "VALUE", "CODE", "REASON"}, rows)
}

// Summary shows errors by cause, each with its most frequent values.
func (c *Console) Summary(groups []*sluicev1.ErrorGroup) {
	if len(groups) == 0 {
		c.Line("No errors.")
	}
	for i, group := range groups {
		if i > 0 {
			c.Line("")
		}
		example := group.GetExample()
		c.styled(bold, "%s %s: %s", number(group.GetCount()), group.GetOutcome(), strings.TrimSpace(example.GetColumn()+" "+example.GetCode()))
		c.Line("%s", example.GetMessage())
		var rows [][]string
		for _, value := range group.GetValues() {
			if value.GetValue() != "" {
				rows = append(rows, []string{figure(value.GetCount()), shorten(value.GetValue())})
			}
		}
		c.table("", rows)
	}
}

func groupRows(groups []*sluicev1.ErrorGroup) (rows [][]string) {
	for _, group := range groups {
		message := group.GetExample().GetMessage()
		if group.GetCount() > 1 {
			message = "For example: " + message
		}
		rows = append(rows, []string{figure(group.GetCount()), group.GetExample().GetColumn(), message})
	}
	return rows
}

// PlannedRows shows one line a value that would be written.
func (c *Console) PlannedRows(planned []*sluicev1.PlannedRow) {
	var rows [][]string
	for _, row := range planned {
		lead := []string{rowNumber(row.GetRow()), row.GetOutcome(), shorten(strings.Join(row.GetKey(), ", "))}
		if len(row.GetCells()) == 0 {
			rows = append(rows, append(lead, "", "", ""))
		}
		for _, cell := range row.GetCells() {
			rows = append(rows, append(lead, cell.GetColumn(), stored(cell.Before), stored(cell.After)))
			lead = []string{"", "", ""}
		}
	}
	c.list("No rows.", []string{"ROW", "OUTCOME", "KEY", "COLUMN", "BEFORE", "AFTER"}, rows)
}

func stored(value *string) string {
	if value == nil {
		return "∅"
	}
	return shorten(*value)
}

func rowNumber(row int32) string {
	if row == 0 {
		return "-"
	}
	return strconv.Itoa(int(row))
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.48s", text); short != text {
		return short + "…"
	}
	return text
}
