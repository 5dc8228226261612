package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// Event is one line of the audit trail. It holds no cell values.
type Event struct {
	Tenant   string
	ImportID *uuid.UUID
	Actor    string
	Action   string
	Detail   string
}

// System is the actor of what Sluice does by itself.
const System = "sluice"

// Audit adds to the trail, in the transaction of the deed if it has one.
func Audit(ctx context.Context, q Querier, e Event) error {
	_, err := q.Exec(ctx, "INSERT INTO sluice.audit (tenant, import_id, actor, action, detail) VALUES ($1, $2, $3, $4, $5)",
		e.Tenant, e.ImportID, e.Actor, e.Action, e.Detail)
	return err
}

// TrailFilter picks a page of the events of a tenant and of the imports in sight. Empty fields pick all.
type TrailFilter struct {
	Sight
	ImportID      *uuid.UUID
	Actor, Action string
	// Before is the ID of the last entry of the page before.
	Before *int64
	Limit  int
}

// TrailEntry is an event as it was recorded.
type TrailEntry struct {
	ID int64
	At time.Time
	Event
}

// Trail returns events, newest first.
func (s *Store) Trail(ctx context.Context, f TrailFilter) ([]TrailEntry, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, at, tenant, import_id, actor, action, detail FROM sluice.audit
		WHERE tenant = $1 AND ($5::uuid IS NULL OR import_id = $5) AND $6 IN ('', actor) AND $7 IN ('', action)
		AND ($8::bigint IS NULL OR id < $8)
		AND (import_id IS NULL OR EXISTS (SELECT FROM sluice.imports WHERE imports.id = import_id AND `+inSight+` OFFSET 0))
		ORDER BY id DESC LIMIT $9`, f.args(f.ImportID, f.Actor, f.Action, f.Before, f.Limit)...)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[TrailEntry])
}
