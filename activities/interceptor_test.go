package activities

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/storetest"
	"github.com/sluice/sluice/internal/telemetry"
)

func TestAnImportIsReadOnceForAllItsSteps(t *testing.T) {
	t.Parallel()
	s, _ := storetest.New(t)
	imp := storetest.Add(t, s, imports.Import{Trace: "traceparent"})
	around, before := NewInterceptor(s, time.Second), s.Pool().Stat().AcquireCount()
	for range 3 {
		subject, err := around.subject(t.Context(), imp.ID)
		require.NoError(t, err)
		require.Equal(t, telemetry.Subject{Import: imp.ID.String(), Tenant: "acme", Type: "items", Trace: "traceparent"}, subject)
	}
	require.Equal(t, before+1, s.Pool().Stat().AcquireCount())

	_, err := around.subject(t.Context(), uuid.New())
	require.ErrorIs(t, err, store.ErrNotFound)
}
