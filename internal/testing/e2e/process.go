package e2e

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/inspect/status"
	"tidelta/internal/testing/testbed"
)

// Process is a tidelta command that has been started.
type Process struct {
	// Address is where `run` listens.
	Address string

	t              testing.TB
	command        *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Start starts `tidelta run`. The process is killed when the test ends.
func (s *Shop) Start(args ...string) *Process {
	s.t.Helper()
	address := s.settings["TIDELTA_LISTEN"]
	if address == "" {
		address = FreeAddress(s.t)
	}
	p := s.With("TIDELTA_LISTEN", address).Launch(append([]string{"run"}, args...)...)
	p.Address = address
	return p
}

// Launch starts any command without waiting for it.
func (s *Shop) Launch(args ...string) *Process {
	s.t.Helper()
	p := &Process{t: s.t, command: exec.CommandContext(s.alive, cmp.Or(s.binary, Binary), args...), exited: make(chan struct{})}
	p.command.Stdout, p.command.Stderr = &p.stdout, &p.stderr
	p.command.SysProcAttr = diesWithParent()
	p.command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TIDELTA_") })
	p.command.Env = append(p.command.Env, "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	for name, value := range s.settings {
		p.command.Env = append(p.command.Env, name+"="+value)
	}
	testbed.Must(s.t, p.command.Start())
	go func() {
		_ = p.command.Wait() // the Exit method reads the exit code later
		if p.crashed() {
			s.abort()
		}
		close(p.exited)
	}()
	s.t.Cleanup(func() {
		p.Kill()
		log := p.Log()
		if p.crashed() {
			s.t.Errorf("tidelta %s crashed", args[0])
		}
		if s.t.Failed() && log != "" {
			s.t.Logf("tidelta %s:\n%s", args[0], log[max(0, len(log)-8000):])
		}
	})
	return p
}

func (p *Process) crashed() bool {
	log := "\n" + p.Log()
	return strings.Contains(log, "WARNING: DATA RACE") || strings.Contains(log, "\npanic: ")
}

// Log is what the process has written to standard error so far.
func (p *Process) Log() string { return p.stderr.String() }

// Output is what the process has written to standard output so far.
func (p *Process) Output() string { return p.stdout.String() }

// PID returns the process id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

// Kill sends SIGKILL, and waits for the process to end.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.exited
}

// Stop sends SIGTERM, and expects a clean exit.
func (p *Process) Stop() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	if code := p.Exit(); code != 0 {
		p.t.Fatalf("SIGTERM gave exit code %d", code)
	}
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Exit waits for the process to end, and returns its exit code.
func (p *Process) Exit() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(2 * Patience):
		p.t.Fatalf("%s does not end", p.command.Args)
	}
	return p.command.ProcessState.ExitCode()
}

// Result is the exit code and the output of a finished command.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs a command to its end.
func (s *Shop) Run(args ...string) Result {
	s.t.Helper()
	p := s.Launch(args...)
	code := p.Exit()
	return Result{code, p.Output(), p.Log()}
}

// Must runs a command that has to succeed, and returns its standard output.
func (s *Shop) Must(args ...string) string {
	s.t.Helper()
	r := s.Run(args...)
	if r.Code != 0 {
		s.t.Fatalf("tidelta %s: exit code %d\n%.4000s%s", strings.Join(args, " "), r.Code, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

// Fails runs a command that has to end with the given exit code and print the given text.
func (s *Shop) Fails(code int, says string, args ...string) Result {
	s.t.Helper()
	r := s.Run(args...)
	if r.Code != code || !strings.Contains(r.Stdout+r.Stderr, says) {
		s.t.Fatalf("tidelta %s: want exit code %d and %q, got %d and\n%.4000s%s", strings.Join(args, " "), code, says, r.Code, r.Stdout, r.Stderr)
	}
	return r
}

// Wait runs `tidelta wait`, which returns when every reported change is searchable.
func (s *Shop) Wait() {
	s.t.Helper()
	s.Must("wait", "--timeout", Patience.String())
}

// WaitIsBlockedBy checks that `tidelta wait` times out with the given cause in its message. On a slow machine the command may
// time out at an earlier stage, so it is retried with longer and longer timeouts.
func (s *Shop) WaitIsBlockedBy(cause string) Result {
	s.t.Helper()
	for timeout := time.Second; ; timeout *= 2 {
		r := s.Fails(1, "", "wait", "--timeout", timeout.String())
		if strings.Contains(r.Stderr, cause) {
			return r
		}
		if timeout > Patience/4 {
			s.t.Fatalf("tidelta wait does not name %q:\n%s", cause, r.Stderr)
		}
	}
}

// Change commits SQL as the shop, and waits until it is searchable.
func (s *Shop) Change(sql string) {
	s.t.Helper()
	s.Exec(sql)
	s.Wait()
}

// Status returns the parsed output of `tidelta status --json`.
func (s *Shop) Status() (report status.Report) {
	s.t.Helper()
	testbed.Must(s.t, json.Unmarshal([]byte(s.Must("status", "--json")), &report))
	return report
}
