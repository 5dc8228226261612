package store

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/spec"
)

const importColumns = `id, kind, parent_id, tenant, user_id, type, target, status, revision, request, answers,
	corrections, upload_status, file_name, file_size, part_size, object_key, multipart_id, sha256, cause, questions,
	approved_by, generation, rows_read, reading, staged, plan, results, counts, horizon, merge_horizon, guarded,
	holds_lease, trace, created_at, uploaded_at, queued_at, changed_at, ended_at, deadline, undo_until`

const importByID = "SELECT " + importColumns + " FROM sluice.imports WHERE id = $1"

func scanImport(row pgx.CollectableRow) (*imports.Import, error) {
	var i imports.Import
	var counts []int64
	u := &i.Upload
	err := row.Scan(&i.ID, &i.Kind, &i.ParentID, &i.Tenant, &i.User, &i.Type, &i.Target, &i.Status, &i.Revision,
		&i.Request, &i.Answers, &i.Corrections, &u.Status, &u.FileName, &u.Size, &u.PartSize, &u.ObjectKey,
		&u.MultipartID, &u.SHA256, &i.Cause, &i.Questions, &i.ApprovedBy, &i.Generation, &i.RowsRead, &i.Reading,
		&i.Staged, &i.Plan, &i.Results, &counts, &i.Horizon, &i.MergeHorizon, &i.Guarded, &i.HoldsLease,
		&i.Trace, &i.CreatedAt, &i.UploadedAt, &i.QueuedAt, &i.ChangedAt, &i.EndedAt, &i.Deadline, &i.UndoUntil)
	copy(i.Counts[:], counts)
	return &i, err
}

// Select returns the imports that the rest of a query, from WHERE on, picks.
func Select(ctx context.Context, q Querier, rest string, args ...any) ([]*imports.Import, error) {
	rows, _ := q.Query(ctx, "SELECT "+importColumns+" FROM sluice.imports "+rest, args...)
	return pgx.CollectRows(rows, scanImport)
}

func queryImport(ctx context.Context, q Querier, sql string, args ...any) (*imports.Import, error) {
	rows, _ := q.Query(ctx, sql, args...)
	imp, err := pgx.CollectOneRow(rows, scanImport)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrNotFound
	}
	return imp, err
}

// Get returns an import, whoever's it is.
func (s *Store) Get(ctx context.Context, id uuid.UUID) (*imports.Import, error) {
	return queryImport(ctx, s.pool, importByID, id)
}

func lockImport(ctx context.Context, tx pgx.Tx, id uuid.UUID) (*imports.Import, error) {
	return queryImport(ctx, tx, importByID+" FOR NO KEY UPDATE", id)
}

// GetMany returns those of the imports that exist, in no order.
func (s *Store) GetMany(ctx context.Context, ids []uuid.UUID) ([]*imports.Import, error) {
	return Select(ctx, s.pool, "WHERE id = ANY($1)", ids)
}

// Spec returns the spec that was frozen with an import.
func (s *Store) Spec(ctx context.Context, id uuid.UUID) (*spec.Spec, error) {
	var frozen spec.Spec
	err := s.pool.QueryRow(ctx, "SELECT spec FROM sluice.imports WHERE id = $1", id).Scan(&frozen)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrNotFound
	}
	return &frozen, err
}

// NoteRowsRead shows how far a generation's parse has come. It returns ErrFenced when the parse
// is no longer wanted.
func (s *Store) NoteRowsRead(ctx context.Context, id uuid.UUID, generation int32, rows int64) error {
	tag, err := s.pool.Exec(ctx, `UPDATE sluice.imports SET rows_read = $3, revision = revision + 1
		WHERE id = $1 AND generation = $2 AND status = 'PARSING'`, id, generation, rows)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrFenced
	}
	return err
}

// AddWork adds to the time that workers have spent on an import.
func (s *Store) AddWork(ctx context.Context, id uuid.UUID, spent time.Duration) error {
	_, err := s.pool.Exec(ctx, "UPDATE sluice.imports SET work_time = work_time + $2 WHERE id = $1", id, spent)
	return err
}

// AppendedBefore returns an import that appended the same file and was not undone, or nil.
func (s *Store) AppendedBefore(ctx context.Context, imp *imports.Import) (*imports.Import, error) {
	found, err := Select(ctx, s.pool, `earlier WHERE target = $1 AND sha256 = $2 AND sha256 <> '' AND id <> $3
		AND request->>'mode' = 'append' AND results = $4 AND counts[$5] > 0
		AND coalesce(reading->>'sheet', '') = $6
		AND NOT EXISTS (SELECT FROM sluice.imports undo WHERE undo.parent_id = earlier.id AND undo.kind = 'undo'
			AND undo.results = $4 AND undo.status = 'COMPLETED')
		ORDER BY created_at DESC LIMIT 1`,
		imp.Target, imp.Upload.SHA256, imp.ID, imports.ApplyPass, int(imports.Inserted)+1, imp.Reading.Sheet)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// UndosSince returns the undos that wrote to an import's target after it did, oldest first.
func (s *Store) UndosSince(ctx context.Context, imp *imports.Import) ([]*imports.Import, error) {
	return Select(ctx, s.pool, `WHERE target = $1 AND kind = 'undo' AND results = $2
		AND arrival > (SELECT arrival FROM sluice.imports WHERE id = $3) ORDER BY ended_at`,
		imp.Target, imports.ApplyPass, imp.ID)
}

// Family returns an import that is no retry, with all the retries and undos that descend from it,
// oldest first. It takes any of them, and locks the first so that no other can be added meanwhile.
func Family(ctx context.Context, q Querier, id uuid.UUID) ([]*imports.Import, error) {
	var root uuid.UUID
	err := q.QueryRow(ctx, `
		WITH RECURSIVE up AS (
			SELECT id, parent_id FROM sluice.imports WHERE id = $1
			UNION ALL SELECT i.id, i.parent_id FROM sluice.imports i JOIN up ON i.id = up.parent_id)
		SELECT id FROM sluice.imports WHERE id = (SELECT id FROM up WHERE parent_id IS NULL) FOR NO KEY UPDATE`, id).Scan(&root)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	return Select(ctx, q, `WHERE id IN (
		WITH RECURSIVE down AS (SELECT $1::uuid AS id UNION ALL SELECT i.id FROM sluice.imports i JOIN down ON i.parent_id = down.id)
		TABLE down) ORDER BY created_at`, root)
}
