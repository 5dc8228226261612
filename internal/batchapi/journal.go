package batchapi

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/store"
)

// sender is an import's own record of its rounds.
type sender struct {
	importID uuid.UUID
	rounds   int32
	awaiting bool
	progress progress
}

// progress is what one round leaves for the next, which may run on another worker.
type progress struct {
	// Unfinished is set while the ledger holds the batch at the cursor.
	Unfinished bool `json:"unfinished,omitempty"`
	// Tries holds, by row, what has gone wrong within that batch.
	Tries map[int64]tries `json:"tries,omitempty"`

	NotBefore time.Time `json:"not_before,omitzero"`
	// Pace is the most rows that the next round sends.
	Pace int `json:"pace,omitempty"`
	// Strikes counts the rounds in a row that cost rows and brought no clear answer, since the
	// import began merging at Resumed.
	Strikes int       `json:"strikes,omitempty"`
	Resumed time.Time `json:"resumed,omitzero"`
	// TokenRenewed is set when the last round was denied, and the access token dropped for it.
	TokenRenewed bool `json:"token_renewed,omitempty"`
}

type tries struct {
	Unclear        int       `json:"unclear,omitempty"`
	Throttled      int       `json:"throttled,omitempty"`
	ThrottledSince time.Time `json:"throttled_since,omitzero"`
	FailedLookUps  int       `json:"failed_look_ups,omitempty"`
	// Held is set once a look-up has left the row unknown.
	Held bool `json:"held,omitempty"`
}

func (p *progress) waitUntil(moment time.Time) {
	if moment.After(p.NotBefore) {
		p.NotBefore = moment
	}
}

func (p *progress) note(row int64, t tries) {
	if p.Tries == nil {
		p.Tries = map[int64]tries{}
	}
	p.Tries[row] = t
}

func lockSender(ctx context.Context, tx pgx.Tx, id uuid.UUID, target string) (*sender, error) {
	s := &sender{importID: id}
	err := tx.QueryRow(ctx, `INSERT INTO sluice.senders VALUES ($1, $2, 0, false, '{}')
		ON CONFLICT (import_id) DO UPDATE SET target = excluded.target RETURNING rounds, awaiting, progress`,
		id, target).Scan(&s.rounds, &s.awaiting, &s.progress)
	return s, err
}

func (s *sender) save(writes *pgx.Batch) {
	writes.Queue("UPDATE sluice.senders SET rounds = $2, awaiting = $3, progress = $4 WHERE import_id = $1",
		s.importID, s.rounds, s.awaiting, s.progress)
}

// round is the attempts that go out together.
type round struct {
	importID         uuid.UUID
	number           int32
	position         int64
	callSize         int
	sentAt, deadline time.Time
	rows             []int64
	keys, digests    hashes
	updates          []bool
}

func (r *round) save(writes *pgx.Batch) {
	writes.Queue("INSERT INTO sluice.rounds VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
		r.importID, r.number, r.position, r.callSize, r.sentAt, r.deadline, r.rows, r.keys, r.digests, r.updates)
}

func (r *round) attempt(i, status int) Attempt {
	return Attempt{Import: r.importID, Row: r.rows[i], SentAt: r.sentAt, Status: status}
}

func (r *round) saveAnswers(writes *pgx.Batch, answers []answer) {
	statuses, verdicts, remoteIDs := make([]int16, len(answers)), make([]int16, len(answers)), make([]string, len(answers))
	for i, a := range answers {
		statuses[i], verdicts[i], remoteIDs[i] = int16(a.status), int16(a.verdict), a.remoteID
	}
	writes.Queue(`INSERT INTO sluice.answers (import_id, round, statuses, verdicts, remote_ids)
		SELECT import_id, round, $4, $5, $6 FROM sluice.rounds WHERE (import_id, round, sent_at) = ($1, $2, $3) ON CONFLICT DO NOTHING`,
		r.importID, r.number, r.sentAt, statuses, verdicts, remoteIDs)
}

// awaited reports whether the round is still open, and keeps anyone else from closing it. The time
// tells it from another worker's round of that number, in case this one was never committed.
func (r *round) awaited(ctx context.Context, tx pgx.Tx) (open bool, err error) {
	err = tx.QueryRow(ctx, `SELECT awaiting AND rounds = $2 AND EXISTS (SELECT FROM sluice.rounds WHERE (import_id, round, sent_at) = ($1, $2, $3))
		FROM sluice.senders WHERE import_id = $1 FOR UPDATE`, r.importID, r.number, r.sentAt).Scan(&open)
	return open, err
}

// abandonRounds gives up on the answers to a target's open rounds, whose items are then in doubt.
// A stopped import's worker may still be listening, so for a round of any import but own it does
// nothing before the deadline, and says how long that is.
func abandonRounds(ctx context.Context, tx pgx.Tx, target string, own uuid.UUID) (wait time.Duration, err error) {
	for {
		var r round
		err := tx.QueryRow(ctx, `
			SELECT s.import_id, sent_at, deadline, deadline - clock_timestamp(), row_numbers, keys, digests, updates
			FROM sluice.senders s JOIN sluice.rounds r ON (r.import_id, r.round) = (s.import_id, s.rounds)
			WHERE target = $1 AND awaiting LIMIT 1 FOR UPDATE OF s`, target,
		).Scan(&r.importID, &r.sentAt, &r.deadline, &wait, &r.rows, &r.keys, &r.digests, &r.updates)
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			return 0, nil
		case err != nil:
			return 0, fmt.Errorf("find open rounds: %w", err)
		case wait > 0 && r.importID != own:
			return wait, nil
		}
		if err := r.abandon(ctx, tx); err != nil {
			return 0, fmt.Errorf("abandon a round: %w", err)
		}
	}
}

func (r *round) abandon(ctx context.Context, tx pgx.Tx) error {
	sent := items{}
	for _, key := range r.keys {
		sent.add(key)
	}
	if err := sent.load(ctx, tx); err != nil {
		return err
	}
	for i, key := range r.keys {
		sent[key].sentUnanswered(r.digests[i], r.updates[i], r.attempt(i, 0), r.deadline)
		sent[key].at = r.sentAt
	}
	if _, err := tx.Exec(ctx, "UPDATE sluice.senders SET awaiting = false WHERE import_id = $1", r.importID); err != nil {
		return err
	}
	return sent.save(ctx, tx)
}

// takeRate books the time that some items take at the endpoint's rate, or says how long others have it booked.
func takeRate(ctx context.Context, q store.Querier, endpoint hash, items, rate int) (wait time.Duration, err error) {
	tag, err := q.Exec(ctx, `INSERT INTO sluice.endpoint_rates AS booked VALUES ($1, clock_timestamp() + $2)
		ON CONFLICT (endpoint) DO UPDATE SET free_at = excluded.free_at WHERE booked.free_at <= clock_timestamp()`,
		endpoint, time.Duration(items)*time.Second/time.Duration(rate))
	if err != nil || tag.RowsAffected() > 0 {
		return 0, err
	}
	err = q.QueryRow(ctx, "SELECT free_at - clock_timestamp() FROM sluice.endpoint_rates WHERE endpoint = $1", endpoint).Scan(&wait)
	return max(wait, time.Millisecond), err
}
