//go:build unix

package proc

import (
	"context"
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

// beGuarded is a run that locks a file, runs $SCRIPT $TIMES times and waits to be killed.
func beGuarded() {
	lock, _ := os.Create("lock")
	check(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	w, err := StartWatchdog(lock)
	check(err)
	git := exec.Command("sleep", "600")
	git.Env = []string{w.Marker()}
	check(git.Start())
	check(os.WriteFile("pids", fmt.Appendln(nil, git.Process.Pid), 0o600))
	check(os.WriteFile("watchdog", fmt.Appendln(nil, w.process.Process.Pid), 0o600))

	s := w.NewScope([]string{"PATH=" + os.Getenv("PATH")})
	if dir := os.Getenv("WRITABLE"); dir != "" {
		s.Confine(&Sandbox{Writable: []string{dir}})
	}
	times, _ := strconv.Atoi(os.Getenv("TIMES"))
	for range max(times, 1) {
		_, err = s.Run(context.Background(), Command{Script: os.Getenv("SCRIPT")})
		check(err)
	}
	check(os.WriteFile("ready", []byte("1"), 0o600))
	_ = git.Wait()
	w.Close()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// guardedRun is a process in beGuarded. Its script adds pids to the file "pids".
type guardedRun struct {
	*exec.Cmd
	t *testing.T
}

func startGuarded(t *testing.T, dir, script string, env ...string) guardedRun {
	binary, _ := os.Executable()
	cmd := exec.Command(binary, "guarded")
	cmd.Dir, cmd.Env = dir, append([]string{"PATH=" + os.Getenv("PATH"), "SCRIPT=" + script}, env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check(cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	return guardedRun{cmd, t}
}

// kill signals target and expects no survivor by the time that the lock is free.
func (r guardedRun) kill(target int) {
	r.t.Helper()
	check(syscall.Kill(target, syscall.SIGKILL))
	_ = r.Wait()
	lock, err := os.Open(filepath.Join(r.Dir, "lock"))
	check(err)
	defer lock.Close()
	check(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))

	pids, err := os.ReadFile(filepath.Join(r.Dir, "pids"))
	check(err)
	for field := range strings.FieldsSeq(string(pids)) {
		pid, err := strconv.Atoi(field)
		check(err)
		if survivor, ok := inspect(pid); ok {
			r.t.Errorf("%d of %q survived", pid, pids)
			survivor.signal(syscall.SIGKILL)
		}
	}
}

// leftovers are scripts that leave something running for a watchdog to find.
var leftovers = map[string]string{
	"a running command":         "echo $$ >>pids; echo 1 >ready; exec env -i sleep 600",
	"one that ignores TERM":     "trap '' TERM; sleep 600 & echo $! >>pids",
	"one with no environment":   "env -i sleep 600 >/dev/null 2>&1 & echo $! >>pids",
	"one in its own group":      "env -i " + self("job") + " >>pids",
	"one in its own session":    self("daemon") + " >>pids",
	"one from a scope in scope": self("nested") + " >>pids",
}

func TestNothingOutlivesAKilledRun(t *testing.T) {
	for name, script := range leftovers {
		t.Run(name, func(t *testing.T) {
			r := startGuarded(t, t.TempDir(), script)
			awaitPid(t, r.Dir, "ready")
			r.kill(r.Process.Pid)
		})
	}
}

func TestNothingOutlivesAKilledProcessGroup(t *testing.T) {
	r := startGuarded(t, t.TempDir(), leftovers["one with no environment"])
	awaitPid(t, r.Dir, "ready")
	r.kill(-r.Process.Pid)
}

func TestNothingOutlivesAKillAtAnyMoment(t *testing.T) {
	for moment := range 30 {
		r := startGuarded(t, t.TempDir(), `exec env -i sh -c 'sleep 600 & echo $$ $! >>pids'`, "TIMES=200")
		awaitPid(t, r.Dir, "watchdog")
		time.Sleep(time.Duration(moment) * 700 * time.Microsecond)
		r.kill(r.Process.Pid)
	}
}

func TestWatchdogSparesWhatIsNotItsOwn(t *testing.T) {
	r := startGuarded(t, t.TempDir(), "true")
	awaitPid(t, r.Dir, "ready")
	theirs := background(t, startWatchdog(t).NewScope([]string{"PATH=" + os.Getenv("PATH")}), self("daemon"))
	r.kill(r.Process.Pid)
	p, ok := inspect(theirs)
	if !ok {
		t.Fatal("another run's daemon was killed")
	}
	p.signal(syscall.SIGKILL)
}

func TestWatchdogSparesARecycledSession(t *testing.T) {
	stranger := startSession()
	now, _ := inspect(stranger.Process.Pid)
	stale := fmt.Sprintf(`{"Session":%d,"Running":true,"Members":{"%[1]d":%d}}`, now.pid, now.started-1)
	groups := readReports(strings.NewReader(stale + `{"Sess`))
	newSweep(groups, "").end(syscall.SIGKILL, 0)

	_ = stranger.Process.Signal(syscall.SIGUSR1)
	_ = stranger.Wait()
	if got := signalName(stranger.ProcessState); got != "SIGUSR1" || len(groups) != 1 {
		t.Errorf("it was ended by %s, with %d sessions read", got, len(groups))
	}
}

func startWatchdog(t testing.TB, hold ...*os.File) *Watchdog {
	w, err := StartWatchdog(hold...)
	check(err)
	t.Cleanup(w.Close)
	return w
}

// awaitReading writes more than a pipe holds, so the watchdog has come up by the time that it returns.
func awaitReading(w *Watchdog) {
	_, err := w.pipe.WriteString(strings.Repeat(" ", 2*pipeCapacity))
	check(err)
}

func TestWatchdogOutlastsScopesAndPoliteSignals(t *testing.T) {
	w := startWatchdog(t)
	pid := w.process.Process.Pid
	awaitReading(w)
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		check(syscall.Kill(pid, sig))
	}
	s := w.NewScope(nil)
	background(t, s, "sleep 600 & echo $!")
	s.Close()

	check(w.pipe.Close())
	if err := w.process.Wait(); err != nil {
		t.Errorf("it did not last until the end of the pipe: %v", err)
	}
}

func TestWatchdogInheritsOnlyOuterMarkers(t *testing.T) {
	t.Setenv("SOME_KEY", "secret")
	t.Setenv(markerPrefix+"OUTER", "1")
	w := startWatchdog(t)
	awaitReading(w)
	pid := w.process.Process.Pid
	if key, outer := hasEnv(pid, "SOME_KEY=secret"), hasEnv(pid, markerPrefix+"OUTER=1"); key || !outer {
		t.Errorf("has the key: %t, has the marker: %t", key, outer)
	}
}

func TestCloseFreesTheLockAndKillsNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	lock := func() (*os.File, error) {
		file, err := os.Create(path)
		check(err)
		t.Cleanup(func() { _ = file.Close() })
		return file, syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	}
	held, _ := lock()
	w := startWatchdog(t, held)
	check(held.Close())
	s := w.NewScope(nil)
	defer s.Close()
	pid := background(t, s, "sleep 600 & echo $!")

	_, before := lock()
	w.Close()
	if _, after := lock(); before == nil || after != nil || !alive(pid) {
		t.Errorf("locking before: %v, after: %v; job alive: %t", before, after, alive(pid))
	}
}

func TestGuardedCommandsRunAlikeEvenIfTheWatchdogDies(t *testing.T) {
	const script = `read line; echo "$0 $# $?"; missing-program; kill -USR1 $$`
	want := run(t, newScope(t), Command{Script: script})
	w := startWatchdog(t)
	s := w.NewScope([]string{"PATH=" + os.Getenv("PATH")})
	defer s.Close()
	for range 3 {
		got := run(t, s, Command{Script: script})
		if got.Duration = want.Duration; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		_ = w.process.Process.Kill()
	}
}
