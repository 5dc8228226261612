package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/imports"
)

// Edit changes an import whose row is locked. An error undoes the whole transaction.
type Edit func(pgx.Tx, *imports.Import) error

func (edit Edit) run(tx pgx.Tx, imp *imports.Import) error {
	if edit == nil {
		return nil
	}
	return edit(tx, imp)
}

// Transition is the one way to change an import's state: to "to", if it is one of "from". If not,
// it returns the import as it is, with ErrWrongState. Edit sees the old state.
func (s *Store) Transition(ctx context.Context, id uuid.UUID, from []imports.Status, to imports.Status, edit Edit) (*imports.Import, error) {
	return s.change(ctx, id, func(tx pgx.Tx, imp *imports.Import) error {
		was := imp.Status
		if !slices.Contains(from, was) {
			return ErrWrongState
		}
		if was != to {
			imp.Deadline, imp.Questions = nil, nil
			if was.Waits() {
				imp.Cause = nil
			}
		}
		if was == imports.Validating || was == imports.Merging {
			if err := closeLanes(ctx, tx, id); err != nil {
				return err
			}
		}
		if err := edit.run(tx, imp); err != nil {
			return err
		}
		imp.Status = to
		if to == imports.Merging {
			imp.Results = imports.ApplyPass
			return openLanes(ctx, tx, imp, imports.ApplyPass)
		}
		if to.Runs() {
			return nil
		}
		imp.HoldsLease = false
		return Recount(ctx, tx, imp)
	})
}

// Update saves what edit changes, apart from the state. If edit returns ErrWrongState, so does
// Update, with the import as it is.
func (s *Store) Update(ctx context.Context, id uuid.UUID, edit Edit) (*imports.Import, error) {
	return s.change(ctx, id, func(tx pgx.Tx, imp *imports.Import) error {
		status := imp.Status
		err := edit(tx, imp)
		imp.Status = status
		return err
	})
}

func (s *Store) change(ctx context.Context, id uuid.UUID, edit Edit) (imp *imports.Import, err error) {
	var was *imports.Import
	err = s.InTx(ctx, func(tx pgx.Tx) error {
		imp, err = lockImport(ctx, tx, id)
		if err != nil {
			return err
		}
		was = imp
		edited := *imp
		if err := edit(tx, &edited); err != nil {
			return err
		}
		if imp, err = save(ctx, tx, &edited); err != nil || imp.Status == was.Status || !imp.Status.Stopped() {
			return err
		}
		return announce(ctx, tx, imp)
	})
	switch {
	case errors.Is(err, ErrWrongState):
		return imp, err
	case err != nil:
		return nil, fmt.Errorf("change import %s: %w", id, err)
	}
	if s.Moved != nil && imp.Status != was.Status {
		s.Moved(ctx, was, imp)
	}
	return imp, nil
}

// save also keeps what follows from the state: the place in line, the times and the idempotency key.
func save(ctx context.Context, tx pgx.Tx, i *imports.Import) (*imports.Import, error) {
	undoable := i.Kind != imports.KindUndo && i.Results == imports.ApplyPass && i.Counts.Written() > 0
	return queryImport(ctx, tx, `
		UPDATE sluice.imports SET revision = revision + 1, status = $2, answers = $3, upload_status = $4,
			multipart_id = $5, sha256 = $6, cause = $7, questions = $8, approved_by = $9, generation = $10,
			rows_read = $11, reading = $12, staged = $13, plan = $14, results = $15, counts = $16, merge_horizon = $17,
			guarded = $18, holds_lease = $19, uploaded_at = $20, deadline = $21,
			(place, arrival) = (SELECT next, coalesce(arrival, next)
				FROM (SELECT CASE WHEN $22 THEN coalesce(place, nextval('sluice.places')) END AS next OFFSET 0) line),
			queued_at = CASE WHEN $22 THEN coalesce(queued_at, clock_timestamp()) END,
			changed_at = CASE WHEN (status, upload_status) = ($2, $4) THEN changed_at ELSE clock_timestamp() END,
			ended_at = CASE WHEN $23 THEN coalesce(ended_at, clock_timestamp()) END,
			undo_until = CASE WHEN $23 AND $24 AND ended_at IS NULL
				THEN clock_timestamp() + nullif((spec->'type'->'undo'->>'within')::bigint, 0) / 1e9 * interval '1 second'
				ELSE undo_until END,
			idempotency_key = CASE WHEN NOT ($23 AND key_ends_with_import) THEN idempotency_key END
		WHERE id = $1 RETURNING `+importColumns,
		i.ID, i.Status, i.Answers, i.Upload.Status, i.Upload.MultipartID, i.Upload.SHA256, i.Cause, i.Questions,
		i.ApprovedBy, i.Generation, i.RowsRead, i.Reading, i.Staged, i.Plan, i.Results, i.Counts[:], i.MergeHorizon,
		i.Guarded, i.HoldsLease, i.UploadedAt, i.Deadline, i.Status.Runs(), i.Status.Ended(), undoable)
}
