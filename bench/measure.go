package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"syscall"
	"time"
)

// benchCase is one row of a table of results.
type benchCase struct {
	name, title string
	// baseline names the case that this one is compared with, if it has no peer.
	baseline string
	// cells is set for a shape, which is compared by time a cell.
	cells int
	// notOnPage is set for work that one page cannot do.
	notOnPage bool
	// plan makes the inputs, and says what to do with them.
	plan planner
}

type (
	step func(context.Context) error
	// timedStep returns the time of the part that counts.
	timedStep func(context.Context) (time.Duration, error)
)

type plan struct {
	// reset puts the table in its state before the work, for each run of either side.
	reset  step
	sluice timedStep
	// peer, if set, alternates with sluice, and must leave the same rows.
	peer timedStep
	// floor, if set, follows sluice and has PostgreSQL alone write the same.
	floor timedStep
	// firstErrors, if set, follows sluice and fetches a page of errors.
	firstErrors timedStep
}

type result struct {
	benchCase

	sluice, peer, floor, firstErrors timings
	peakMiB                          int
}

type timings []time.Duration

func (t timings) median() time.Duration {
	if len(t) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(t))
	return (sorted[(len(t)-1)/2] + sorted[len(t)/2]) / 2
}

// add runs a step, unless it is nil, and keeps its time.
func (t *timings) add(ctx context.Context, run timedStep) error {
	if run == nil {
		return nil
	}
	took, err := run(ctx)
	*t = append(*t, took.Round(100*time.Microsecond))
	return err
}

func timed(run step) timedStep {
	return func(ctx context.Context) (time.Duration, error) {
		start := time.Now()
		err := run(ctx)
		return time.Since(start), err
	}
}

func inOrder(steps ...step) step {
	return func(ctx context.Context) error {
		for _, run := range steps {
			if err := run(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

func (b *bench) sql(statements ...string) step {
	return func(ctx context.Context) error { return b.Exec(ctx, statements...) }
}

func (b *bench) measure(ctx context.Context, c benchCase) (result, error) {
	r := result{benchCase: c}
	if ctx.Err() != nil {
		return r, ctx.Err()
	}
	p, err := c.plan()
	if err != nil {
		return r, err
	}
	if b.NoPeer {
		p.peer = nil
	}
	// No run pays for writing out what an earlier one left in memory.
	p.reset = inOrder(p.reset, b.sql("CHECKPOINT"))
	for range b.Runs {
		if err := b.runSluice(ctx, p, &r); err != nil {
			return r, err
		}
		if err := b.runPeer(ctx, p, &r); err != nil {
			return r, err
		}
	}
	log.Printf("%s: %s %v, peer %v, floor %v, worker %d MiB", c.name, b.via, r.sluice, r.peer, r.floor, r.peakMiB)
	return r, nil
}

func (b *bench) runSluice(ctx context.Context, p plan, r *result) error {
	worker, err := b.StartWorker(ctx)
	defer worker.Stop(syscall.SIGTERM)
	if err != nil {
		return err
	}
	if err := p.reset(ctx); err != nil {
		return err
	}
	if err := r.sluice.add(ctx, p.sluice); err != nil {
		return fmt.Errorf("%w\nthe worker's log ends:\n%s", err, worker.LogTail())
	}
	r.peakMiB = max(r.peakMiB, worker.PeakMiB())
	if err := r.firstErrors.add(ctx, p.firstErrors); err != nil {
		return err
	}
	return r.floor.add(ctx, p.floor)
}

func (b *bench) runPeer(ctx context.Context, p plan, r *result) error {
	if p.peer == nil {
		return nil
	}
	ours, err := b.fingerprint(ctx)
	if err != nil {
		return err
	}
	if err := p.reset(ctx); err != nil {
		return err
	}
	if err := r.peer.add(ctx, p.peer); err != nil {
		return err
	}
	theirs, err := b.fingerprint(ctx)
	if err == nil && ours != theirs {
		return fmt.Errorf("the rows differ: Sluice left %s, and the peer %s", ours, theirs)
	}
	return err
}
