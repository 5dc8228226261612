package webhook

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRetryWaitDoublesUpToTheLongest(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		first    time.Duration
		attempts int
		about    time.Duration
	}{
		{5 * time.Second, 1, 5 * time.Second},
		{5 * time.Second, 4, 40 * time.Second},
		{5 * time.Second, 100, longestWait},
		{3 * time.Hour, 21, longestWait},
	} {
		require.InEpsilon(t, c.about, retryWait(c.first, c.attempts), 0.5, c)
	}
}
