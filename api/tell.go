package api

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/google/uuid"
)

// A call that moves an import on is tried again, because a busy Temporal answers late and the
// reconciler comes later still. One that only shows progress is not.
const (
	triesToMove = 5
	triesToShow = 1
)

// tell makes a call to Temporal that the answer does not wait for. PostgreSQL has the change
// already, and if the call is lost the reconciler makes up for it.
func (s *Server) tell(ctx context.Context, id uuid.UUID, tries uint, call func(context.Context) error) {
	ctx = context.WithoutCancel(ctx)
	s.telling.Go(func() {
		wait := backoff.NewExponentialBackOff()
		wait.InitialInterval = 200 * time.Millisecond
		_, err := backoff.Retry(s.draining, func() (struct{}, error) { return struct{}{}, call(ctx) },
			backoff.WithBackOff(wait), backoff.WithMaxTries(tries))
		if err != nil {
			s.Log.WarnContext(ctx, "leaving a workflow to the reconciler", "import", id, "error", err)
		}
	})
}
