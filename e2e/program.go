package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/sluice/sluice/devstack/child"
	"github.com/sluice/sluice/internal/config"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// Patience is how long a test waits for anything. It is long because the machine may be busy.
const Patience = 3 * time.Minute

var root = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(out))), err
})

// ProjectFile is the path of a file of the project.
func ProjectFile(t testing.TB, name string) string {
	t.Helper()
	dir, err := root()
	require.NoError(t, err)
	return filepath.Join(dir, name)
}

var program = sync.OnceValues(func() (string, error) {
	source, err := root()
	if err != nil {
		return "", err
	}
	// go test reuses a result until a file that the test looked at changes, and does not see what go build reads.
	err = filepath.WalkDir(source, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == ".git" || entry.Name() == "node_modules") && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	dir, err := child.TempDir("sluice-program-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "sluice")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./cmd/sluice")
	build.Dir = source
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build sluice: %w\n%s", err, out)
	}
	return path, nil
})

// Program is the path of the sluice program, which is built once.
func Program(t testing.TB) string {
	t.Helper()
	path, err := program()
	require.NoError(t, err)
	return path
}

// Shell runs the program in a folder, with variables.
type Shell struct {
	T   testing.TB
	Dir string
	Env config.Environment
}

// NewShell has an empty folder and no settings.
func NewShell(t testing.TB) Shell {
	// Nothing may look for credentials at the AWS metadata address.
	return Shell{T: t, Dir: t.TempDir(), Env: config.Environment{"AWS_EC2_METADATA_DISABLED": "true"}}
}

// With returns a shell that also has the given NAME=value variables.
func (s Shell) With(variables ...string) Shell {
	s.Env = s.Env.With(variables...)
	return s
}

// Command is the program with arguments, not yet started. It is killed when ctx ends.
func (s Shell) Command(ctx context.Context, args ...string) *exec.Cmd {
	s.T.Helper()
	cmd := exec.CommandContext(ctx, Program(s.T), args...)
	cmd.Dir, cmd.Env = s.Dir, s.Env.ForChild()
	return cmd
}

// Write puts a file in the folder and returns its path.
func (s Shell) Write(name, content string) string {
	s.T.Helper()
	path := filepath.Join(s.Dir, name)
	require.NoError(s.T, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(s.T, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run waits for a command, whatever its exit code.
func (s Shell) Run(args ...string) Result {
	s.T.Helper()
	Program(s.T)
	return s.finish(func(ctx context.Context) *exec.Cmd { return s.Command(ctx, args...) })
}

// finish runs the command that build makes, within Patience.
func (s Shell) finish(build func(context.Context) *exec.Cmd) Result {
	s.T.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := build(ctx)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	require.NoError(s.T, ctx.Err(), "%s\n%s%s", cmd, &stdout, &stderr)
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(s.T, err)
	}
	return Result{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// Expect runs a command that must exit with code, and returns its standard output.
func (s Shell) Expect(code int, args ...string) string {
	s.T.Helper()
	result := s.Run(args...)
	require.Equal(s.T, code, result.Code, "sluice %v\n%s%s", args, result.Stdout, result.Stderr)
	return result.Stdout
}

// Receipt runs a command with --json, which must exit with code, and returns the import that it prints.
func (s Shell) Receipt(code int, args ...string) *sluicev1.Import {
	s.T.Helper()
	out := s.Expect(code, append(args, "--json")...)
	receipt := &sluicev1.Import{}
	require.NoError(s.T, protojson.Unmarshal([]byte(out), receipt), out)
	return receipt
}
