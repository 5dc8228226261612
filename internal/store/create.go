package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/spec"
)

// Idempotency makes a repeated request return the import that it made the first time.
type Idempotency struct {
	// Key may be empty: then every request makes an import.
	Key            string
	EndsWithImport bool
	RequestHash    []byte
}

// Creation is a new import. With no Horizon, it gets the present one.
type Creation struct {
	Import      *imports.Import
	Spec        *spec.Spec
	Idempotency Idempotency
	// Admit runs in the creating transaction, with the new row in place, and may refuse it.
	Admit Edit
}

// Create stores an import, or returns the one that the same request made before.
func (s *Store) Create(ctx context.Context, c Creation) (imp *imports.Import, err error) {
	i, u, key := c.Import, c.Import.Upload, c.Idempotency
	err = s.InTx(ctx, func(tx pgx.Tx) error {
		for { // The key's holder can end, and so free it, between the two statements.
			imp, err = queryImport(ctx, tx, `
				INSERT INTO sluice.imports (id, kind, parent_id, tenant, user_id, type, target, status, idempotency_key,
					key_ends_with_import, request_hash, spec, request, answers, corrections, upload_status, file_name,
					file_size, part_size, object_key, guarded, deadline, horizon, arrival, place, queued_at, trace)
				SELECT $1, $2, $3, $4, $5, $6, $7, $8, nullif($9, ''), $10, coalesce($11, ''::bytea), $12, $13, $14, $15,
					$16, $17, $18, $19, $20, $21, $22, coalesce(nullif($23, ''), pg_current_snapshot()::text), place, place,
					CASE WHEN $24 THEN clock_timestamp() END, $25
				FROM (SELECT CASE WHEN $24 THEN nextval('sluice.places') END AS place) line
				ON CONFLICT (tenant, user_id, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
				RETURNING `+importColumns,
				i.ID, i.Kind, i.ParentID, i.Tenant, i.User, i.Type, i.Target, i.Status, key.Key, key.EndsWithImport,
				key.RequestHash, c.Spec, i.Request, i.Answers, i.Corrections, u.Status, u.FileName, u.Size, u.PartSize,
				u.ObjectKey, i.Guarded, i.Deadline, i.Horizon, i.Status.Runs(), i.Trace)
			if err == nil {
				return c.Admit.run(tx, imp)
			}
			if errors.Is(err, ErrNotFound) {
				imp, err = ByKey(ctx, tx, i.Tenant, i.User, key)
			}
			if !errors.Is(err, ErrNotFound) {
				return err
			}
		}
	})
	if err != nil {
		return nil, fmt.Errorf("create the import: %w", err)
	}
	return imp, nil
}

// ByKey returns the import that a request made before, or ErrNotFound.
func ByKey(ctx context.Context, q Querier, tenant, user string, key Idempotency) (*imports.Import, error) {
	var id uuid.UUID
	var hash []byte
	err := q.QueryRow(ctx, `SELECT id, request_hash FROM sluice.imports
		WHERE tenant = $1 AND user_id = $2 AND idempotency_key = $3`, tenant, user, key.Key).Scan(&id, &hash)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, ErrNotFound
	case err != nil:
		return nil, err
	case !bytes.Equal(hash, key.RequestHash):
		return nil, cause.KeyReused.With("import", id.String())
	}
	return queryImport(ctx, q, importByID, id)
}
