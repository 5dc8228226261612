package e2e

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/client"
	"github.com/sluice/sluice/internal/pgtest"
	"github.com/sluice/sluice/internal/workload"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// readings follow the pages. Each must take all of its page's commands, but for the blocks in notRun.
var readings = map[string]func(*reader){
	"README.md":               readREADME,
	"docs/api.md":             readAPI,
	"docs/cli.md":             readCLI,
	"docs/endpoints.md":       readEndpoints,
	"docs/errors.md":          readErrors,
	"docs/files.md":           readFiles,
	"docs/getting-started.md": readGettingStarted,
	"docs/import-types.md":    readImportTypes,
	"docs/operations.md":      readOperations,
	"docs/recovery.md":        readRecovery,
	"docs/security.md":        readSecurity,
	"docs/temporal.md":        readTemporal,
	"docs/tenants.md":         readTenants,
	"docs/webhooks.md":        readWebhooks,
}

// notRun names blocks by how they start.
var notRun = []struct{ page, start, why string }{
	{"README.md", "go run ./cmd/sluice demo", "it runs these tests; Getting started runs the demo"},
	{"docs/deploy.md", "SLUICE_DATABASE_URL=", "it holds no command, only settings for hosts that do not exist"},
	{"docs/deploy.md", "for name in", "it needs Docker"},
	{"docs/deploy.md", "kubectl", "it needs a cluster"},
	{"docs/development.md", "task bench", "it needs task and micromamba, and takes minutes"},
	{"docs/embedding.md", "(cd web && npm", "it needs npm"},
}

func TestTheManualsCommandsDoWhatItSays(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	blocks := map[string][]string{}
	for name, page := range pages {
		blocks[name] = fenced(page, "sh|bash|shell|console")
	}
	for _, excused := range notRun {
		at := slices.IndexFunc(blocks[excused.page], func(block string) bool { return strings.HasPrefix(block, excused.start) })
		require.NotEqual(t, -1, at, "no such block: %v", excused)
		blocks[excused.page] = slices.Delete(blocks[excused.page], at, at+1)
	}
	for name, read := range readings {
		commands := commandsIn(strings.Join(blocks[name], "\n"))
		delete(blocks, name)
		t.Run(path.Base(name), func(t *testing.T) {
			t.Parallel()
			r := newReader(t, pages[name], commands)
			read(r)
			require.Empty(t, r.commands, "commands that were not run")
		})
	}
	for name, left := range blocks {
		assert.Empty(t, left, "%s needs an entry in readings, or its blocks in notRun", name)
	}
}

func importCustomers(ctx context.Context, url, token, path string) (*sluicev1.Import, error) {
	file, err := client.OpenFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	c := client.New(url, token, client.Options{})
	imp, err := c.Import(ctx, file, &sluicev1.CreateImportRequest{Type: "customers"})
	if err != nil {
		return nil, err
	}
	return c.Wait(ctx, imp, file)
}

func TestTheManualsGoExampleImports(t *testing.T) {
	t.Parallel()
	blocks := fenced(manual(t)["docs/uploads.md"], "go")
	require.Len(t, blocks, 1)
	require.True(t, strings.Contains(contentOf(t, "manual_test.go"), blocks[0]), "the page differs from importCustomers")

	d := Deploy(t, Options{})
	d.Customers("customers.xlsx", workload.Customers{Rows: 10})
	imp, err := importCustomers(t.Context(), d.Env["SLUICE_URL"], d.Env["SLUICE_TOKEN"], filepath.Join(d.Dir, "customers.xlsx"))
	require.NoError(t, err)
	require.Equal(t, sluicev1.Import_COMPLETED, imp.GetStatus())
	require.Equal(t, 10, pgtest.Value[int](t, d.DB, "SELECT count(*) FROM customers"))
}

func TestTheManualsLinksHoldInAReleaseArchive(t *testing.T) {
	t.Parallel()
	archive := regexp.MustCompile(`git archive HEAD (.*) ':!\*\.go'`).FindStringSubmatch(contentOf(t, ProjectFile(t, "Taskfile.yml")))
	require.NotNil(t, archive)
	packed := "^(" + strings.ReplaceAll(archive[1], " ", "|") + ")(/|$)"
	pages := manual(t)
	for name, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := name
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			_, err := os.Stat(ProjectFile(t, target))
			assert.NoError(t, err, name)
			assert.Regexp(t, packed, target, name)
			assert.NotEqual(t, ".go", path.Ext(target), name)
			if link[2] != "" {
				assert.Contains(t, anchors(pages[target]), link[2], "%s links to %s", name, target)
			}
		}
	}
}

func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(heading[1], "")), " ", "-"))
	}
	return names
}
