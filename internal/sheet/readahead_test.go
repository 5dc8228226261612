package sheet

import (
	"io"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// counting gives rows that hold their number, in memory that it reuses, and then what end does.
func counting(rows int64, end func() error) (next func() (*Row, error), last *Row) {
	row := &Row{Cells: make([]Cell, 2)}
	return func() (*Row, error) {
		if row.Number == rows {
			return nil, end()
		}
		row.Number++
		row.Cells[1] = Cell{Kind: Text, Data: strconv.AppendInt(row.Cells[1].Data[:0], row.Number, 10)}
		return row, nil
	}, row
}

func TestReadAheadGivesEveryRowBeforeItsError(t *testing.T) {
	for message, end := range map[string]func() error{
		"":               func() error { return io.EOF },
		"unexpected EOF": func() error { return io.ErrUnexpectedEOF },
		"panic: a fault": func() error { panic("a fault") },
	} {
		next, _ := counting(20_000, end)
		var count int
		var failure error
		for row, err := range ReadAhead(next) {
			if failure = err; err == nil {
				count++
				require.EqualValues(t, count, row.Number)
				require.Equal(t, strconv.Itoa(count), string(row.Cells[1].Data))
			}
		}
		require.Equal(t, 20_000, count)
		if message == "" {
			require.NoError(t, failure)
		} else {
			require.ErrorContains(t, failure, message)
		}
	}
}

func TestReadAheadStopsWithItsLoop(t *testing.T) {
	next, last := counting(1_000_000, func() error { return io.EOF })
	for range ReadAhead(next) {
		break
	}
	require.Less(t, last.Number, int64(10_000))
}
