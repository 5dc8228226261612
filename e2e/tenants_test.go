package e2e

import (
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/pgtest"
	"github.com/sluice/sluice/internal/workload"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// signedIn returns a shell with a token from sluice token.
func (s Shell) signedIn(tenant, user string) Shell {
	return s.With("SLUICE_TOKEN=" + strings.TrimSpace(s.Expect(0, "token", "--tenant", tenant, "--user", user)))
}

func TestTenantsShareATableAndNothingElse(t *testing.T) {
	t.Parallel()
	d := Deploy(t, Options{})
	acme, globex := d.signedIn("acme", "ann"), d.signedIn("globex", "ann")
	d.Customers("customers.csv", workload.Customers{Rows: 100})
	load := []string{"import", "customers.csv", "--type", "customers"}
	d.Expect(0, "limits", "--tenant", "acme", "--set", "rows_per_day=100")

	theirs := acme.Receipt(0, load...)
	ours := globex.Receipt(0, load...)
	require.EqualValues(t, 100, ours.GetCounts().GetInserted(), "the same keys are other rows")
	require.Contains(t, globex.Run("undo", theirs.GetId()).Stderr, "import_not_found")
	globex.Expect(0, "undo", ours.GetId())
	require.Equal(t, []string{"acme 100"}, pgtest.Column[string](t, d.DB, "SELECT tenant_id || ' ' || count(*) FROM customers GROUP BY tenant_id"))

	require.Regexp(t, `rows_per_day +100 +100\n`, acme.Expect(0, "usage"))
	refused := acme.Run(load...)
	require.Equal(t, 1, refused.Code)
	require.Contains(t, refused.Stderr, "rows_per_day is 100")
	globex.Expect(0, load...)
	d.Expect(0, "limits", "--tenant", "acme", "--unset", "rows_per_day")
	acme.Expect(0, load...)
}

func TestPausedImportIsWatchedByManyForOneQueryASecond(t *testing.T) {
	t.Parallel()
	d := Deploy(t, Options{NoAPI: true})
	queries := d.StartCountedAPI()
	d.Customers("customers.csv", workload.Customers{Rows: 100})
	d.Expect(0, "pause")
	began := time.Now()
	id := d.Receipt(0, "import", "customers.csv", "--type", "customers", "--no-wait").GetId()

	var streams []*connect.ServerStreamForClient[sluicev1.WatchImportResponse]
	for api := d.Client(); len(streams) < 200; {
		stream, err := api.WatchImport(t.Context(), connect.NewRequest(&sluicev1.WatchImportRequest{ImportId: id}))
		require.NoError(t, err)
		streams = append(streams, stream)
	}
	awaitAll := func(wanted func(*sluicev1.Import) bool) {
		for _, stream := range streams {
			for !wanted(stream.Msg().GetImport()) {
				require.True(t, stream.Receive(), stream.Err())
			}
		}
	}
	awaitAll(func(imp *sluicev1.Import) bool {
		return imp.GetStatus() == sluicev1.Import_MERGING && imp.GetProgress().GetStep() != ""
	})
	require.Zero(t, pgtest.Value[int](t, d.DB, "SELECT count(*) FROM customers"))

	d.Expect(0, "resume")
	awaitAll(func(imp *sluicev1.Import) bool { return imp.GetStatus() == sluicev1.Import_COMPLETED })
	require.Positive(t, queries.Load())
	require.LessOrEqual(t, queries.Load(), int64(time.Since(began).Seconds())+1)
}

func TestWorkerRemovesWhatHasExpired(t *testing.T) {
	t.Parallel()
	d := Deploy(t, Options{Env: []string{"SLUICE_KEEP_FILES=1ms", "SLUICE_KEEP_REPORTS=1ms"}})
	d.Customers("customers.csv", workload.Customers{Rows: 100, Invalid: 0.2})
	id := d.Receipt(3, "import", "customers.csv", "--type", "customers").GetId()
	reconcileUntil := func(done func() bool) {
		require.Eventually(t, func() bool {
			d.Temporal.CLI(t, "schedule", "trigger", "--schedule-id", "sluice-sweep")
			return done()
		}, Patience, 100*time.Millisecond)
	}

	reconcileUntil(func() bool { return len(d.objects()) == 0 })
	require.Contains(t, d.Run("retry", id).Stderr, "file_not_kept")
	d.Expect(0, "errors", id)
	d.Expect(0, "undo", id)
	require.Zero(t, pgtest.Value[int](t, d.DB, "SELECT count(*) FROM customers"))

	d.DB.Exec(t, "UPDATE sluice.imports SET undo_until = now() WHERE id = $1", id)
	reconcileUntil(func() bool {
		return pgtest.Value[bool](t, d.DB, `SELECT NOT EXISTS (
			SELECT FROM sluice.chunks UNION ALL SELECT FROM sluice.batches UNION ALL SELECT FROM sluice.failures)`)
	})
	require.Contains(t, d.Run("errors", id).Stderr, "rows_not_kept")
}
