package batchapi_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/batchapi"
	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/control"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/store"
)

func TestEachItemHasItsOwnOutcome(t *testing.T) {
	t.Parallel()
	f := start(t, "", people)
	f.once(map[string]fate{
		"b": {Omit: true}, "c": {Repeat: true}, "d": refusal(422, "Name is taken"), "e": throttle("0"),
		"f": {Status: 500}, "g": {Contradict: true},
	})
	imp := f.run("code,name\na,Ann Secret\nb,\nc,\nd,\ne,\nf,\ng,\n,Nobody\n")

	f.expect(imp, "COMPLETED_WITH_ERRORS inserted=3 invalid=1 rejected=1 unknown=3",
		"3 unknown no_answer code=b", "5 rejected endpoint_refused code=d", "7 unknown no_answer code=f", "8 unknown no_answer code=g",
		"9 invalid key_blank code=")
	f.expectSent("a", "b", "c", "d", "e", "e", "f", "g")
	require.Equal(t, map[int64]string{2: f.id("a"), 4: f.id("c"), 6: f.id("e")}, f.remoteIDs(imp))
	refused, err := f.Store.Failures(t.Context(), imp, store.FailureFilter{Code: cause.EndpointRefused, Limit: 1})
	require.NoError(t, err)
	require.Equal(t, "The other service refused this row (422): Name is taken", refused[0].Cause.Sentence(cause.English))
	require.Equal(t, []string{"(1,5,422,refused,)", "(1,6,429,throttled,)", "(1,7,500,unknown,)", "(2,6,201,landed," + f.id("e") + ")"},
		f.Rows(t, "SELECT round, row_number, status, outcome, remote_id FROM sluice.attempts WHERE row_number BETWEEN 5 AND 7 ORDER BY 1, 2"))
	for _, table := range []string{"items", "senders", "rounds", "answers"} {
		require.NotContains(t, strings.Join(f.Rows(t, "TABLE sluice."+table), ""), "Secret")
	}
}

func TestAnAttemptIsOnRecordBeforeItIsSent(t *testing.T) {
	t.Parallel()
	f := start(t, "", people)
	var seen []string
	f.api.Script(func(request) fate {
		seen = f.Rows(t, "SELECT row_number, outcome FROM sluice.attempts")
		return fate{}
	})
	f.expect(f.run("code,name\na,Ann\n"), "COMPLETED inserted=1")
	require.Equal(t, []string{"(2,unknown)"}, seen)
}

func TestASuccessIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	f := start(t, "", people+upserts)
	f.expect(f.run(numbered(2500)), "COMPLETED inserted=2500")
	f.api.Requests()
	f.expect(f.run(numbered(2500)), "COMPLETED unchanged=2500")
	changed := "code,name\nk00001,Other\nk00002,Name 2\nnew,New\n"
	f.expect(f.Import(t, changed, imports.Request{Mode: imports.Insert}), "COMPLETED inserted=1 skipped=2")
	f.expect(f.run(changed), "COMPLETED updated=1 unchanged=2")
	f.expectSent("k00001", "new")
	f.expectEachOnce(2501)
	require.Equal(t, "Other", f.api.Items()["k00001"][0].Fields["name"])

	f.Caller.Tenant = "other"
	f.expect(f.run(changed), "COMPLETED inserted=3")
}

func TestRowsWithoutAKeyAreKnownByTheirNumber(t *testing.T) {
	t.Parallel()
	f := start(t, "", "columns: {code: {type: text}, name: {type: text}}\n")
	f.once(map[string]fate{"b": {Omit: true}, "c": refusal(400, "no")})
	first := f.expect(f.run("code,name\na,x\na,x\nb,y\nc,z\n"), "COMPLETED_WITH_ERRORS inserted=2 rejected=1 unknown=1")
	f.expect(f.retry(first), "COMPLETED_WITH_ERRORS inserted=1 unknown=1")
	f.expectSent("a", "a", "b", "c", "c")
}

func TestAPreviewSendsNothingAndBindsTheApproval(t *testing.T) {
	t.Parallel()
	f := start(t, "", people+upserts)
	f.run("code,name\na,1\nb,1\nc,1\n")
	f.api.Requests()
	file := "code,name,boss\na,1,\nb,2,\nc,2,\nd,1,e\ne,1,a\n"
	f.expect(f.Import(t, file, imports.Request{DryRun: true}), "COMPLETED inserted=2 updated=2 unchanged=1")
	reviewed := f.expect(f.Import(t, file, imports.Request{Review: true}), "AWAITING_APPROVAL inserted=2 updated=2 unchanged=1")
	require.Empty(t, f.api.Requests())

	f.run("code,name\nc,Tuesday\n")
	f.expect(f.Approve(t, reviewed), "COMPLETED_WITH_ERRORS inserted=2 updated=1 unchanged=1 conflict=1")
	f.expect(f.retry(reviewed), "COMPLETED_WITH_ERRORS conflict=1", "4 conflict edited_since_upload code=c")
	require.Equal(t, "Tuesday", f.api.Items()["c"][0].Fields["name"])
}

func TestADependantWaitsForItsPrerequisitesID(t *testing.T) {
	t.Parallel()
	f := start(t, "", people)
	f.once(map[string]fate{"bad": refusal(400, "no"), "lost": {Omit: true}})
	first := f.run("code,name,boss\nc,,b\nb,,bad\nbad,,\nx,,lost\nlost,,\ny,,top\ntop,,\nz,,nobody\n")
	f.expect(first, "COMPLETED_WITH_ERRORS inserted=2 rejected=1 blocked=4 unknown=1",
		"2 blocked prerequisite_failed boss=b", "3 blocked prerequisite_failed boss=bad", "4 rejected endpoint_refused code=bad",
		"5 blocked prerequisite_unanswered boss=lost", "6 unknown no_answer code=lost", "9 blocked remote_id_missing boss=nobody")
	f.expectSent("bad", "lost", "top", "y")
	f.expect(f.run("code,name,boss\nq,,lost\n"), "COMPLETED_WITH_ERRORS blocked=1", "2 blocked prerequisite_unknown boss=lost")

	f.settle(first, batchapi.Settlement{Row: 6, Landed: true, RemoteID: f.id("lost")})
	f.expect(f.retry(first, imports.Correction{Row: 9, Column: "boss", To: "top"}), "COMPLETED inserted=5")
	f.expectSent("b", "bad", "c", "x", "z")
	items := f.api.Items()
	for code, boss := range map[string]string{"c": "b", "b": "bad", "y": "top", "z": "top", "x": "lost"} {
		require.EqualValues(t, items[boss][0].ID, items[code][0].Fields["boss"], code)
	}
}

func TestAnUpdateCarriesItsVersion(t *testing.T) {
	t.Parallel()
	f := start(t, "", "key: [code]\nmodes: [upsert]\nconflict: report\nversion_column: etag\n"+
		"columns: {code: {type: text}, name: {type: text}, etag: {type: text}}\n")
	f.run("code,name\na,1\nb,1\nc,1\nd,1\ne,1\nf,1\n")
	imp := f.run("code,name,etag\na,2,1\nb,2,\"\"\"1\"\"\"\nc,2,7\nd,2,*\ne,2,\nf,2,\"1\"\", \"\"2\"\n")
	f.expect(imp, "COMPLETED_WITH_ERRORS updated=2 invalid=2 conflict=2",
		"4 conflict version_outdated code=c", "5 conflict version_outdated code=d", "6 invalid version_unusable etag=", `7 invalid version_unusable etag=1", "2`)
	require.Equal(t, map[string]any{"code": "a", "name": "2"}, f.api.Items()["a"][0].Fields)
}

func TestThrottlingWaitsOutsideTheSlotAndWithinItsBudget(t *testing.T) {
	t.Parallel()
	f := start(t, "throttling: {tries: 2, within: 10m}", people)
	f.api.Script(func(r request) fate { return map[string]fate{"b": throttle("0"), "c": throttle("3600")}[r.Code] })
	f.expect(f.run("code,name\na,\nb,\nc,\n"), "COMPLETED_WITH_ERRORS inserted=1 rejected=2",
		"3 rejected endpoint_throttled code=b", "4 rejected endpoint_throttled code=c")
	f.expectSent("a", "b", "b", "b", "c")

	f.once(map[string]fate{"e": throttle("300")})
	imp := f.RunTo(t, f.Queue(t, "code,name\nd,\ne,\n", imports.Request{}), imports.Merging)
	for range 2 {
		slice, err := f.Engine.Merge(t.Context(), imp.ID, 0, nil)
		require.NoError(t, err)
		require.Greater(t, slice.Wait, time.Minute)
	}
	require.Empty(t, f.Rows(t, "TABLE sluice.slots"))
	_, err := f.Control.Cancel(t.Context(), f.Caller, imp.ID)
	require.NoError(t, err)
	f.expect(imp, "CANCELLED not_attempted=1 inserted=1")
	f.expectSent("d", "e")
}

func TestTheRateCountsItems(t *testing.T) {
	t.Parallel()
	f := start(t, "rate: 100, batch_size: 10", people)
	began := time.Now()
	f.expect(f.run(numbered(50)), "COMPLETED inserted=50")
	require.Greater(t, time.Since(began), 400*time.Millisecond)
	require.Equal(t, []string{"(10)"}, f.Rows(t, "SELECT max(cardinality(row_numbers)) FROM sluice.rounds"))
}

// stall makes calls wait, once the API has carried them out, until release is called.
func (f *fixture) stall() (arrived <-chan struct{}, release func()) {
	first, released := make(chan struct{}), make(chan struct{})
	announce := sync.OnceFunc(func() { close(first) })
	f.intercept(func(w http.ResponseWriter, r *http.Request) {
		f.api.ServeHTTP(w, r) // A short answer stays in the buffer until the handler returns.
		announce()
		<-released
	})
	release = sync.OnceFunc(func() { close(released) })
	f.t.Cleanup(release)
	return first, release
}

func (f *fixture) mergeAside(ctx context.Context, imp *imports.Import) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := f.Engine.Merge(ctx, imp.ID, 0, nil)
		ended <- err
	}()
	return ended
}

func TestACancelLeavesATrueReceiptAndThenHearsTheAnswers(t *testing.T) {
	t.Parallel()
	f := start(t, "batch_size: 2, concurrency: 1, timeout: 5m", people)
	arrived, release := f.stall()
	imp := f.RunTo(t, f.Queue(t, numbered(5), imports.Request{}), imports.Merging)
	ctx, interrupt := context.WithCancel(t.Context())
	ended := f.mergeAside(ctx, imp)
	<-arrived

	_, err := f.Control.Cancel(t.Context(), f.Caller, imp.ID)
	require.NoError(t, err)
	interrupt()
	f.expect(imp, "CANCELLED not_attempted=3 unknown=2", "2 unknown no_answer code=k00000", "3 unknown no_answer code=k00001")
	_, err = batchapi.Settle(t.Context(), f.Store, "olga", imp.ID, []batchapi.Settlement{{Row: 2}})
	require.ErrorIs(t, err, cause.AnswersOutstanding.With())

	release()
	<-ended
	require.Empty(t, f.Failures(t, f.expect(imp, "CANCELLED not_attempted=3 inserted=2")))
	f.expect(f.retry(imp), "COMPLETED inserted=3")
	f.expectEachOnce(5)
}

func TestATakeoverLeavesUnknownOnlyWhatWasInFlight(t *testing.T) {
	t.Parallel()
	f := start(t, "batch_size: 2, concurrency: 1, timeout: 5m", people)
	arrived, release := f.stall()
	imp := f.RunTo(t, f.Queue(t, numbered(5), imports.Request{}), imports.Merging)
	frozen := f.mergeAside(t.Context(), imp)
	<-arrived
	f.intercept(nil)
	f.expect(f.Run(t, imp), "COMPLETED_WITH_ERRORS inserted=3 unknown=2")

	release()
	require.NoError(t, <-frozen)
	f.expect(imp, "COMPLETED_WITH_ERRORS inserted=3 unknown=2")
	f.expectEachOnce(5)
	require.Equal(t, []string{"(5)"}, f.Rows(t, "SELECT count(*) FROM sluice.attempts WHERE outcome = 'landed'"))
}

func TestAnAPIThatIsDownBehindAGatewayParksTheImport(t *testing.T) {
	t.Parallel()
	f := start(t, "batch_size: 2, concurrency: 1", people)
	var calls atomic.Int32
	f.intercept(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	})
	imp := f.expect(f.run(numbered(100)), "PARKED endpoint_unwell not_attempted=88 unknown=12")
	require.EqualValues(t, 6, calls.Load())
	f.intercept(nil)
	f.expect(f.redrive(imp), "COMPLETED_WITH_ERRORS inserted=88 unknown=12")
}

func (f *fixture) redrive(imp *imports.Import) *imports.Import {
	imp, err := f.Control.Redrive(f.t.Context(), f.Caller, imp.ID)
	require.NoError(f.t, err)
	return f.Run(f.t, imp)
}

func TestAtomicSyncAndUndoAreRefused(t *testing.T) {
	t.Parallel()
	f := start(t, "", people)
	for why, asked := range map[cause.Code]imports.Request{cause.EndpointNotAtomic: {Atomic: true}, cause.EndpointCannotSync: {Mode: imports.Sync}} {
		_, err := f.Control.Create(t.Context(), f.Caller, control.NewImport{Type: "it", File: control.File{Name: "a.csv", Size: 1}, Request: asked})
		require.ErrorIs(t, err, why.With())
	}
	_, err := f.Control.Undo(t.Context(), f.Caller, control.NewUndo{Parent: f.run(numbered(1)).ID})
	require.ErrorIs(t, err, cause.EndpointCannotUndo.With())
}
