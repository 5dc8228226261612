// Package enginetest runs imports on a real PostgreSQL, with files in memory and no Temporal.
package enginetest

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/blob"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/control"
	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/pgtest"
	"github.com/sluice/sluice/internal/pipeline"
	"github.com/sluice/sluice/internal/spec"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/storetest"
)

// T is a test or a property's run.
type T interface {
	require.TestingT
	Context() context.Context
}

// Rig is an engine with a database of its own.
type Rig struct {
	DB      *pgtest.DB
	Store   *store.Store
	Engine  *engine.Engine
	Control *control.Service
	// Caller is who makes imports: ann of tenant acme, unless changed.
	Caller control.Caller

	types string
	files sync.Map
}

// New makes a rig, runs the SQL and, unless it is empty, defines the type "it".
func New(t testing.TB, sql, typeYAML string) *Rig {
	r := &Rig{Caller: control.Caller{Tenant: "acme", User: "ann"}, types: t.TempDir()}
	_, r.DB = storetest.New(t)
	var err error
	r.Store, err = store.Open(t.Context(), r.DB.URL, 16)
	require.NoError(t, err)
	t.Cleanup(r.Store.Close)
	r.Engine = pipeline.New(r.Store, r, config.Pacing{
		Lanes: 2, MaxLanes: 8, BatchTime: time.Second, SliceTime: time.Second, MaxReplicaLag: time.Hour, LockPatience: time.Hour,
	})
	r.Control = &control.Service{Store: r.Store, Prepare: func(imp *imports.Import) error {
		imp.Upload.Status, imp.Upload.ObjectKey = imports.Uploading, imp.ID.String()
		return nil
	}}
	r.Exec(t, sql)
	if typeYAML != "" {
		r.Define(t, typeYAML)
	}
	return r
}

// Define sets the type "it".
func (r *Rig) Define(t T, typeYAML string) {
	require.NoError(t, os.WriteFile(filepath.Join(r.types, "it.yaml"), []byte(typeYAML), 0o600))
	var err error
	r.Control.Types, err = spec.Load(t.Context(), r.Store.Pool(), r.types)
	require.NoError(t, err)
}

// Download implements source.Files.
func (r *Rig) Download(_ context.Context, key string, w io.Writer) error {
	content, stored := r.files.Load(key)
	if !stored {
		return blob.ErrNotFound
	}
	text, _ := content.(string)
	_, err := io.WriteString(w, text)
	return err
}

// Put implements batchapi.Bucket.
func (r *Rig) Put(_ context.Context, key string, content []byte) error {
	r.files.Store(key, string(content))
	return nil
}

// Exec runs SQL as the application would.
func (r *Rig) Exec(t T, sql string, args ...any) {
	_, err := r.DB.Pool.Exec(t.Context(), sql, args...)
	require.NoError(t, err)
}

// Rows returns each row of a query as PostgreSQL prints a record.
func (r *Rig) Rows(t T, query string) []string {
	rows, _ := r.DB.Pool.Query(t.Context(), "SELECT q::text FROM ("+query+") q")
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return texts
}

// Queue creates an import of type "it" whose file has arrived.
func (r *Rig) Queue(t T, file string, request imports.Request) *imports.Import {
	ask := control.NewImport{Type: "it", File: control.File{Name: "it.csv", Size: int64(len(file))}, Request: request}
	imp, err := r.Control.Create(t.Context(), r.Caller, ask)
	require.NoError(t, err)
	return r.Upload(t, imp, file)
}

// Upload gives a waiting import its file.
func (r *Rig) Upload(t T, imp *imports.Import, file string) *imports.Import {
	r.files.Store(imp.Upload.ObjectKey, file)
	imp, err := r.Store.Transition(t.Context(), imp.ID, []imports.Status{imports.WaitingForUpload}, imports.Queued,
		func(_ pgx.Tx, imp *imports.Import) error {
			imp.Upload.Status = imports.Uploaded
			return nil
		})
	require.NoError(t, err)
	return imp
}

// Import queues a file and runs it.
func (r *Rig) Import(t T, file string, request imports.Request) *imports.Import {
	return r.Run(t, r.Queue(t, file, request))
}

// Approve approves an import and runs it.
func (r *Rig) Approve(t T, imp *imports.Import) *imports.Import {
	imp, err := r.Control.Approve(t.Context(), r.Caller, imp.ID)
	require.NoError(t, err)
	return r.Run(t, imp)
}

// Undo undoes an import.
func (r *Rig) Undo(t T, imp *imports.Import) *imports.Import {
	undo, err := r.Control.Undo(t.Context(), r.Caller, control.NewUndo{Parent: imp.ID})
	require.NoError(t, err)
	return r.Run(t, undo)
}

// Run takes an import on until it ends or waits for a person.
func (r *Rig) Run(t T, imp *imports.Import) *imports.Import { return r.RunTo(t, imp, "") }

// RunTo is Run, but stops early at a state.
func (r *Rig) RunTo(t T, imp *imports.Import, stop imports.Status) *imports.Import {
	imp, err := r.Drive(t.Context(), imp, stop)
	require.NoError(t, err)
	return imp
}

// Drive is RunTo for a goroutine. It takes the steps that the workflow would.
func (r *Rig) Drive(ctx context.Context, imp *imports.Import, stop imports.Status) (*imports.Import, error) {
	for imp.Status.Runs() && imp.Status != stop {
		step := r.Engine.Parse
		switch imp.Status {
		case imports.Validating:
			step = r.Engine.Validate
		case imports.Merging:
			if err := r.merge(ctx, imp); err != nil {
				return nil, err
			}
			step = r.Engine.Finish
		}
		switch next, err := step(ctx, imp.ID); {
		case errors.Is(err, store.ErrNotItsTurn):
			time.Sleep(10 * time.Millisecond)
		case err != nil:
			return nil, err
		default:
			imp = next
		}
	}
	return imp, nil
}

func (r *Rig) merge(ctx context.Context, imp *imports.Import) error {
	lanes, ctx := errgroup.WithContext(ctx)
	for lane := range imp.Staged.Lanes {
		lanes.Go(func() error {
			for {
				slice, err := r.Engine.Merge(ctx, imp.ID, lane, nil)
				if err != nil || slice.Done {
					return err
				}
				time.Sleep(min(slice.Wait, 20*time.Millisecond))
			}
		})
	}
	return lanes.Wait()
}

// Failures lists an import's failures as "ROW OUTCOME CODE COLUMN=VALUE".
func (r *Rig) Failures(t T, imp *imports.Import) []string {
	failures, err := r.Store.Failures(t.Context(), imp, store.FailureFilter{Limit: 1000})
	require.NoError(t, err)
	var lines []string
	for _, f := range failures {
		lines = append(lines, strconv.FormatInt(f.Row, 10)+" "+f.Outcome.String()+" "+string(f.Cause.Code)+" "+f.Cause.Column+"="+f.Cause.Value)
	}
	return lines
}

// Receipt gives an import's state, its cause and the counts that are not zero, on one line.
func Receipt(imp *imports.Import) string {
	line := string(imp.Status)
	if imp.Cause != nil {
		line += " " + string(imp.Cause.Code)
	}
	for outcome, count := range imp.Counts {
		if count != 0 {
			line += " " + imports.Outcome(outcome).String() + "=" + strconv.FormatInt(count, 10)
		}
	}
	return line
}
