package batchapi_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const unrelatedPeople = "modes: [upsert]\nconflict: file_wins\nkey: [code]\ncolumns: {code: {type: text}, name: {type: text}}\n"

func TestBatchesGatheredAheadKnowWhatWasDelivered(t *testing.T) {
	t.Parallel()
	f := start(t, "batch_size: 100", unrelatedPeople)
	f.once(map[string]fate{"k01500": {Omit: true}, "k02500": refusal(400, "no")})
	f.expect(f.run(numbered(3000)), "COMPLETED_WITH_ERRORS inserted=2998 rejected=1 unknown=1",
		"1502 unknown no_answer code=k01500", "2502 rejected endpoint_refused code=k02500")
	f.api.Requests()

	edited := strings.NewReplacer("Name 10\n", "Lan\n", "Name 1010\n", "Mai\n").Replace(numbered(3000))
	f.expect(f.run(edited), "COMPLETED_WITH_ERRORS inserted=1 updated=2 unchanged=2996 unknown=1", "1502 unknown unsettled_earlier code=k01500")
	f.expectSent("k00010", "k01010", "k02500")
	f.expectEachOnce(3000)
}

func TestMaxUnansweredSetsTheLargestRound(t *testing.T) {
	t.Parallel()
	for most, batches := range map[string]string{"1000": "(3)", "3000": "(1)"} {
		f := start(t, "batch_size: 1000, max_unanswered: "+most, unrelatedPeople)
		f.expect(f.run(numbered(3000)), "COMPLETED inserted=3000")
		require.Equal(t, []string{"(" + most + ")"}, f.Rows(t, "SELECT max(cardinality(row_numbers)) FROM sluice.rounds"))
		require.Equal(t, []string{batches}, f.Rows(t, "SELECT count(*) FROM sluice.batches"))
	}
}
