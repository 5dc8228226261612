package api

import (
	"errors"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/client"
	"github.com/sluice/sluice/devstack/granttest"
	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/quota"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

func retryAfterOf(err error) string {
	refused, _ := errors.AsType[*connect.Error](err)
	return refused.Meta().Get("Retry-After")
}

func TestRefusalSpeaksTheCallersLanguage(t *testing.T) {
	f := start(t)
	for c, why := range map[*caller]cause.Code{f.as(ann): cause.ImportNotFound, f.bearing(""): cause.TokenMissing} {
		c.header.Set("Accept-Language", "vi-VN,en;q=0.5")
		_, err := c.get(uuid.NewString())
		require.Equal(t, why.With().Sentence(cause.Vietnamese), client.CauseOf(err).GetMessage())
	}
}

func TestBadRequestsAreTheCallersFault(t *testing.T) {
	c := start(t).as(ann)
	id, madeUp := c.create("notes"), pageToken(map[string]int64{"Row": 1 << 40})
	for name, request := range map[string]*sluicev1.ListErrorsRequest{
		"page token":       {PageToken: "?"},
		"made-up position": {PageToken: madeUp},
		"outcome":          {Outcome: "lost"},
		"page size":        {PageSize: 1001},
		"NUL":              {Column: "a\x00"},
	} {
		request.ImportId = id
		_, err := c.ListErrors(t.Context(), connect.NewRequest(request))
		requireRefusal(t, err, connect.CodeInvalidArgument, cause.RequestInvalid, name)
	}
	_, err := c.ListUnknownRows(t.Context(), connect.NewRequest(&sluicev1.ListUnknownRowsRequest{ImportId: id, PageToken: madeUp}))
	requireRefusal(t, err, connect.CodeInvalidArgument, cause.RequestInvalid)

	_, err = c.ListErrors(t.Context(), connect.NewRequest(&sluicev1.ListErrorsRequest{Code: strings.Repeat("x", maxRequestBytes)}))
	require.Equal(t, connect.CodeResourceExhausted, connect.CodeOf(err))
}

func TestUnexpectedErrorGoesToTheLogWithoutValuesAndNotToTheCaller(t *testing.T) {
	f := start(t)
	f.db.Exec(t, `CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no %', NEW.file_name; END $$;
		CREATE TRIGGER refuse BEFORE INSERT ON sluice.imports FOR EACH ROW EXECUTE FUNCTION refuse()`)
	_, err := f.as(ann).tryCreate("notes")
	requireRefusal(t, err, connect.CodeInternal, cause.ServerFault)
	require.NotContains(t, err.Error(), "SQLSTATE")
	require.Contains(t, f.log.String(), "reference="+client.CauseOf(err).GetParams()["reference"])
	require.Contains(t, f.log.String(), "SQLSTATE P0001")
	require.NotContains(t, f.log.String(), "file.csv")
}

func TestOutageOfTheDatabaseInvitesARetry(t *testing.T) {
	f := start(t)
	c, role := f.as(ann), granttest.Role(f.db)
	id := c.create("notes")
	f.db.Exec(t, "ALTER ROLE "+role+" CONNECTION LIMIT 0")
	f.db.Exec(t, "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = $1", role)
	_, read := c.get(id)
	_, created := c.tryCreate("notes")
	for _, err := range []error{read, created} {
		requireRefusal(t, err, connect.CodeUnavailable, cause.ServerBusy)
		require.Equal(t, "1", retryAfterOf(err))
	}

	f.db.Exec(t, "ALTER ROLE "+role+" CONNECTION LIMIT -1")
	_, err := client.New(f.url, f.mint(ann, time.Hour), client.Options{}).Get(t.Context(), id)
	require.NoError(t, err)
}

func TestLimitsNameThemselvesAndSayWhenToRetry(t *testing.T) {
	f := start(t)
	set := func(name quota.Name, amount int64) {
		require.NoError(t, f.Quotas.Override(t.Context(), "test", "acme", map[quota.Name]*int64{name: &amount}))
	}
	c := f.as(ann)
	set(quota.OpenImports, 1)
	c.create("notes")
	_, err := c.tryCreate("notes")
	requireRefusal(t, err, connect.CodeResourceExhausted, cause.TooManyOpenImports)
	require.ErrorContains(t, err, "open_imports is 1")
	require.Equal(t, "10", retryAfterOf(err))

	usage, err := c.GetUsage(t.Context(), connect.NewRequest(&sluicev1.GetUsageRequest{}))
	require.NoError(t, err)
	used := map[string]int64{}
	for _, q := range usage.Msg.GetQuotas() {
		used[q.GetName()] = q.GetUsed()
	}
	require.Subset(t, used, map[string]int64{"open_imports": 1, "bytes_per_day": 10})

	set(quota.UserCalls, 1)
	require.Eventually(t, func() bool {
		_, err = c.ListTypes(t.Context(), connect.NewRequest(&sluicev1.ListTypesRequest{}))
		return err != nil
	}, time.Minute, 10*time.Millisecond)
	requireRefusal(t, err, connect.CodeResourceExhausted, cause.RateLimited)
	require.Equal(t, "1", retryAfterOf(err))
	_, err = client.New(f.url, f.mint(ann, time.Hour), client.Options{}).ListTypes(t.Context(), connect.NewRequest(&sluicev1.ListTypesRequest{}))
	require.NoError(t, err, "the client waits as it is told")
}
