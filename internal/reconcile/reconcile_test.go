package reconcile_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/sluice/sluice/devstack/s3test"
	"github.com/sluice/sluice/internal/blob"
	"github.com/sluice/sluice/internal/control"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/pgtest"
	"github.com/sluice/sluice/internal/reconcile"
	"github.com/sluice/sluice/internal/storetest"
	"github.com/sluice/sluice/internal/upload"
)

// workflows records what the reconciler asks for. The tests in e2e/recovery use Temporal.
type workflows struct {
	running map[uuid.UUID]bool
	woken   []uuid.UUID
	calls   int
	outage  error
}

func (w *workflows) Running(_ context.Context, id uuid.UUID) (bool, error) {
	w.calls++
	return w.running[id], w.outage
}

func (w *workflows) Wake(_ context.Context, imp *imports.Import) error {
	w.woken = append(w.woken, imp.ID)
	return nil
}

func setUp(t *testing.T) (*reconcile.Reconciler, *workflows, *pgtest.DB) {
	t.Parallel()
	s, db := storetest.New(t)
	w := &workflows{running: map[uuid.UUID]bool{}}
	return &reconcile.Reconciler{Store: s, Control: &control.Service{Store: s}, Workflows: w, Pace: rate.NewLimiter(rate.Inf, 1)}, w, db
}

func add(t *testing.T, r *reconcile.Reconciler, status imports.Status) *imports.Import {
	return storetest.Move(t, r.Store, storetest.Add(t, r.Store, imports.Import{Status: imports.Queued}), status, nil)
}

func audited(t *testing.T, db *pgtest.DB, action string) []uuid.UUID {
	return pgtest.Column[uuid.UUID](t, db, "SELECT import_id FROM sluice.audit WHERE action = $1", action)
}

func requireRepairs(t *testing.T, want int, chore func(context.Context) (int, error)) {
	t.Helper()
	count, err := chore(t.Context())
	require.NoError(t, err)
	require.Equal(t, want, count)
}

func TestOnlyAMissingWorkflowCountsAsARepair(t *testing.T) {
	r, w, db := setUp(t)
	lost, queued, waiting := add(t, r, imports.NeedsInput), add(t, r, imports.Queued), add(t, r, imports.AwaitingApproval)
	add(t, r, imports.Cancelled)
	w.running[queued.ID], w.running[waiting.ID] = true, true

	r.Grace = time.Hour
	requireRepairs(t, 0, r.ReviveImports)
	r.Grace = 0
	requireRepairs(t, 1, r.ReviveImports)
	require.Equal(t, []uuid.UUID{queued.ID, lost.ID}, w.woken, "running imports come first")
	require.Equal(t, []uuid.UUID{lost.ID}, audited(t, db, "workflow_restarted"))
}

func TestAnUploadThatAskedToBeCompletedIsWoken(t *testing.T) {
	r, w, db := setUp(t)
	sending, completing := storetest.Add(t, r.Store, imports.Import{}), storetest.Add(t, r.Store, imports.Import{})
	db.Exec(t, "UPDATE sluice.imports SET upload_status = CASE id WHEN $1 THEN 'COMPLETING' ELSE 'UPLOADING' END", completing.ID)
	w.running[sending.ID], w.running[completing.ID] = true, true
	requireRepairs(t, 0, r.ReviveImports)
	require.Equal(t, []uuid.UUID{completing.ID}, w.woken)
}

func TestAPassKeepsItsPaceAndDoesNotWaitOutAnOutage(t *testing.T) {
	r, w, _ := setUp(t)
	for range 8 {
		add(t, r, imports.Queued)
	}
	w.outage = errors.New("down")
	_, err := r.ReviveImports(t.Context())
	require.ErrorIs(t, err, w.outage)
	require.Equal(t, 5, w.calls)

	w.outage, r.Pace = nil, rate.NewLimiter(rate.Every(time.Hour), 2)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	count, err := r.ReviveImports(ctx)
	require.Error(t, err)
	require.Equal(t, 2, count)
}

func TestWaitsExpireAndEndedImportsLoseTheirStaging(t *testing.T) {
	r, w, db := setUp(t)
	late, early := add(t, r, imports.AwaitingApproval), add(t, r, imports.AwaitingApproval)
	db.Exec(t, "UPDATE sluice.imports SET deadline = now() + CASE id WHEN $1 THEN -1 ELSE 1 END * interval '1 hour'", late.ID)
	db.Exec(t, "INSERT INTO sluice.chunks SELECT id, 1, 0, '' FROM sluice.imports")

	requireRepairs(t, 1, r.ExpireImports)
	require.Equal(t, []uuid.UUID{late.ID}, w.woken)
	requireRepairs(t, 1, r.RemoveStaging)
	require.Equal(t, []uuid.UUID{late.ID}, audited(t, db, "staging_removed"))
	require.Equal(t, early.ID, pgtest.Value[uuid.UUID](t, db, "SELECT import_id FROM sluice.chunks"))
}

func TestAnObjectWithNoImportIsRemoved(t *testing.T) {
	r, _, db := setUp(t)
	settings := s3test.New(t)
	bucket, err := blob.New(t.Context(), settings)
	require.NoError(t, err)
	r.Uploads, err = upload.New(t.Context(), r.Store, bucket, upload.Options{})
	require.NoError(t, err)
	lost := &imports.Import{ID: uuid.New(), Upload: imports.Upload{Size: 1}}
	require.NoError(t, r.Uploads.Prepare(lost))
	_, err = bucket.Client().PutObject(t.Context(), &s3.PutObjectInput{Bucket: &settings.Bucket, Key: &lost.Upload.ObjectKey, Body: strings.NewReader("x")})
	require.NoError(t, err)

	r.Grace = time.Minute
	requireRepairs(t, 0, r.RemoveOrphans)
	r.Grace = 0
	requireRepairs(t, 1, r.RemoveOrphans)
	_, err = bucket.Size(t.Context(), lost.Upload.ObjectKey)
	require.ErrorIs(t, err, blob.ErrNotFound)
	require.Equal(t, []uuid.UUID{lost.ID}, audited(t, db, "orphan_removed"))
}
