package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/pgtest"
	"github.com/sluice/sluice/internal/workload"
)

// The readings of the pages for those who run Sluice.

// deployAcme gives the reader a token of the tenant acme, and ten customers in customers.csv.
func deployAcme(r *reader, opts Options) {
	r.Deployment = Deploy(r.T, opts)
	r.Shell = r.As(auth.Identity{Tenant: "acme", User: "tester", Roles: auth.Roles})
	r.Customers("customers.csv", workload.Customers{Rows: 10})
}

// deployParked parks an import, by a trigger that calls a missing function.
func deployParked(r *reader) (id string) {
	deployAcme(r, Options{Env: []string{"SLUICE_RETRY_BUDGET=1s"}})
	r.DB.Exec(r.T, `
		CREATE FUNCTION broken() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM missing(); RETURN NEW; END';
		CREATE TRIGGER broken BEFORE INSERT ON customers FOR EACH ROW EXECUTE FUNCTION broken()`)
	id = r.Receipt(4, "import", "customers.csv", "--type", "customers").GetId()
	r.fillID(id)
	return id
}

func readOperations(r *reader) {
	id := deployParked(r)
	r.keep("sluice token")
	r.run("sluice list", 0, id)
	r.run("--explain", 0, "sluice redrive "+id)
	r.run("sluice doctor", 0, "workers")
}

func readRecovery(r *reader) {
	first := deployParked(r)
	r.Customers("more.csv", workload.Customers{Rows: 20})
	second := r.Receipt(4, "import", "more.csv", "--type", "customers").GetId()
	r.DB.Exec(r.T, "CREATE FUNCTION missing() RETURNS void LANGUAGE sql AS ''")
	r.run("sluice redrive ID", 0)
	r.Expect(0, "status", first, "--wait")
	r.requireRows("SELECT count(*) FROM customers", "10")
	r.run("--all", 0, second)
	r.Run("status", second, "--wait")
	r.requireRows("SELECT count(*) FROM customers", "20")
}

func readTemporal(r *reader) {
	id := deployParked(r)
	r.Shell = r.With("HOME="+r.Dir, "TEMPORAL_ADDRESS="+r.Temporal.Config.Address, "TEMPORAL_NAMESPACE="+r.Temporal.Config.Namespace)
	// Temporal's index follows the workflow with a delay.
	list := r.next("workflow list")
	for deadline := time.Now().Add(Patience); !strings.Contains(r.sh(0, list), "import/"+id); {
		require.True(r.T, time.Now().Before(deadline), "the import is not listed")
	}
	r.run("> h.json", 0)
	require.Contains(r.T, contentOf(r.T, filepath.Join(r.Dir, "h.json")), "parse-to-staging")
	r.run("sluice replay", 0)
}

func readTenants(r *reader) {
	deployAcme(r, Options{NoWorker: true})
	r.Expect(0, "limits", "--tenant", "acme", "--set", "rows_per_day=4242")
	r.run("--set file_bytes", 0)
	r.run("--tenant acme", 0)
	require.NotRegexp(r.T, `4,?242`, r.run("sluice usage", 0, `file_bytes\s+500,?000,?000`, `running_imports.*\b8\b`))
}

func readSecurity(r *reader) {
	deployAcme(r, Options{})
	ann := r.With("SLUICE_TOKEN=" + strings.TrimSpace(r.run("sluice token", 0)))
	ann.Expect(0, "approve", r.Receipt(4, "import", "customers.csv", "--type", "customers", "--review").GetId())
	ann.Expect(1, "audit")
	r.requireRows("SELECT tenant, actor FROM sluice.audit WHERE action = 'approved'", "acme|ann")

	require.NoError(r.T, os.Symlink(ProjectFile(r.T, "deploy"), filepath.Join(r.Dir, "deploy")))
	r.Shell = r.With("MIGRATION_URL=" + r.DB.URL)
	r.fill("…", "secret")
	r.run("CREATE ROLE sluice_service", 0)
	// A role belongs to the server, which outlives the test.
	defer r.DB.Exec(r.T, "DROP OWNED BY sluice_service; DROP ROLE sluice_service")
	service, err := url.Parse(r.DB.URL)
	require.NoError(r.T, err)
	service.User = url.UserPassword("sluice_service", "secret")
	r.Shell = r.With("SLUICE_DATABASE_URL=" + service.String())
	r.requireRows("SELECT count(*), has_table_privilege('sluice.audit', 'DELETE') FROM sluice.imports", "1|f")
}

func readWebhooks(r *reader) {
	deployAcme(r, Options{NoWorker: true})
	app, billing := newSubscriber(r.T, "app"), newSubscriber(r.T, "billing")
	for _, s := range []*subscriber{app, billing} {
		r.fill(s.name+`=https://[^;']+`, s.name+"="+s.url)
		r.fill(s.name+"=whsec_…", s.name+"="+s.secret)
		s.down.Store(true)
	}
	r.keep("SLUICE_WEBHOOKS=")
	r.keep("SLUICE_WEBHOOK_SECRETS=")
	// Only a redrive brings a second try within the test's time.
	r.serve("SLUICE_WEBHOOK_FIRST_WAIT=1h sluice worker", "worker ready")
	id := r.Receipt(0, "import", "customers.csv", "--type", "customers").GetId()
	require.Eventually(r.T, func() bool { return strings.Count(r.Run("webhooks").Stdout, "HTTP 500") == 2 }, Patience, 100*time.Millisecond)

	r.run("sluice webhooks", 0, "app: 1 pending", "billing: 1 pending")
	app.down.Store(false)
	r.run("--redrive app", 0)
	require.Equal(r.T, id, receive(r.T, app.events).Data.ID)
	r.run("--forget billing", 0)
	require.Zero(r.T, pgtest.Value[int](r.T, r.DB, "SELECT count(*) FROM sluice.events WHERE subscriber = 'billing'"))
}
