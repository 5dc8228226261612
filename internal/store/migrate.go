package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/sluice/sluice/migrations"
)

// migrationLock is "sluice" in ASCII.
const migrationLock = 0x736c75696365

// Migrate brings schema sluice up to date, and names the deployment if it has no name yet. A
// schema from a later release is left as it is. It needs two connections.
func Migrate(ctx context.Context, pool *pgxpool.Pool, deployment string) error {
	// A transaction holds the lock, because PgBouncer would not keep a session's.
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", migrationLock); err != nil {
			return fmt.Errorf("lock for migration: %w", err)
		}
		if err := createSchema(ctx, pool); err != nil {
			return fmt.Errorf("create schema sluice: %w", err)
		}
		db := stdlib.OpenDBFromPool(pool)
		defer func() { _ = db.Close() }()
		provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files,
			goose.WithTableName("sluice.migrations"), goose.WithDisableGlobalRegistry(true))
		if err != nil {
			return fmt.Errorf("read migrations: %w", err)
		}
		if _, err := provider.Up(ctx); err != nil {
			return fmt.Errorf("migrate: %w", err)
		}
		_, err = tx.Exec(ctx, "INSERT INTO sluice.deployment (name) VALUES ($1) ON CONFLICT DO NOTHING", deployment)
		return err
	})
}

// createSchema looks first: IF NOT EXISTS needs the right to create schemas even when there is one.
func createSchema(ctx context.Context, q Querier) error {
	var exists bool
	if err := q.QueryRow(ctx, "SELECT to_regnamespace('sluice') IS NOT NULL").Scan(&exists); err != nil || exists {
		return err
	}
	_, err := q.Exec(ctx, "CREATE SCHEMA sluice")
	return err
}

// ErrNotMigrated means that schema sluice is missing, or older than this release.
var ErrNotMigrated = errors.New("schema sluice is missing or out of date; run sluice migrate")

// CheckSchema accepts the schema of this release or a later one.
func (s *Store) CheckSchema(ctx context.Context) error {
	files, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return err
	}
	needed, err := goose.NumericComponent(slices.Max(files))
	if err != nil {
		return err
	}
	var applied int64
	err = s.pool.QueryRow(ctx, "SELECT coalesce(max(version_id), 0) FROM sluice.migrations").Scan(&applied)
	if hasCode(err, undefinedTable) || (err == nil && applied < needed) {
		return ErrNotMigrated
	}
	return err
}
