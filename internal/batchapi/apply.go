package batchapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/store"
)

// Apply implements engine.Destination. It takes one turn at the batch: it looks up what it must,
// sends one round, and returns an *engine.WaitError if more is left to do.
func (d *destination) Apply(ctx context.Context, b *engine.Batch, entry engine.Entry) error {
	if err := d.resume(ctx, entry); err != nil {
		return err
	}
	if wait := d.sender.progress.NotBefore.Sub(d.now()); wait > 0 {
		return &engine.WaitError{For: wait}
	}
	w, err := d.load(ctx, b, &d.sender.progress)
	if err != nil {
		return err
	}
	for _, r := range w.rows {
		w.classify(r)
	}
	due := w.due()
	if len(due) == 0 {
		return w.conclude(ctx, entry, nil, nil, nil)
	}
	if err := w.admit(ctx, due); err != nil {
		return err
	}
	if trouble := w.lookUp(ctx, due); trouble != nil {
		return w.conclude(ctx, entry, nil, nil, trouble)
	}
	for _, r := range w.rows {
		if _, looked := w.sightings[r.wanted.item]; looked && r.next == lookUp {
			w.classify(r)
		}
	}
	if due = slices.DeleteFunc(due, func(r *row) bool { return r.next != send }); len(due) == 0 {
		return w.conclude(ctx, entry, nil, nil, nil)
	}
	d.gatherAhead(ctx, b)
	return w.sendRound(ctx, entry, due)
}

// resume picks up what earlier slices, and imports that were stopped, have left.
func (d *destination) resume(ctx context.Context, entry engine.Entry) error {
	if d.sender != nil {
		return nil
	}
	url, err := address(d.endpoint.URL)
	if err != nil {
		return err
	}
	var own *sender
	var wait time.Duration
	err = d.hold(ctx, entry.Hold, func(tx pgx.Tx) (err error) {
		if wait, err = abandonRounds(ctx, tx, d.imp.Target, d.imp.ID); err == nil {
			own, err = lockSender(ctx, tx, d.imp.ID, d.imp.Target)
		}
		return err
	})
	if err != nil {
		return err
	} else if wait > 0 {
		return &engine.WaitError{For: min(wait, time.Second)}
	}
	if err := d.readMark(ctx); err != nil {
		return err
	}
	if p := &own.progress; !p.Resumed.Equal(d.imp.ChangedAt) {
		p.Resumed, p.Strikes = d.imp.ChangedAt, 0
	}
	d.sender, d.client = own, &client{endpoint: d.endpoint, address: url}
	return nil
}

// due picks the rows for this turn.
func (w *work) due() (rows []*row) {
	most := w.roundSize()
	for _, r := range w.rows {
		if len(rows) < most && (r.next == send || r.next == lookUp) {
			rows = append(rows, r)
		}
	}
	return rows
}

// admit returns an error unless calls for the rows may be made now.
func (w *work) admit(ctx context.Context, rows []*row) error {
	if w.progress.Strikes >= maxStrikes {
		return &engine.ParkError{Why: cause.EndpointUnwell.With()}
	}
	if err := w.authorize(ctx); err != nil || w.endpoint.Rate == 0 {
		return err
	}
	count := len(rows)
	for _, r := range rows {
		if r.next == lookUp {
			count++
		}
	}
	wait, err := takeRate(ctx, w.Store.Pool(), hashOf([]byte(w.client.address)), count, w.endpoint.Rate)
	if err == nil && wait > 0 {
		return &engine.WaitError{For: wait}
	}
	return err
}

func (w *work) sendRound(ctx context.Context, entry engine.Entry, rows []*row) error {
	deadline := time.Now().Add(w.endpoint.Timeout)
	sent := &round{
		importID: w.imp.ID, number: w.sender.rounds + 1, position: w.batch.Position, callSize: w.endpoint.BatchSize,
		sentAt: w.now().Truncate(time.Microsecond), deadline: deadline.Add(w.skew),
	}
	for _, r := range rows {
		sent.rows, sent.updates = append(sent.rows, r.Row), append(sent.updates, r.updates)
		sent.keys, sent.digests = append(sent.keys, r.item.key), append(sent.digests, r.digest)
		w.leaveUnknown(r)
	}
	// Once the intent may be committed, only the rest of the round can show that nothing was sent.
	steady, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline.Add(recordPatience))
	defer cancel()
	answers, began := make([]answer, len(rows)), time.Now()
	if err := w.recordIntent(steady, entry, sent); errors.Is(err, store.ErrFenced) {
		return err
	} else if err != nil {
		w.absorb(sent, rows, answers, 0)
		return errors.Join(err, w.recordLate(steady, sent, answers))
	}
	marking, stopMarking := context.WithDeadline(ctx, deadline.Add(-w.endpoint.Timeout/2))
	defer stopMarking()
	trouble := w.writeMark(marking, mark{w.imp.ID, sent.number, w.batch.Position + int64(len(w.batch.Changes)), w.mark.Gap})
	if trouble = cmp.Or(trouble, marking.Err()); trouble == nil {
		began = time.Now()
		answers, trouble = w.client.post(ctx, deadline, requests{sent.rows, func(dst []byte, i int) []byte {
			return w.encoder.appendRequest(dst, rows[i])
		}})
	}
	w.absorb(sent, rows, answers, time.Since(began))
	return w.conclude(steady, entry, sent, answers, trouble)
}

func (w *work) recordIntent(ctx context.Context, entry engine.Entry, sent *round) error {
	record := w.writer.Record
	if w.progress.Unfinished {
		record = w.writer.Replace
	}
	w.sender.rounds, w.sender.awaiting, w.progress.Unfinished, w.writer.InFlight = sent.number, true, true, true
	var writes pgx.Batch
	w.sender.save(&writes)
	sent.save(&writes)
	err := w.hold(ctx, entry.Hold, func(tx pgx.Tx) error {
		if err := w.write(ctx, tx, &writes); err != nil {
			return fmt.Errorf("record a round: %w", err)
		}
		return record(ctx, tx, w.batch.Position, w.batch.Results)
	})
	w.items.saved()
	return err
}

// recordPatience is how long answers are kept while the database is away. After that their rows are unknown.
const recordPatience = 20 * time.Second

// conclude records the turn, and passes the batch if it is finished. Trouble is what cut the turn short.
func (w *work) conclude(ctx context.Context, entry engine.Entry, sent *round, answers []answer, trouble error) error {
	trouble = w.forgive(trouble)
	claim, p := entry.Hold, w.progress
	if p.Unfinished = slices.ContainsFunc(w.rows, func(r *row) bool { return r.next != nothing }); !p.Unfinished {
		claim, p.Tries = entry.Claim, nil
	}
	var writes pgx.Batch
	if sent != nil {
		sent.saveAnswers(&writes, answers)
	}
	err := w.hold(ctx, claim, func(tx pgx.Tx) error { return w.record(ctx, tx, &writes) })
	switch {
	case err != nil && sent != nil:
		return errors.Join(err, w.recordLate(ctx, sent, answers))
	case err == nil && trouble == nil && p.Unfinished:
		return &engine.WaitError{For: p.NotBefore.Sub(w.now())}
	}
	return cmp.Or(err, trouble)
}

func (w *work) record(ctx context.Context, tx pgx.Tx, writes *pgx.Batch) error {
	w.sender.awaiting, w.writer.InFlight = false, false
	w.sender.save(writes)
	if err := w.write(ctx, tx, writes); err != nil {
		return fmt.Errorf("record what was delivered: %w", err)
	}
	return w.writer.Replace(ctx, tx, w.batch.Position, w.batch.Results)
}

// write sends the journal's statements, and saves the items.
func (w *work) write(ctx context.Context, tx pgx.Tx, journal *pgx.Batch) error {
	if err := tx.SendBatch(ctx, journal).Close(); err != nil {
		return err
	}
	return w.items.save(ctx, tx)
}

// recordLate keeps answers although the import was stopped, its lane taken or the database away:
// they cannot be had again. If the round has been abandoned, they only go on its record.
func (w *work) recordLate(ctx context.Context, sent *round, answers []answer) error {
	w.progress.Unfinished = true // The cursor stays, so whoever has the lane next passes the batch.
	_, err := backoff.Retry(ctx, func() (*imports.Import, error) {
		return w.Store.Update(ctx, w.imp.ID, func(tx pgx.Tx, imp *imports.Import) error {
			open, err := sent.awaited(ctx, tx)
			if err != nil {
				return err
			}
			var writes pgx.Batch
			if sent.saveAnswers(&writes, answers); !open {
				return tx.SendBatch(ctx, &writes).Close()
			}
			if err := w.record(ctx, tx, &writes); err != nil || imp.Status.Runs() {
				return err
			}
			return store.Recount(ctx, tx, imp)
		})
	}, backoff.WithMaxElapsedTime(recordPatience))
	return err
}
