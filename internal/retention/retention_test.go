package retention_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/pgtest"
	"github.com/sluice/sluice/internal/retention"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/storetest"
)

const (
	day = 24 * time.Hour
	all = retention.File | retention.Results | retention.Images
)

// archive is a keeper whose files are a list.
type archive struct {
	retention.Keeper
	t         *testing.T
	db        *pgtest.DB
	discarded []uuid.UUID
	outage    error
}

func newArchive(t *testing.T) *archive {
	a := &archive{t: t}
	a.Store, a.db = storetest.New(t)
	a.Files, a.Policy = a, retention.Policy{Files: day, Reports: 3 * day}
	return a
}

func (a *archive) Discard(_ context.Context, imp *imports.Import) error {
	if a.outage == nil {
		a.discarded = append(a.discarded, imp.ID)
	}
	return a.outage
}

// ended adds an import that has all its parts, and can be undone for that long.
func (a *archive) ended(imp imports.Import, undoable time.Duration) *imports.Import {
	made, ctx := storetest.Add(a.t, a.Store, imp), a.t.Context()
	require.NoError(a.t, a.Store.PutChunk(ctx, made.ID, 0, 0, []byte("staged")))
	require.NoError(a.t, a.Store.InTx(ctx, func(tx pgx.Tx) error {
		batch := &store.Batch{Size: 1, Columns: []int64{}, Results: []byte("results"), Images: []byte("images")}
		return store.PutBatch(ctx, tx, made.ID, imports.ApplyPass, batch, []store.Failure{{Cause: cause.Purged.With()}})
	}))
	made = storetest.Move(a.t, a.Store, made, imports.Cancelled, nil)
	a.db.Exec(a.t, "UPDATE sluice.imports SET undo_until = ended_at + nullif($2::interval, '0') WHERE id = $1", made.ID, undoable)
	return made
}

// after lets time pass, and sweeps.
func (a *archive) after(passed time.Duration) {
	a.db.Exec(a.t, `UPDATE sluice.imports SET created_at = created_at - $1::interval, ended_at = ended_at - $1::interval,
		undo_until = undo_until - $1::interval`, passed+time.Minute)
	_, err := a.Sweep(a.t.Context(), 100)
	require.ErrorIs(a.t, err, a.outage)
}

// kept looks at the data itself, not at the marks.
func (a *archive) kept(imp *imports.Import) (parts retention.Parts) {
	for part, rows := range map[retention.Parts]string{
		retention.Results: "batches WHERE import_id = $1 UNION SELECT FROM sluice.failures WHERE import_id = $1 UNION SELECT FROM sluice.chunks WHERE import_id = $1",
		retention.Images:  "batches WHERE import_id = $1 AND images IS NOT NULL",
	} {
		if pgtest.Value[bool](a.t, a.db, "SELECT EXISTS (SELECT FROM sluice."+rows+")", imp.ID) {
			parts |= part
		}
	}
	if !slices.Contains(a.discarded, imp.ID) {
		parts |= retention.File
	}
	return parts
}

func (a *archive) follow(parent *imports.Import, kind imports.Kind, then func()) (*imports.Import, error) {
	creation := storetest.Creation(imports.Import{Kind: kind, ParentID: &parent.ID, Status: imports.Queued})
	creation.Admit = func(tx pgx.Tx, imp *imports.Import) error {
		defer then()
		return retention.Admit(a.t.Context(), tx, imp)
	}
	return a.Store.Create(a.t.Context(), creation)
}

func TestEachPartGoesInItsOwnTime(t *testing.T) {
	a := newArchive(t)
	imp, open := a.ended(imports.Import{}, time.Hour), storetest.Add(t, a.Store, imports.Import{})
	a.after(0)
	require.Equal(t, all, a.kept(imp))
	a.after(time.Hour)
	require.Equal(t, all&^retention.Images, a.kept(imp))
	a.after(day)
	require.Equal(t, retention.Results, a.kept(imp))
	require.NoError(t, retention.Needs(t.Context(), a.Store, imp, retention.Results))
	require.ErrorIs(t, retention.Needs(t.Context(), a.Store, imp, retention.File|retention.Results), cause.FileNotKept.With())
	a.after(day)
	require.Equal(t, retention.Results, a.kept(imp))
	a.after(day)
	require.Zero(t, a.kept(imp))
	require.ErrorIs(t, retention.Needs(t.Context(), a.Store, imp, retention.Results), cause.RowsNotKept.With())

	require.Equal(t, []string{"before-images", "file", "results"},
		pgtest.Column[string](t, a.db, "SELECT detail FROM sluice.audit WHERE action = 'removed' ORDER BY id"))
	require.Equal(t, []uuid.UUID{imp.ID}, a.discarded, "once, and never that of %s", open.ID)
}

func TestWhatAnUndoReadsStaysWhileItCanBeAskedFor(t *testing.T) {
	a := newArchive(t)
	imp := a.ended(imports.Import{}, 10*day)
	a.after(9 * day)
	require.Equal(t, all&^retention.File, a.kept(imp))
	undo, err := a.follow(imp, imports.KindUndo, func() {})
	require.NoError(t, err)

	a.after(100 * day)
	require.Equal(t, all&^retention.File, a.kept(imp))
	storetest.Move(t, a.Store, undo, imports.Cancelled, nil)
	a.after(0)
	require.Zero(t, a.kept(imp))
	_, err = a.follow(imp, imports.KindUndo, func() {})
	require.ErrorIs(t, err, cause.RowsNotKept.With())
}

func TestRetryThatIsBeingCreatedKeepsItsAncestors(t *testing.T) {
	a := newArchive(t)
	first := a.ended(imports.Import{}, 0)
	a.db.Exec(t, "UPDATE sluice.imports SET ended_at = ended_at - interval '10 days'")
	second := a.ended(imports.Import{Kind: imports.KindRetry, ParentID: &first.ID}, 0)

	swept := make(chan error, 1)
	third, err := a.follow(second, imports.KindRetry, func() {
		go func() { _, err := a.Sweep(t.Context(), 100); swept <- err }()
		for len(swept) == 0 && !pgtest.Value[bool](t, a.db,
			"SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')") {
			time.Sleep(time.Millisecond)
		}
	})
	require.NoError(t, err)
	require.NoError(t, <-swept)
	require.Equal(t, all, a.kept(first))

	storetest.Move(t, a.Store, third, imports.Cancelled, nil)
	a.after(0)
	require.Zero(t, a.kept(first))
	_, err = a.follow(second, imports.KindRetry, func() {})
	require.ErrorIs(t, err, cause.RowsNotKept.With())
}

func TestSweepFinishesWhatAnOutageLeft(t *testing.T) {
	a := newArchive(t)
	imp := a.ended(imports.Import{}, 0)
	a.outage = errors.New("the bucket is down")
	a.after(10 * day)
	require.Equal(t, retention.File, a.kept(imp))
	a.outage = nil
	a.after(0)
	require.Zero(t, a.kept(imp))
}

func TestPurgeTakesTheFamilyOnceItHasEnded(t *testing.T) {
	a := newArchive(t)
	imp, bystander := a.ended(imports.Import{}, day), a.ended(imports.Import{}, day)
	retry := a.ended(imports.Import{Kind: imports.KindRetry, ParentID: &imp.ID}, day)
	undo, err := a.follow(retry, imports.KindUndo, func() {})
	require.NoError(t, err)
	_, err = a.Purge(t.Context(), "olga", imp.ID)
	require.ErrorIs(t, err, cause.PurgeTooEarly.With())
	require.Equal(t, all, a.kept(imp))

	storetest.Move(t, a.Store, undo, imports.Cancelled, nil)
	for range 2 {
		ids, err := a.Purge(t.Context(), "olga", imp.ID)
		require.NoError(t, err)
		require.Equal(t, []uuid.UUID{imp.ID, retry.ID, undo.ID}, ids)
	}
	require.Equal(t, []retention.Parts{0, 0, all}, []retention.Parts{a.kept(imp), a.kept(retry), a.kept(bystander)})
	require.Equal(t, 3, pgtest.Value[int](t, a.db, "SELECT count(*) FROM sluice.audit WHERE (actor, action) = ('olga', 'purged')"))
	_, err = a.follow(imp, imports.KindRetry, func() {})
	require.ErrorIs(t, err, cause.Purged.With())

	require.NoError(t, a.Store.PutChunk(t.Context(), imp.ID, 0, 1, []byte("from a worker that was late")))
	a.after(0)
	require.Zero(t, a.kept(imp))
}
