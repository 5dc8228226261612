package activities

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"

	"github.com/sluice/sluice/internal/redact"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/telemetry"
)

// Types of error that are no outage. An outage's type is the code of its cause.
const (
	// Gone is the error of a step whose import is not in the database.
	Gone = "gone"
	// Interrupted is the error of a step that another attempt can take up at once.
	Interrupted = "interrupted"
)

// Interceptor heartbeats for every activity, traces it and classifies its error, so that none can forget to.
type Interceptor struct {
	interceptor.WorkerInterceptorBase
	store       *store.Store
	stopTimeout time.Duration
	// subjects never change, so an import's row is read for its first step alone.
	subjects *lru.Cache[uuid.UUID, telemetry.Subject]
}

const subjectsKept = 1000

// NewInterceptor lets an activity run on for stopTimeout once its worker is stopping.
func NewInterceptor(s *store.Store, stopTimeout time.Duration) *Interceptor {
	subjects, _ := lru.New[uuid.UUID, telemetry.Subject](subjectsKept) // Only a size below 1 is an error.
	return &Interceptor{store: s, stopTimeout: stopTimeout, subjects: subjects}
}

func (i *Interceptor) subject(ctx context.Context, id uuid.UUID) (telemetry.Subject, error) {
	if known, found := i.subjects.Get(id); found {
		return known, nil
	}
	imp, err := i.store.Get(ctx, id)
	if err != nil {
		return telemetry.Subject{}, err
	}
	subject := telemetry.Subject{Import: id.String(), Tenant: imp.Tenant, Type: imp.Type, Trace: imp.Trace}
	i.subjects.Add(id, subject)
	return subject, nil
}

// InterceptActivity implements interceptor.WorkerInterceptor.
func (i *Interceptor) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &attempt{interceptor.ActivityInboundInterceptorBase{Next: next}, i}
}

type attempt struct {
	interceptor.ActivityInboundInterceptorBase
	owner *Interceptor
}

func (a *attempt) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go heartbeat(ctx, stop, a.owner.stopTimeout)

	result, err := a.traced(ctx, in)
	switch why := context.Cause(ctx); {
	case err == nil:
		return result, nil
	case errors.Is(err, store.ErrNotFound):
		return nil, temporal.NewNonRetryableApplicationError(store.ErrNotFound.Error(), Gone, nil)
	case temporal.IsCanceledError(why):
		return nil, why
	case why != nil:
		activity.GetLogger(ctx).Info("step interrupted", "why", why.Error())
		return nil, temporal.NewApplicationErrorWithOptions(why.Error(), Interrupted,
			temporal.ApplicationErrorOptions{NextRetryDelay: time.Millisecond, Category: temporal.ApplicationErrorCategoryBenign})
	}
	// The SDK logs this error and stores it in history, so the original must not be its cause.
	return nil, temporal.NewApplicationError(redact.Error(err), string(blame(err)))
}

// traced runs an import's step within the import's trace. The reconciler's chores belong to none.
func (a *attempt) traced(ctx context.Context, in *interceptor.ExecuteActivityInput) (result any, err error) {
	if len(in.Args) == 0 {
		return a.Next.ExecuteActivity(ctx, in)
	}
	id, isStep := in.Args[0].(uuid.UUID)
	if !isStep {
		return a.Next.ExecuteActivity(ctx, in)
	}
	subject, err := a.owner.subject(ctx, id)
	if err != nil {
		return nil, err
	}
	ctx, end := telemetry.Step(ctx, activity.GetInfo(ctx).ActivityID, subject)
	if result, err = a.Next.ExecuteActivity(ctx, in); err != nil {
		end(redact.Error(err))
		return nil, err
	}
	end("")
	return result, nil
}
