package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/devstack/temporalserver"
	"github.com/sluice/sluice/internal/pgtest"
)

// manual returns the text of the README and of each page in docs, by path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(ProjectFile(t, "docs/*.md"))
	require.NoError(t, err)
	pages := map[string]string{"README.md": contentOf(t, ProjectFile(t, "README.md"))}
	for _, path := range paths {
		pages["docs/"+filepath.Base(path)] = contentOf(t, path)
	}
	return pages
}

func contentOf(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// fenced returns a page's blocks in the languages that the expression matches.
func fenced(page, languages string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```(?:"+languages+")\n(.*?)```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, strings.TrimSpace(match[1]))
	}
	return blocks
}

var shellComment = regexp.MustCompile(`\s+# .*`)

// commandsIn returns the commands of a block, without their comments.
func commandsIn(block string) []string {
	block = shellComment.ReplaceAllString(strings.ReplaceAll(block, "\\\n", ""), "")
	return strings.FieldsFunc(block, func(c rune) bool { return c == '\n' })
}

// reader types the commands of a page into /bin/sh, in their order.
type reader struct {
	*Deployment

	page     string
	commands []string
	// fills holds pairs of a placeholder's expression and its value.
	fills [][2]string
	// prelude holds the commands whose effect on the shell lasts.
	prelude string
}

func newReader(t *testing.T, page string, commands []string) *reader {
	temporal, err := temporalserver.Program(t.Context())
	require.NoError(t, err)
	bin := t.TempDir()
	for name, path := range map[string]string{"sluice": Program(t), "temporal": temporal, "psql": pgtest.New(t).Server.Program("psql")} {
		require.NoError(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	return &reader{
		Deployment: &Deployment{Shell: NewShell(t)}, page: page, commands: commands,
		prelude: "PATH='" + bin + "':$PATH\nset -a\n",
	}
}

// fill puts value in place of what the expression matches, in the commands to come. The latest fill goes first.
func (r *reader) fill(expression, value string) {
	r.fills = slices.Insert(r.fills, 0, [2]string{expression, value})
}

func (r *reader) fillID(id string) { r.fill(`\bID\b`, id) }

func (r *reader) filled(text string) string {
	for _, fill := range r.fills {
		text = regexp.MustCompile(fill[0]).ReplaceAllLiteralString(text, fill[1])
	}
	return text
}

// next takes the next command off the page. It must hold the given words, which keep test and page in step.
func (r *reader) next(words string) string {
	r.T.Helper()
	require.NotEmpty(r.T, r.commands, "the page ends before %q", words)
	require.Contains(r.T, r.commands[0], words)
	command := r.filled(r.commands[0])
	require.NotContains(r.T, command, "https://", "an address that is not the test's own")
	r.commands = r.commands[1:]
	return command
}

func (r *reader) shell(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-ec", r.prelude+command)
	cmd.Dir, cmd.Env = r.Dir, r.Env.ForChild()
	return cmd
}

// sh runs a command that must exit with code, and returns its standard output.
func (r *reader) sh(code int, command string) string {
	r.T.Helper()
	result := r.finish(func(ctx context.Context) *exec.Cmd { return r.shell(ctx, command) })
	require.Equal(r.T, code, result.Code, "%s\n%s%s", command, result.Stdout, result.Stderr)
	return result.Stdout
}

// run runs the next command, whose output must match each expression.
func (r *reader) run(words string, code int, expressions ...string) string {
	r.T.Helper()
	out := r.sh(code, r.next(words))
	for _, expression := range expressions {
		require.Regexp(r.T, expression, out)
	}
	return out
}

// keep makes the next command, which sets variables, hold for all that follow.
func (r *reader) keep(words string) {
	r.T.Helper()
	r.prelude += r.next(words) + "\n"
}

// serve starts a command in another terminal, and waits until it prints ready.
func (r *reader) serve(command, ready string) *Process {
	r.T.Helper()
	return r.start("sh", r.shell(context.Background(), "exec env "+command)).AwaitOutput(ready)
}

// dev starts the next command, which is sluice dev, on free ports.
func (r *reader) dev() {
	r.T.Helper()
	dev := r.serve(r.next("sluice dev")+" --port 0", "Ctrl-C")
	r.T.Cleanup(func() { dev.Terminate() })
}

// requireRows compares what psql prints for a query with the rows, whose values are parted by |.
func (r *reader) requireRows(query string, rows ...string) {
	r.T.Helper()
	out := r.sh(0, "psql \"$SLUICE_DATABASE_URL\" -XAt -v ON_ERROR_STOP=1 <<'END'\n"+query+"\nEND")
	require.Equal(r.T, strings.Join(rows, "\n"), strings.TrimSpace(out))
}
