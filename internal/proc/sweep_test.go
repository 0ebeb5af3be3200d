//go:build unix

package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets scripts use the test binary for what POSIX utilities cannot do.
func TestMain(m *testing.M) {
	ServeWatchdog()
	switch os.Args[len(os.Args)-1] {
	case "guarded":
		beGuarded()
	case "job":
		job := exec.Command("/bin/sleep", "600")
		job.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		check(job.Start())
		fmt.Println(job.Process.Pid)
	case "daemon":
		fmt.Println(startSession().Process.Pid)
	case "nested":
		inner := NewScope([]string{"PATH=" + os.Getenv("PATH")})
		result, _ := inner.Run(context.Background(), Command{Script: self("daemon")})
		fmt.Print(result.Output)
	default:
		os.Exit(m.Run())
	}
}

func self(mode string) string {
	path, _ := os.Executable()
	return fmt.Sprintf("env GORACE=atexit_sleep_ms=0 '%s' %s 2>/dev/null", path, mode)
}

func startSession() *exec.Cmd {
	cmd := exec.Command("sleep", "600")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		panic(err)
	}
	return cmd
}

// background runs a script that prints the pid of what it leaves behind.
func background(t *testing.T, s *Scope, script string) int {
	t.Helper()
	output := run(t, s, Command{Script: script}).Output
	pid, err := strconv.Atoi(strings.TrimSpace(output))
	if err != nil || !alive(pid) {
		t.Fatalf("%s left nothing running: %q", script, output)
	}
	return pid
}

func awaitPid(t *testing.T, dir, name string) int {
	t.Helper()
	for range 5000 {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		if pid, err := strconv.Atoi(strings.TrimSpace(string(data))); err == nil {
			return pid
		}
		time.Sleep(5 * time.Millisecond)
	}
	t.Fatalf("%s was never written", name)
	return 0
}

func alive(pid int) bool {
	_, ok := inspect(pid)
	return ok
}

// runUntilPid starts a script and waits for it to write the file "pid".
func runUntilPid(ctx context.Context, t *testing.T, s *Scope, script string) (pid int, wait func() (Result, error)) {
	t.Helper()
	dir, done := t.TempDir(), make(chan struct{})
	var result Result
	var err error
	go func() {
		defer close(done)
		result, err = s.Run(ctx, Command{Script: script, Dir: dir})
	}()
	return awaitPid(t, dir, "pid"), func() (Result, error) { <-done; return result, err }
}

func TestTimeoutSparesEarlierServers(t *testing.T) {
	t.Parallel()
	s := newScope(t)
	server := background(t, s, "sleep 600 & echo $!")
	got := run(t, s, Command{Script: "trap 'exit 0' TERM; sleep 600", Timeout: 50 * time.Millisecond})
	if !got.TimedOut || got.ExitCode != -1 || !alive(server) {
		t.Errorf("got %+v, server alive: %t", got, alive(server))
	}
}

func TestCancelAsksFirstAndThenKills(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stubborn, wait := runUntilPid(ctx, t, newScope(t),
		`trap 'echo asked; exit' TERM; sh -c 'trap "" TERM; echo $$ >pid; exec sleep 600' & wait`)
	cancel()
	got, err := wait()
	if !errors.Is(err, context.Canceled) || got.Output != "asked\n" || alive(stubborn) {
		t.Errorf("got %+v, %v, grandchild alive: %t", got, err, alive(stubborn))
	}
}

func TestCloseEndsWhatWasLeftBehind(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"a background job":          "sleep 600 & echo $!",
		"one that ignores TERM":     "trap '' TERM; sleep 600 & echo $!",
		"one with no environment":   "env -i sleep 600 >/dev/null 2>&1 & echo $!",
		"one in its own group":      "env -i " + self("job"),
		"one in its own session":    self("daemon"),
		"one from a scope in scope": self("nested"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScope(t)
			pid := background(t, s, script)
			s.Close()
			if alive(pid) {
				t.Error("it is still running")
			}
		})
	}
}

func TestCloseEndsARunningCommand(t *testing.T) {
	s := newScope(t)
	_, wait := runUntilPid(t.Context(), t, s, "echo $$ >pid; exec env -i sleep 600")
	s.Close()
	if got, err := wait(); err != nil || got.Signal != "SIGTERM" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCloseSparesOtherScopes(t *testing.T) {
	closed, open := newScope(t), newScope(t)
	ours, theirs := background(t, closed, self("daemon")), background(t, open, self("daemon"))
	closed.Close()
	if alive(ours) || !alive(theirs) {
		t.Errorf("ours alive: %t, theirs alive: %t", alive(ours), alive(theirs))
	}
}

func TestRecycledPidIsNotSignalled(t *testing.T) {
	stranger := startSession()
	pid := stranger.Process.Pid
	now, _ := inspect(pid)
	earlier := identity{pid: pid, started: now.started - 1}

	endAll([]*group{{id: pid, exited: true, witnesses: []identity{earlier}}}, "")
	earlier.signal(syscall.SIGKILL)

	_ = stranger.Process.Signal(syscall.SIGUSR1)
	_ = stranger.Wait()
	if got := signalName(stranger.ProcessState); got != "SIGUSR1" {
		t.Errorf("it was ended by %s", got)
	}
}

func TestZombiesCountAsGone(t *testing.T) {
	unreaped := startSession()
	defer func() { _ = unreaped.Wait() }()
	pid := unreaped.Process.Pid

	endAll([]*group{{id: pid}}, "")

	search := sweep{known: map[identity]bool{}, sessions: map[int]bool{pid: true}}
	if found := search.find(); len(found) > 0 {
		t.Errorf("still waiting for %+v", found)
	}
}
