package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sluice/sluice/internal/pgvalue"
)

// ErrStagingGone means that an import's staged changes are not there to be read.
var ErrStagingGone = errors.New("the staged changes are gone")

// PutChunk stores the changes of a generation that begin at a position. COPY streams them, where
// an INSERT would copy them twice in memory.
func (s *Store) PutChunk(ctx context.Context, id uuid.UUID, generation int32, position int64, data []byte) error {
	const columns = 4
	head := pgvalue.AppendField(append([]byte(pgvalue.CopyHeader), 0, columns), id[:])
	head = pgvalue.AppendField(head, binary.BigEndian.AppendUint32(nil, uint32(generation)))
	head = pgvalue.AppendField(head, binary.BigEndian.AppendUint64(nil, uint64(position)))
	row := io.MultiReader(bytes.NewReader(binary.BigEndian.AppendUint32(head, uint32(len(data)))), bytes.NewReader(data))
	return s.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		_, err := conn.Conn().PgConn().CopyFrom(ctx, row, "COPY sluice.chunks FROM STDIN (FORMAT binary)")
		return err
	})
}

// ReadChunk passes on the chunk that holds a position. Its bytes are valid during the call.
func ReadChunk(ctx context.Context, q Querier, id uuid.UUID, generation int32, position int64, read func(first int64, data []byte) error) error {
	rows, _ := q.Query(ctx, `SELECT position, data FROM sluice.chunks
		WHERE import_id = $1 AND generation = $2 AND position <= $3 ORDER BY position DESC LIMIT 1`, id, generation, position)
	var first int64
	var data pgtype.DriverBytes
	tag, err := pgx.ForEachRow(rows, []any{&first, &data}, func() error { return read(first, data) })
	if err == nil && tag.RowsAffected() == 0 {
		return ErrStagingGone
	}
	return err
}

// DropStaging deletes the staged changes of an import that has ended.
func (s *Store) DropStaging(ctx context.Context, id uuid.UUID) error {
	_, err := s.pool.Exec(ctx, `
		WITH ended AS (SELECT id FROM sluice.imports WHERE id = $1 AND ended_at IS NOT NULL),
			lanes AS (DELETE FROM sluice.lanes WHERE import_id = (TABLE ended))
		DELETE FROM sluice.chunks WHERE import_id = (TABLE ended)`, id)
	return err
}

// DropEarlierChunks deletes what the generations before this one staged.
func (s *Store) DropEarlierChunks(ctx context.Context, id uuid.UUID, generation int32) error {
	_, err := s.pool.Exec(ctx, "DELETE FROM sluice.chunks WHERE import_id = $1 AND generation < $2", id, generation)
	return err
}
