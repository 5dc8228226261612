package workbook

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/sheet"
)

func TestRowsKeepTheirOrderAndFormatsFromLotToLot(t *testing.T) {
	t.Parallel()
	w, err := New([]Column{{Header: "Name"}, {Header: "Amount"}})
	require.NoError(t, err)
	defer w.Close()
	want := [][]string{{"Name", "Amount"}}
	for n := range 10_000 {
		number, decimals := strconv.Itoa(n), ".0000"[:2+n/3000]
		require.NoError(t, w.Row([]sheet.Cell{
			{Kind: sheet.Text, Data: []byte("row " + number)},
			{Kind: sheet.Number, Data: []byte(number), Format: &sheet.Format{Code: "0" + decimals}},
		}))
		want = append(want, []string{"row " + number, number + decimals})
	}
	var file bytes.Buffer
	require.NoError(t, w.Finish(&file))

	book, err := excelize.OpenReader(&file)
	require.NoError(t, err)
	defer book.Close()
	got, err := book.GetRows(tableSheet)
	require.NoError(t, err)
	require.Equal(t, want, got)
}
