package retention

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/imports"
)

// erase deletes the parts of an import that are marked and not yet erased, and returns them.
func (k *Keeper) erase(ctx context.Context, imp *imports.Import) (Parts, error) {
	var parts Parts
	err := k.Store.Pool().QueryRow(ctx, "SELECT removed & ~erased FROM sluice.imports WHERE id = $1", imp.ID).Scan(&parts)
	if err != nil {
		return 0, fmt.Errorf("read what to erase: %w", err)
	}
	var failures []error
	if parts&Results != 0 {
		failures = append(failures,
			k.Store.DropStaging(ctx, imp.ID), // It goes when the import ends, but a purge can come first.
			k.inSteps(ctx, "DELETE FROM sluice.failures", "sluice.failures WHERE import_id = $1 LIMIT 20000", imp.ID),
			k.inSteps(ctx, "DELETE FROM sluice.answers", "sluice.answers WHERE import_id = $1 LIMIT 200", imp.ID),
			// A round that is still awaited is the only record that its items may have landed.
			k.inSteps(ctx, "DELETE FROM sluice.rounds", `sluice.rounds WHERE import_id = $1
				AND round NOT IN (SELECT rounds FROM sluice.senders WHERE import_id = $1 AND awaiting) LIMIT 200`, imp.ID),
			k.inSteps(ctx, "DELETE FROM sluice.batches", "sluice.batches WHERE import_id = $1 LIMIT 200", imp.ID))
	}
	if parts&Images != 0 {
		failures = append(failures, k.inSteps(ctx,
			"UPDATE sluice.batches SET images = NULL", "sluice.batches WHERE import_id = $1 AND images IS NOT NULL LIMIT 200", imp.ID))
	}
	if parts&File != 0 {
		failures = append(failures, k.Files.Discard(ctx, imp))
	}
	if err := errors.Join(failures...); err != nil {
		return 0, fmt.Errorf("erase import %s: %w", imp.ID, err)
	}
	return parts, nil
}

// inSteps repeats a change on some rows at a time, so that no transaction is long.
func (k *Keeper) inSteps(ctx context.Context, change, someRows string, id uuid.UUID) error {
	for {
		tag, err := k.Store.Pool().Exec(ctx, change+" WHERE ctid = ANY(ARRAY(SELECT ctid FROM "+someRows+"))", id)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
	}
}
