package engine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/enginetest"
	"github.com/sluice/sluice/internal/imports"
)

func numbered(header string, count int, line func(i int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func afterEachBatch(rig *enginetest.Rig, fn func(engine.BatchReport)) {
	rig.Engine.Observe = func(ctx context.Context, _ imports.Pass) (context.Context, func(engine.BatchReport)) {
		return ctx, fn
	}
}

func TestOverlappingImportsAndALiveApplicationEndAsSomeSerialOrder(t *testing.T) {
	t.Parallel()
	const keys, files, writers = 1500, 8, 3
	rig := enginetest.New(t, `CREATE TABLE things (tenant text, k int, name text, ver int, sold int NOT NULL DEFAULT 0, UNIQUE (tenant, k));
		CREATE FUNCTION forward() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF NEW.ver < OLD.ver THEN INSERT INTO regressions VALUES (NEW.k); END IF; RETURN NULL; END $$;
		CREATE TABLE regressions (k int); CREATE TRIGGER forward AFTER UPDATE ON things FOR EACH ROW EXECUTE FUNCTION forward()`,
		"table: things\nkey: [k]\ntenant_column: tenant\nconflict: newer_wins\nversion_column: ver\ncolumns: {name: }")
	rig.Engine.Pacing.BatchTime = 20 * time.Millisecond
	version := func(file, key int) int { return (file*5 + key) % files }

	// Each sale touches two keys, the higher first: the opposite of an import's order. Writers share no keys.
	var sales atomic.Int64
	var finished atomic.Bool
	var application errgroup.Group
	for writer := range writers {
		application.Go(func() error {
			random := rand.New(rand.NewPCG(1, uint64(writer)))
			for !finished.Load() {
				low := random.IntN(keys/writers/2)*writers + writer
				err := pgx.BeginFunc(t.Context(), rig.DB.Pool, func(tx pgx.Tx) (err error) {
					for _, key := range []int{low + keys/2, low} {
						if err == nil {
							_, err = tx.Exec(t.Context(), `INSERT INTO things VALUES ('acme', $1, 'app', 0, 1)
								ON CONFLICT (tenant, k) DO UPDATE SET sold = things.sold + 1`, key)
						}
					}
					return err
				})
				if err != nil {
					return err
				}
				sales.Add(2)
			}
			return nil
		})
	}
	var running errgroup.Group
	receipts := make([]*imports.Import, files)
	for file := range files {
		imp := rig.Queue(t, numbered("k,name,ver", keys, func(key int) string {
			return fmt.Sprintf("%d,v%d,%[2]d", key, version(file, key))
		}), upsert)
		running.Go(func() (err error) {
			receipts[file], err = rig.Drive(t.Context(), imp, "")
			return err
		})
	}
	require.NoError(t, running.Wait())
	finished.Store(true)
	require.NoError(t, application.Wait())

	for _, imp := range receipts {
		require.Equal(t, imports.Completed, imp.Status, enginetest.Receipt(imp))
		require.EqualValues(t, keys, imp.Counts.Total())
	}
	require.Equal(t, []string{fmt.Sprintf("(%d,%d,%d,0)", keys, keys, sales.Load())}, rig.Rows(t,
		"SELECT count(*), count(*) FILTER (WHERE (name, ver) = ('v7', 7)), sum(sold), (SELECT count(*) FROM regressions) FROM things"))
}

const notes, notesType = "CREATE TABLE notes (id serial PRIMARY KEY, tenant text, n int)", "table: notes\ntenant_column: tenant\nmodes: [append]\ncolumns: {n: }"

func TestEveryStepRunTwiceAtOnceAppendsOnce(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, notes, notesType)
	limitBatches(rig, 100)
	imp := rig.Queue(t, numbered("n", 2000, func(i int) string { return fmt.Sprint(i) }), upsert)
	var attempts errgroup.Group
	for range 3 {
		attempts.Go(func() error {
			// Like Temporal, each tries again when a rival has ended its connection.
			_, err := rig.Drive(t.Context(), imp, "")
			for tries := 0; err != nil && tries < 10; tries++ {
				_, err = rig.Drive(t.Context(), imp, "")
			}
			return err
		})
	}
	require.NoError(t, attempts.Wait())
	expect(t, "COMPLETED inserted=2000", rig.Run(t, imp))
	require.Equal(t, []string{"(2000,2000)"}, rig.Rows(t, "SELECT count(*), count(DISTINCT n) FROM notes"))
}

func TestCancellingSaysWhatWasAppliedAndCanBeUndone(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, notes, notesType)
	limitBatches(rig, 100)
	imp := rig.Queue(t, numbered("n", 1000, func(i int) string { return fmt.Sprint(i) }), upsert)
	var once sync.Once
	afterEachBatch(rig, func(engine.BatchReport) {
		once.Do(func() { _, _ = rig.Control.Cancel(t.Context(), rig.Caller, imp.ID) })
	})
	cancelled := expect(t, "CANCELLED not_attempted=900 inserted=100", rig.Run(t, imp))
	require.Len(t, rig.Rows(t, "TABLE notes"), 100)
	expect(t, "COMPLETED deleted=100", rig.Undo(t, cancelled))
}

func TestAHeldRowIsWaitedForAndThenParks(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType)
	rig.Engine.Pacing.SliceTime, rig.Engine.Pacing.LockPatience = 100*time.Millisecond, time.Second
	holder, err := rig.DB.Pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = holder.Rollback(t.Context()) }()
	_, err = holder.Exec(t.Context(), "UPDATE stock SET qty = 0 WHERE code = 'c'")
	require.NoError(t, err)

	imp := expect(t, "PARKED rows_locked not_attempted=2 updated=2", rig.Import(t, "code,price\na,10\nb,20\nc,30\nd,40\n", upsert))
	require.NoError(t, holder.Commit(t.Context()))
	imp, err = rig.Control.Redrive(t.Context(), rig.Caller, imp.ID)
	require.NoError(t, err)
	expect(t, "COMPLETED updated=4", rig.Run(t, imp))
	require.Equal(t, []string{"(30,0)"}, rig.Rows(t, "SELECT price, qty FROM stock WHERE code = 'c'"))
}

func TestMergingWaitsWhilePausedOrWithoutASlot(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType)
	rig.Engine.Pacing.Slots = 1
	imp := rig.RunTo(t, rig.Queue(t, "code,price\na,10\n", upsert), imports.Merging)
	waits := func() {
		t.Helper()
		slice, err := rig.Engine.Merge(t.Context(), imp.ID, 0, nil)
		require.NoError(t, err)
		require.False(t, slice.Done)
		require.Positive(t, slice.Wait)
		require.Equal(t, "(a,1)", rig.Rows(t, stockPrices)[0])
	}
	require.NoError(t, rig.Store.PauseMerging(t.Context(), true))
	waits()
	require.NoError(t, rig.Store.PauseMerging(t.Context(), false))

	take := func() bool {
		granted, err := rig.Store.TakeSlot(t.Context(), imp.ID, 9, 1, time.Hour)
		require.NoError(t, err)
		return granted
	}
	require.True(t, take())
	waits()
	require.NoError(t, rig.Store.FreeSlot(t.Context(), imp.ID, 9))
	require.False(t, take(), "the lane that waited goes first")
	expect(t, "COMPLETED updated=1", rig.Run(t, imp))
}

func TestReadersNeverSeeHalfOfAnAtomicImport(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType)
	limitBatches(rig, 50)
	var seen []string
	afterEachBatch(rig, func(engine.BatchReport) { seen = append(seen, rig.Rows(t, "SELECT count(*) FROM stock")...) })
	file := numbered("code,price", 200, func(i int) string { return fmt.Sprint(i, ",1") })
	imp := rig.Approve(t, rig.Import(t, file, imports.Request{Mode: imports.Sync, Atomic: true}))
	expect(t, "COMPLETED inserted=200 deleted=4", imp)
	require.Greater(t, len(seen), 8)
	require.Equal(t, strings.Repeat("(4)", len(seen)), strings.Join(seen, ""))
	expect(t, "COMPLETED inserted=4 deleted=200", rig.Undo(t, imp))
}

func TestLostStagingIsNotMistakenForSuccess(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType)
	imp := rig.RunTo(t, rig.Queue(t, "code,price\na,10\n", upsert), imports.Merging)
	rig.Exec(t, "DELETE FROM sluice.chunks")
	expect(t, "FAILED staging_lost not_attempted=1", rig.Run(t, imp))

	imp = rig.RunTo(t, rig.Queue(t, "code,price\na,10\n", upsert), imports.Merging)
	rig.Exec(t, "UPDATE sluice.lanes SET cursor = stop")
	expect(t, "FAILED unaccounted not_attempted=1", rig.Run(t, imp))
}

func TestLanesAndSpillsLoseNothing(t *testing.T) {
	t.Parallel()
	const rows = 60_000
	rig := enginetest.New(t, "CREATE TABLE pages (tenant text, k text, body text, UNIQUE (tenant, k))",
		"table: pages\nkey: [k]\ntenant_column: tenant\nconflict: file_wins\ncolumns: {body: }")
	file := func(every int) string {
		return numbered("k,body", rows/every, func(i int) string { return fmt.Sprintf("k%d,b%0200d", i*every*7919%rows, every) })
	}
	imp := expect(t, "COMPLETED inserted=60000", rig.Import(t, file(1), upsert))
	require.Len(t, imp.Staged.Lanes, 2)
	expect(t, "COMPLETED unchanged=60000", rig.Import(t, file(1), upsert))
	expect(t, "COMPLETED updated=600", rig.Import(t, file(100), upsert))
	require.Equal(t, []string{"(60000,600)"}, rig.Rows(t, "SELECT count(DISTINCT k), count(*) FILTER (WHERE body LIKE '%100') FROM pages"))
}

func TestALaneAtItsEndRelievesASlowerOne(t *testing.T) {
	t.Parallel()
	const rows = 70_000
	rig := enginetest.New(t, "CREATE TABLE things (tenant text, k int, UNIQUE (tenant, k))", "table: things\nkey: [k]\ntenant_column: tenant\nmodes: [insert]")
	rig.Engine.Pacing.Lanes, rig.Engine.Pacing.SliceTime = 2, time.Minute
	imp := rig.RunTo(t, rig.Queue(t, numbered("k", rows, func(i int) string { return fmt.Sprint(i) }), imports.Request{}), imports.Merging)

	// Lane 0 stands after its first batch, with its end of before in hand, while lane 1 runs.
	var standing atomic.Bool
	afterEachBatch(rig, func(engine.BatchReport) {
		if standing.CompareAndSwap(false, true) {
			slice, err := rig.Engine.Merge(t.Context(), imp.ID, 1, nil)
			require.NoError(t, err)
			require.True(t, slice.Done)
			left, err := rig.Engine.Store.Unmerged(t.Context(), imp.ID)
			require.NoError(t, err)
			require.Less(t, left, int64(rows/4))
		}
	})
	slice, err := rig.Engine.Merge(t.Context(), imp.ID, 0, nil)
	require.NoError(t, err)
	require.True(t, slice.Done)
	require.Equal(t, "COMPLETED inserted=70000", enginetest.Receipt(rig.Run(t, imp)))
	require.Equal(t, []string{"(70000)"}, rig.Rows(t, "SELECT count(*) FROM things"))
}
