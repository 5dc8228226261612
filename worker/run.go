package worker

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"
	"golang.org/x/time/rate"

	"github.com/sluice/sluice/activities"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/control"
	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/retention"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/upload"
	"github.com/sluice/sluice/workflows"
)

// Parts are what a worker's activities call.
type Parts struct {
	Store     *store.Store
	Engine    *engine.Engine
	Control   *control.Service
	Uploads   *upload.Service
	Retention *retention.Keeper
	// Ready, if set, is called once the worker takes work.
	Ready func()
}

const (
	repairsPerSecond = 50
	// stickyTimeout is how long a workflow waits for the worker that has it cached, which may be dead.
	stickyTimeout = 2 * time.Second
	// cachedWorkflows bounds the cache to some 20 MiB. Others are replayed from their short histories.
	cachedWorkflows = 500
	// reportTime lets a step that was stopped tell Temporal so.
	reportTime = 3 * time.Second
)

func init() { worker.SetStickyWorkflowCacheSize(cachedWorkflows) }

// Run takes work until ctx ends, and then hands it over. It waits for Temporal if that is down.
func Run(ctx context.Context, handle *workflows.Handle, settings config.Worker, parts Parts) error {
	if awaitTemporal(ctx, handle) != nil {
		return nil //nolint:nilerr // Only ctx ends the wait, and being told to stop is no failure.
	}

	var stopping sync.WaitGroup
	defer stopping.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	fatal := make(chan error, len(queues(settings)))

	if serves(settings, workflows.Control) {
		keeper := &keeper{handle: handle, every: settings.ReconcileEvery}
		keeper.addSearchAttributes(ctx)
		stopping.Go(func() { keeper.run(ctx) })
	}
	around := activities.NewInterceptor(parts.Store, settings.StopTimeout)
	for _, queue := range queues(settings) {
		poller := newPoller(handle, settings, parts, queue, around, fatal)
		if err := poller.Start(); err != nil {
			return fmt.Errorf("poll %s: %w", queue.pool.Queue(queue.small), err)
		}
		stopping.Go(func() {
			<-ctx.Done()
			poller.Stop()
		})
	}
	if parts.Ready != nil {
		parts.Ready()
	}

	select {
	case <-ctx.Done():
		return nil
	case err := <-fatal:
		return fmt.Errorf("poll Temporal: %w", err)
	}
}

func awaitTemporal(ctx context.Context, handle *workflows.Handle) error {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.MaxInterval = 100*time.Millisecond, 5*time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, handle.Check(ctx) },
		backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { slog.WarnContext(ctx, "waiting for Temporal", "error", err) }))
	return err
}

func newPoller(handle *workflows.Handle, settings config.Worker, parts Parts, queue queue, around interceptor.WorkerInterceptor, fatal chan<- error) worker.Worker {
	poller := worker.New(handle.Client, queue.pool.Queue(queue.small), worker.Options{
		MaxConcurrentActivityExecutionSize: queue.slots,
		DisableWorkflowWorker:              queue.pool != workflows.Control,
		StickyScheduleToStartTimeout:       stickyTimeout,
		// A busy machine is no deadlock.
		DeadlockDetectionTimeout: 4 * time.Second,
		WorkerStopTimeout:        settings.StopTimeout + reportTime,
		Interceptors:             []interceptor.WorkerInterceptor{around},
		OnFatalError:             func(err error) { fatal <- err },
	})
	poller.RegisterActivity(&activities.Steps{
		Store: parts.Store, Engine: parts.Engine, Control: parts.Control, Uploads: parts.Uploads, Wake: handle.Wake,
	})
	if queue.pool == workflows.Control {
		workflows.Patience{HeartbeatTimeout: settings.HeartbeatTimeout, RetryBudget: settings.RetryBudget}.Register(poller)
		poller.RegisterActivity(&activities.Chores{
			Store: parts.Store, Control: parts.Control, Uploads: parts.Uploads, Retention: parts.Retention, Workflows: handle,
			Grace: settings.ReconcileEvery / 2, Pace: rate.NewLimiter(repairsPerSecond, 1),
		})
	}
	return poller
}
