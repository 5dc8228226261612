package e2e

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/devstack/child"
)

// Process is a command that runs beside the test, and is killed when the test ends.
type Process struct {
	*child.Process

	shell   Shell
	logPath string
}

// Start starts a command and does not wait. If the test fails, the end of its output is shown.
func (s Shell) Start(args ...string) *Process {
	s.T.Helper()
	return s.start(args[0], s.Command(context.Background(), args...))
}

func (s Shell) start(name string, cmd *exec.Cmd) *Process {
	s.T.Helper()
	log, err := os.CreateTemp(s.Dir, name+"-*.log")
	require.NoError(s.T, err)
	require.NoError(s.T, log.Close())
	p := &Process{shell: s, logPath: log.Name()}
	p.Process, err = child.Start(cmd, p.logPath, syscall.SIGKILL)
	require.NoError(s.T, err)
	s.T.Cleanup(func() {
		p.Kill()
		if s.T.Failed() {
			s.T.Logf("%s (%d):\n%s", cmd, p.PID(), p.LogTail())
		}
	})
	return p
}

// Output is all that the process has written to standard output and standard error.
func (p *Process) Output() string {
	p.shell.T.Helper()
	text, err := os.ReadFile(p.logPath)
	require.NoError(p.shell.T, err)
	return string(text)
}

// AwaitOutput waits until the process has written text.
func (p *Process) AwaitOutput(text string) *Process {
	p.shell.T.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	require.NoError(p.shell.T, p.Await(ctx, func(context.Context) error {
		if !strings.Contains(p.Output(), text) {
			return errors.New("no output with " + text)
		}
		return nil
	}))
	return p
}

// Terminate sends SIGTERM, waits, and returns the exit code.
func (p *Process) Terminate() int {
	p.Stop(syscall.SIGTERM)
	return p.ExitCode()
}

// Kill is kill -9.
func (p *Process) Kill() { p.Stop(syscall.SIGKILL) }

// StartAPI starts sluice api on SLUICE_LISTEN, and waits until it serves.
func (s Shell) StartAPI(flags ...string) *Process {
	s.T.Helper()
	return s.Start(append([]string{"api"}, flags...)...).AwaitOutput("API ready")
}

// StartWorker starts sluice worker, and waits until it takes work.
func (s Shell) StartWorker(flags ...string) *Process {
	s.T.Helper()
	return s.Start(append([]string{"worker"}, flags...)...).AwaitOutput("worker ready")
}

// OnFreePort returns a shell whose API listens on, and whose clients call, a port of its own.
func (s Shell) OnFreePort() Shell {
	s.T.Helper()
	port, err := child.FreePort(0)
	require.NoError(s.T, err)
	return s.With("SLUICE_LISTEN="+child.Address(port), "SLUICE_URL=http://"+child.Address(port))
}
