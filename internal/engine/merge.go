package engine

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/staging"
)

// Slice says how a stretch of merging ended.
type Slice struct {
	// Done is set when the lane is at its end, or the import is no longer merging.
	Done bool
	// Wait is how long to leave the lane before the next slice.
	Wait time.Duration
}

const (
	slotWait   = 250 * time.Millisecond
	brakeWait  = 2 * time.Second
	brakeCheck = 200 * time.Millisecond
	// longestPause is the longest wait for which a lane keeps its slot.
	longestPause = 500 * time.Millisecond
	// A slot outlasts its slice by this much, and is then given to others even if nobody freed it.
	slotGrace  = 20 * time.Second
	atomicSlot = time.Hour
)

// Merge runs a lane's batches for a slice of time, or until stop closes. An atomic import runs to its end.
func (e *Engine) Merge(ctx context.Context, id uuid.UUID, laneNumber int, stop <-chan struct{}) (Slice, error) {
	imp, err := e.Store.Get(ctx, id)
	if err != nil || imp.Status != imports.Merging {
		return Slice{Done: err == nil}, err
	}
	if braked, err := e.braked(ctx); err != nil || braked {
		return Slice{Wait: brakeWait}, err
	}
	hold := e.Pacing.SliceTime + slotGrace
	if imp.Request.Atomic {
		hold = atomicSlot
	}
	if granted, err := e.Store.TakeSlot(ctx, id, laneNumber, e.Pacing.Slots, hold); err != nil || !granted {
		return Slice{Wait: slotWait}, err
	}
	defer func() { _ = e.Store.FreeSlot(ctx, id, laneNumber) }() // If this fails, the slot expires.
	slice, err := e.mergeSlice(ctx, imp, laneNumber, stop)
	if err == nil {
		return slice, nil
	}
	if imp, err = e.settle(ctx, imp, err); err != nil {
		return Slice{}, err
	}
	return Slice{Done: imp.Status != imports.Merging, Wait: slotWait}, nil
}

func (e *Engine) braked(ctx context.Context) (bool, error) {
	brakes, err := e.Store.Brakes(ctx)
	return brakes.Paused || brakes.ReplicaLag > e.Pacing.MaxReplicaLag, err
}

func (e *Engine) mergeSlice(ctx context.Context, imp *imports.Import, laneNumber int, stop <-chan struct{}) (Slice, error) {
	job, err := e.job(ctx, imp)
	if err != nil {
		return Slice{}, err
	}
	destination, err := e.OpenDestination(ctx, job)
	if err != nil {
		return Slice{}, err
	}
	hold, err := e.Store.TakeLane(ctx, imp.ID, imports.ApplyPass, laneNumber)
	if err != nil {
		return Slice{}, err
	}
	start := hold.Cursor
	var slice Slice
	if table, isTable := destination.(Table); isTable && imp.Request.Atomic {
		slice, err = Slice{Done: true}, e.mergeAtomically(ctx, job, *hold, table)
	} else {
		l := e.newLane(job, hold, destination.Traits())
		l.run = destination.Apply
		slice, err = l.runSlice(ctx, stop)
	}
	if park, parks := errors.AsType[*ParkError](err); parks {
		_, err := e.move(ctx, imp, imports.Parked, because(park.Why))
		return Slice{Done: true}, err
	}
	if !errors.Is(err, ErrBusy) {
		return slice, err
	}
	if hold.Cursor == start && hold.Still > e.Pacing.LockPatience {
		_, err := e.move(ctx, imp, imports.Parked, because(cause.RowsLocked.With("duration", hold.Still.Round(time.Second).String())))
		return Slice{Done: true}, err
	}
	return Slice{Wait: min(max(hold.Still/4, slotWait), 10*time.Second)}, nil
}

// runSlice returns ErrBusy if the slice ran out while it was giving way.
func (l *lane) runSlice(ctx context.Context, stop <-chan struct{}) (Slice, error) {
	wait := newLockBackoff()
	end, checked := time.Now().Add(l.Pacing.SliceTime), time.Now()
	for !l.done() {
		err := l.step(ctx)
		if unfinished, waits := errors.AsType[*WaitError](err); waits {
			if unfinished.For > longestPause {
				return Slice{Wait: unfinished.For}, nil
			}
			pause(ctx, stop, unfinished.For)
			err = ctx.Err()
		}
		if err == nil && l.done() && len(l.Import.Staged.Lanes) > 1 {
			// Lanes differ in speed: only the last appends to the key's index. The other lane keeps room for the batch in its hands.
			err = l.Store.Relieve(ctx, l.Lane, staging.ChunkChanges)
		}
		busy := errors.Is(err, ErrBusy)
		if err != nil && !busy {
			return Slice{}, err
		}
		if closed(stop) || time.Now().After(end) {
			return Slice{Done: l.done()}, err
		}
		if busy {
			pause(ctx, stop, wait.NextBackOff())
		} else {
			wait.Reset()
		}
		if time.Since(checked) > brakeCheck {
			if braked, err := l.braked(ctx); err != nil || braked {
				return Slice{Done: l.done(), Wait: brakeWait}, err
			}
			checked = time.Now()
		}
	}
	return Slice{Done: true}, nil
}

func newLockBackoff() *backoff.ExponentialBackOff {
	wait := backoff.NewExponentialBackOff()
	wait.InitialInterval, wait.MaxInterval = 2*time.Millisecond, 500*time.Millisecond
	return wait
}

func pause(ctx context.Context, stop <-chan struct{}, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-stop:
	case <-time.After(duration):
	}
}

func closed(stop <-chan struct{}) bool {
	select {
	case <-stop:
		return true
	default:
		return false
	}
}
