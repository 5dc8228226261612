package api

import (
	"context"
	"log/slog"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
)

func TestATimedOutCallToTemporalIsTriedAgainUnlessTheServerIsLeaving(t *testing.T) {
	t.Parallel()
	draining, drain := context.WithCancel(t.Context())
	s := &Server{Options: Options{Log: slog.New(slog.DiscardHandler)}, draining: draining}
	callsUntilTheThird := func() (calls int) {
		s.tell(t.Context(), uuid.New(), triesToMove, func(context.Context) error {
			if calls++; calls < 3 {
				return context.DeadlineExceeded
			}
			return nil
		})
		s.telling.Wait()
		return calls
	}
	require.Equal(t, 3, callsUntilTheThird())
	drain()
	require.Equal(t, 1, callsUntilTheThird())
}
