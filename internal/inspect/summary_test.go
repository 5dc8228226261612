package inspect_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/inspect"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/sheet/sheettest"
)

func summaryOf(t *testing.T, tabs ...sheettest.Tab) string {
	t.Helper()
	content := sheettest.NewBook(tabs...).Bytes(t)
	file, err := sheet.Open(t.Context(), bytes.NewReader(content), int64(len(content)), sheet.Options{})
	require.NoError(t, err)
	defer file.Close()
	var out strings.Builder
	require.NoError(t, inspect.Summary(t.Context(), &out, file, ""))
	return out.String()
}

func TestASheetOfNotesIsPassedOverForOneWithATable(t *testing.T) {
	t.Parallel()
	notes := sheettest.Tab{Name: "Read me", Rows: sheettest.Grid("How to fill this in", "One member a row")}
	members := sheettest.Tab{Name: "Members", Rows: sheettest.Grid("Name|Fee", "Lan|10")}
	require.Contains(t, summaryOf(t, notes, members), "Showing: Members\n")
	require.Contains(t, summaryOf(t, notes, sheettest.Tab{Name: "Blank form", Rows: sheettest.Grid("Name|Fee")}), "Showing: Read me\n")
}

func TestCellsCannotReorderTheTerminalsText(t *testing.T) {
	t.Parallel()
	require.Contains(t, summaryOf(t, sheettest.Tab{Name: "Members", Rows: sheettest.Grid("Name|Fee", "La\u202en|10")}), `La\u202en`)
}
