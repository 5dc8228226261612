package store

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/imports"
)

// Sight says which imports exist for someone.
type Sight struct {
	Tenant string
	// User is empty for those who see everyone's imports.
	User string
	// Types is nil for those who see every type.
	Types []string
	// Params hides the imports that have another value for one of them, such as another shop's.
	Params map[string]string
}

// Sees reports whether an import is in sight.
func (s Sight) Sees(imp *imports.Import) bool {
	for name, mine := range s.Params {
		if theirs, has := imp.Request.Params[name]; has && theirs != mine {
			return false
		}
	}
	return imp.Tenant == s.Tenant && (s.User == "" || imp.User == s.User) && (s.Types == nil || slices.Contains(s.Types, imp.Type))
}

// inSight is Sees in SQL, for the first four arguments of a query.
const inSight = `imports.tenant = $1 AND ($2 = '' OR user_id = $2) AND ($3::text[] IS NULL OR type = ANY($3))
	AND NOT EXISTS (SELECT FROM json_each_text($4::json) mine WHERE request->'params'->>mine.key <> mine.value)`

// args leads a query's arguments. Each page is planned for its own filters, which a prepared statement would not be.
func (s Sight) args(more ...any) []any {
	return append([]any{pgx.QueryExecModeCacheDescribe, s.Tenant, s.User, s.Types, s.Params}, more...)
}

// Filter picks a page of the imports in sight. Empty fields pick all.
type Filter struct {
	Sight
	Type     string
	Statuses []imports.Status
	Parent   *uuid.UUID
	// After is the last import of the page before.
	After *uuid.UUID
	Limit int
}

// List returns imports, newest first.
func (s *Store) List(ctx context.Context, f Filter) ([]*imports.Import, error) {
	return Select(ctx, s.pool, "WHERE "+inSight+` AND $5 IN ('', type)
		AND (coalesce(cardinality($6::text[]), 0) = 0 OR status = ANY($6))
		AND ($7::uuid IS NULL OR parent_id = $7)
		AND (created_at, id) < (
			coalesce((SELECT created_at FROM sluice.imports WHERE id = $8 AND tenant = $1), 'infinity'), $8)
		ORDER BY created_at DESC, id DESC LIMIT $9`, f.args(f.Type, f.Statuses, f.Parent, f.After, f.Limit)...)
}
