package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// CheckDeployment refuses a database that was migrated under another name.
func (s *Store) CheckDeployment(ctx context.Context, name string) error {
	var recorded string
	err := s.pool.QueryRow(ctx, "SELECT name FROM sluice.deployment").Scan(&recorded)
	if neverMigrated := hasCode(err, undefinedTable) || errors.Is(err, pgx.ErrNoRows); err != nil && !neverMigrated {
		return fmt.Errorf("read the deployment's name: %w", err)
	}
	if recorded != "" && recorded != name {
		return fmt.Errorf("this database belongs to the deployment %q, not %q; use another database", recorded, name)
	}
	return nil
}
