package store

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/imports"
)

// Amend brings an ended import up to date with batches that tx has recorded anew: its receipt, and
// whether it completed with errors.
func Amend(ctx context.Context, tx pgx.Tx, id uuid.UUID) error {
	imp, err := lockImport(ctx, tx, id)
	if err == nil {
		err = Recount(ctx, tx, imp)
	}
	if err != nil {
		return err
	}
	if imp.Status == imports.CompletedWithErrors && imp.Counts.Unsuccessful() == 0 {
		imp.Status = imports.Completed
	}
	_, err = save(ctx, tx, imp)
	return err
}
