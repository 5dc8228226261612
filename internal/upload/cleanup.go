package upload

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/blob"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/store"
)

// Abort leaves nothing in the bucket of an import that ended before its upload did. For any other
// import it does nothing.
func (s *Service) Abort(ctx context.Context, id uuid.UUID) error {
	imp, err := s.store.Get(ctx, id)
	if err != nil || !abandoned(imp) {
		return err
	}
	if err := s.Discard(ctx, imp); err != nil {
		return err
	}
	unfinished := func(imp *imports.Import) bool { return imp.Upload.Unfinished() }
	_, err = s.editIf(ctx, id, unfinished, func(_ pgx.Tx, imp *imports.Import) error {
		imp.Upload.Status = imports.Aborted
		return nil
	})
	return err
}

func abandoned(imp *imports.Import) bool {
	return imp.Status.Ended() && imp.Upload.Status != imports.Uploaded
}

// Discard deletes an import's file, whole or in parts, and its manifest.
func (s *Service) Discard(ctx context.Context, imp *imports.Import) error {
	key := imp.Upload.ObjectKey
	if key == "" {
		return nil
	}
	for entry, err := range s.bucket.Multiparts(ctx, key) {
		if err == nil {
			err = s.bucket.Abort(ctx, blob.Multipart{Key: entry.Key, ID: entry.MultipartID})
		}
		if err != nil {
			return err
		}
	}
	if err := errors.Join(s.bucket.Delete(ctx, key), s.bucket.Delete(ctx, imp.Upload.MarkKey())); err != nil {
		return err
	}
	_, err := s.store.Pool().Exec(ctx, `DELETE FROM sluice.parts WHERE import_id = $1`, imp.ID)
	return err
}

// FinishStalled looks at uploads that nothing has touched for the idle time, and moves those with
// all their parts to COMPLETING. It returns them, and those that were COMPLETING already.
func (s *Service) FinishStalled(ctx context.Context, idle time.Duration, limit int) ([]uuid.UUID, error) {
	// Only an upload whose parts are all signed can be whole. The random order gives each its turn.
	rows, _ := s.store.Pool().Query(ctx, `
		SELECT id FROM sluice.imports i,
			LATERAL (SELECT count(*) AS signed, max(p.changed_at) AS changed_at FROM sluice.parts p WHERE import_id = i.id) parts
		WHERE ended_at IS NULL AND status = 'WAITING_FOR_UPLOAD' AND signed * part_size >= file_size
			AND greatest(i.changed_at, parts.changed_at) <= now() - $1::interval
		ORDER BY upload_status = 'COMPLETING' DESC, random() LIMIT $2`, idle, limit) // CollectRows reports the error.
	ids, err := pgx.CollectRows(rows, pgx.RowTo[uuid.UUID])
	if err != nil {
		return nil, fmt.Errorf("find stalled uploads: %w", err)
	}
	var completing []uuid.UUID
	var failures error
	for _, id := range ids {
		imp, err := s.store.Get(ctx, id)
		if err == nil {
			imp, _, err = s.RequestComplete(ctx, imp)
		}
		if err == nil && stands(imp, imports.Completing) {
			completing = append(completing, id)
		}
		failures = errors.Join(failures, err)
	}
	return completing, failures
}

// Orphan is an object or a multipart upload that no import needs.
type Orphan struct {
	blob.Entry
	// ImportID may name an import that no longer exists.
	ImportID uuid.UUID
}

// Orphans finds the orphans of at least that age in this database's folder.
func (s *Service) Orphans(ctx context.Context, age time.Duration) iter.Seq2[Orphan, error] {
	return func(yield func(Orphan, error) bool) {
		for _, listing := range []iter.Seq2[blob.Entry, error]{s.bucket.Multiparts(ctx, s.folder), s.bucket.Objects(ctx, s.folder)} {
			for entry, err := range listing {
				if err != nil {
					yield(Orphan{}, err)
					return
				}
				id, err := uuid.Parse(strings.TrimPrefix(entry.Key, s.folder))
				if err != nil || time.Since(entry.Created) < age {
					continue
				}
				imp, err := s.store.Get(ctx, id)
				if err != nil && !errors.Is(err, store.ErrNotFound) {
					yield(Orphan{}, err)
					return
				}
				if (err != nil || !needs(imp, entry)) && !yield(Orphan{Entry: entry, ImportID: id}, nil) {
					return
				}
			}
		}
	}
}

func needs(imp *imports.Import, entry blob.Entry) bool {
	switch {
	case abandoned(imp):
		return false
	case entry.MultipartID == "":
		return true
	default:
		// An upload that is not recorded yet is about to be, or will be adopted.
		return imp.Upload.MultipartID == "" || imp.Upload.MultipartID == entry.MultipartID
	}
}

// Remove deletes an orphan.
func (s *Service) Remove(ctx context.Context, orphan Orphan) error {
	if orphan.MultipartID == "" {
		return s.bucket.Delete(ctx, orphan.Key)
	}
	return s.bucket.Abort(ctx, blob.Multipart{Key: orphan.Key, ID: orphan.MultipartID})
}
