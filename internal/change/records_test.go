package change

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
)

var (
	why    = []*cause.Cause{cause.DuplicateKey.With("other_row", "3").At("code", "é"), cause.Ignored.With()}
	values = [][]byte{[]byte("a"), nil, {}, Null}
	full   = Change{
		Row: 300, Op: Revert, Wave: 9, Values: values, Was: values[:1], Needs: []Need{{1, 70000}},
		Expects: 1 << 31, Restores: 5, Outcome: imports.Invalid, Causes: why,
	}
)

func TestRecordsReadBackAsWritten(t *testing.T) {
	plain := Change{Row: 2, Values: values}
	result := Result{Row: 2, Wave: 1, Outcome: imports.Conflict, Causes: why, Found: 8, Restored: 7, Handle: values, Cells: []Cell{{3, Null, nil}}}
	records, err := Decompress(nil, Compress(nil, result.AppendCells(result.Append(full.Append(plain.Append(nil))))))
	require.NoError(t, err)

	var d Decoder
	d.Reset(records)
	var gotPlain, gotFull Change
	var gotResult Result
	d.Change(&gotPlain)
	d.Change(&gotFull)
	d.Result(&gotResult)
	d.Cells(&gotResult)
	require.NoError(t, d.Err())
	require.False(t, d.More())
	require.Equal(t, []any{plain, full, result}, []any{gotPlain, gotFull, gotResult})
}

func TestARecordCutShortIsCorrupt(t *testing.T) {
	record := full.Append(nil)
	for length := range record {
		var d Decoder
		d.Reset(record[:length])
		d.Change(new(Change))
		require.ErrorIs(t, d.Err(), ErrCorrupt, length)
	}
}

func TestALaterFormatIsNotReadAsCorrupt(t *testing.T) {
	block := Compress(nil, []byte("records"))
	block[0]++
	_, err := Decompress(nil, block)
	require.ErrorContains(t, err, "later release")
}

func TestABlockHoldsMoreThanOnePartAndKnowsWhenItIsCut(t *testing.T) {
	records := bytes.Repeat([]byte("a record of 21 bytes."), 1<<20)
	block := Compress(nil, records)
	back, err := Decompress([]byte("reused"), block)
	require.NoError(t, err)
	require.True(t, bytes.Equal(records, back))
	for _, cut := range []int{3, len(block) - 1} {
		_, err = Decompress(nil, block[:cut])
		require.ErrorIs(t, err, ErrCorrupt)
	}
}
