package store

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/imports"
)

// Load sums up the imports that have not ended.
type Load struct {
	Imports map[imports.Status]int64
	// OldestWait is the longest that an import has waited to be parsed or for its lease.
	OldestWait time.Duration
	// Files and ParseBytes are yet to be parsed.
	Files, ParseBytes int64
	// MergeRows are staged and yet to be merged, and Lanes are those of the imports that hold a lease.
	MergeRows, Lanes int64
	UploadBytes      int64
}

// Load reads only open imports, however many have ended.
func (s *Store) Load(ctx context.Context) (l Load, err error) {
	err = s.pool.QueryRow(ctx, `
		WITH open AS (
			SELECT status, holds_lease, changed_at, file_size, upload_status, place IS NOT NULL AND staged IS NULL AS unparsed,
				json_array_length(staged->'lanes') AS lanes, CASE WHEN place IS NOT NULL THEN coalesce(
					(SELECT sum(stop - cursor) FROM sluice.lanes WHERE import_id = id AND pass = $1), (staged->>'changes')::bigint) END AS unmerged
			FROM sluice.imports WHERE ended_at IS NULL)
		SELECT (SELECT json_object_agg(status, count) FROM (SELECT status, count(*) FROM open GROUP BY 1) counted),
			coalesce(max(now() - changed_at) FILTER (WHERE status = 'QUEUED' OR status = 'VALIDATING' AND NOT holds_lease), '0'),
			count(*) FILTER (WHERE unparsed), coalesce(sum(file_size) FILTER (WHERE unparsed), 0),
			coalesce(sum(unmerged), 0), coalesce(sum(lanes) FILTER (WHERE holds_lease), 0),
			coalesce(sum(file_size) FILTER (WHERE upload_status IN ('UPLOADING', 'COMPLETING')), 0)
		FROM open`, imports.ApplyPass,
	).Scan(&l.Imports, &l.OldestWait, &l.Files, &l.ParseBytes, &l.MergeRows, &l.Lanes, &l.UploadBytes)
	return l, err
}
