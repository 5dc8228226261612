package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// slotLock is "slslots" in ASCII.
const slotLock = 0x736c736c6f7473

// TakeSlot asks for one of the deployment's merge slots, for a time. Lanes that are refused keep
// their turn as long as they go on asking.
func (s *Store) TakeSlot(ctx context.Context, id uuid.UUID, lane, slots int, hold time.Duration) (granted bool, err error) {
	// One pipeline is one transaction that needs nothing more from us, so it cannot freeze with the lock held.
	var ask pgx.Batch
	ask.Queue("SELECT pg_advisory_xact_lock($1)", slotLock)
	ask.Queue("DELETE FROM sluice.slots WHERE expires_at < clock_timestamp()")
	ask.Queue(`INSERT INTO sluice.slots VALUES ($1, $2, false, clock_timestamp(), clock_timestamp() + interval '3 seconds')
		ON CONFLICT (import_id, lane) DO UPDATE SET expires_at = excluded.expires_at`, id, lane)
	ask.Queue(`UPDATE sluice.slots me SET granted = true, expires_at = clock_timestamp() + $4
		WHERE import_id = $1 AND lane = $2
		AND (granted OR $3 > (SELECT count(*) FROM sluice.slots WHERE granted OR asked_at < me.asked_at))`,
		id, lane, slots, hold).Exec(func(tag pgconn.CommandTag) error {
		granted = tag.RowsAffected() == 1
		return nil
	})
	err = s.pool.SendBatch(ctx, &ask).Close()
	return granted, err
}

// FreeSlot gives a lane's slot back.
func (s *Store) FreeSlot(ctx context.Context, id uuid.UUID, lane int) error {
	_, err := s.pool.Exec(ctx, "DELETE FROM sluice.slots WHERE import_id = $1 AND lane = $2", id, lane)
	return err
}

// PauseMerging stops all merging at the next batch, or lets it go on.
func (s *Store) PauseMerging(ctx context.Context, paused bool) error {
	_, err := s.pool.Exec(ctx, "UPDATE sluice.deployment SET merging_paused = $1", paused)
	return err
}

// Brakes are the reasons, outside any one import, to hold merging back.
type Brakes struct {
	Paused bool
	// ReplicaLag is that of the slowest standby. PostgreSQL shows it only to pg_read_all_stats.
	ReplicaLag time.Duration
}

// Brakes reads the brakes.
func (s *Store) Brakes(ctx context.Context) (b Brakes, err error) {
	err = s.pool.QueryRow(ctx, `SELECT merging_paused,
		coalesce((SELECT max(replay_lag) FROM pg_stat_replication WHERE state = 'streaming' AND replay_lsn < sent_lsn), '0')
		FROM sluice.deployment`).Scan(&b.Paused, &b.ReplicaLag)
	return b, err
}

// Standstill says how long ago a merging import's lanes last moved, and whether one is asking for a slot.
func (s *Store) Standstill(ctx context.Context, id uuid.UUID) (still time.Duration, wantsSlot bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce((SELECT now() - max(moved_at) FROM sluice.lanes WHERE import_id = $1 AND open), '0'),
		coalesce((SELECT NOT bool_or(granted) FROM sluice.slots WHERE import_id = $1 AND expires_at > now()), false)`, id).Scan(&still, &wantsSlot)
	return still, wantsSlot, err
}
