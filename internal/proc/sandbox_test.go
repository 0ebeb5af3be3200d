//go:build e2e && linux

package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func confined(t testing.TB, sandbox Sandbox) *Scope {
	s := startWatchdog(t).NewScope([]string{"PATH=" + os.Getenv("PATH")})
	t.Cleanup(s.Close)
	s.Confine(&sandbox)
	return s
}

func expect(t *testing.T, s *Scope, dir string, succeeds bool, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		if got := run(t, s, Command{Script: script, Dir: dir}); (got.ExitCode == 0) != succeeds {
			t.Errorf("%s: got %+v", script, got)
		}
	}
}

func TestProbeFindsAWorkingSandbox(t *testing.T) {
	if err := ProbeSandbox(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestOnlyWritableFoldersCanChange(t *testing.T) {
	top := tree(t, "project/a", "outside/a")
	s := confined(t, Sandbox{Writable: []string{top + "/project", top + "/missing"}, ReadOnly: []string{top + "/project/missing"}})
	expect(t, s, top, true, "echo x >project/a", "cat outside/a >/dev/null", "echo x >/dev/stdout", "ln -s ../outside project/link",
		"grep -q 'CapEff:.0*$' /proc/self/status")
	expect(t, s, top, false, "echo x >outside/a", "rm outside/a", "chmod 700 outside/a", "echo x >project/link/a", "mkdir missing",
		"test -w /proc/sys/kernel/hostname")
}

func TestReadOnlyPathsHoldInAProjectUnderTheTemporaryFolder(t *testing.T) {
	top := tree(t, "project/pkg/sub/a_test.go", "project/runs/log", "project/a.go")
	project := top + "/project"
	s := confined(t, Sandbox{
		Writable: []string{project, os.TempDir()},
		ReadOnly: []string{project + "/pkg/sub/a_test.go", project + "/runs", project + "/later"},
	})
	expect(t, s, project, true, "touch pkg/sub/b.go ../beside", "ln a.go pkg/sub/linked.go", "touch later")
	expect(t, s, project, false, "echo x >pkg/sub/a_test.go", "rm pkg/sub/a_test.go", "mv a.go pkg/sub/a_test.go", "ln pkg/sub/a_test.go alias",
		"touch runs/new", "rm -r runs", "echo x >later",
		"mv runs old", "mv pkg/sub pkg/old", "mv pkg old", "mv ../project ../old", "mv "+top+" "+top+"-old")
}

func TestProcGivesNoWayRound(t *testing.T) {
	top := tree(t, "a")
	s := confined(t, Sandbox{})
	parent := fmt.Sprint("/proc/", os.Getpid())
	scripts := []string{"echo x >" + parent + "/root" + top + "/a", "head -c 0 " + parent + "/environ"}
	expect(t, newScope(t), top, true, scripts...)
	expect(t, s, top, false, scripts...)

	wider := background(t, confined(t, Sandbox{Writable: []string{top}}), "sleep 600 & echo $!")
	expect(t, s, top, false, fmt.Sprintf("echo x >/proc/%d/root%s/a", wider, top))
}

func TestSandboxKeepsExitCodesAndTimeouts(t *testing.T) {
	s := confined(t, Sandbox{})
	for script, want := range map[string]Result{
		"echo a; echo b >&2": {Output: "a\nb\n"},
		"exit 1":             {ExitCode: 1},
		"sleep 600 & exit 1": {ExitCode: 1},
		"exit 137":           {ExitCode: 137},
		"kill -KILL $$":      {ExitCode: 137},
	} {
		got := run(t, s, Command{Script: script})
		if got.Duration = 0; got != want {
			t.Errorf("%s: got %+v, want %+v", script, got, want)
		}
	}
	if got := run(t, s, Command{Script: "sleep 600", Timeout: 50 * time.Millisecond}); !got.TimedOut || got.ExitCode != -1 {
		t.Errorf("got %+v", got)
	}
}

func TestCancelInASandboxAsksFirstAndThenKills(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stubborn, wait := runUntilPid(ctx, t, confined(t, Sandbox{Writable: []string{os.TempDir()}}),
		`trap 'echo asked; exit' TERM; sh -c 'trap "" TERM; echo $$ >pid; exec sleep 600' & wait`)
	cancel()
	if got, err := wait(); !errors.Is(err, context.Canceled) || got.Output != "asked\n" || alive(stubborn) {
		t.Errorf("got %+v, %v, grandchild alive: %t", got, err, alive(stubborn))
	}
}

func TestServersLastUntilKilledOrClosed(t *testing.T) {
	s := confined(t, Sandbox{})
	killed, bare, daemon := background(t, s, "sleep 600 & echo $!"), background(t, s, "env -i sleep 600 & echo $!"), background(t, s, self("daemon"))
	run(t, s, Command{Timeout: time.Minute, Script: fmt.Sprintf("kill %d && while grep -qs '^State:.[RSD]' /proc/%[1]d/status; do :; done", killed)})
	if alive(killed) || !alive(bare) || !alive(daemon) {
		t.Errorf("alive after kill: %t, %t, %t", alive(killed), alive(bare), alive(daemon))
	}
	s.Close()
	if alive(bare) || alive(daemon) {
		t.Errorf("alive after Close: %t, %t", alive(bare), alive(daemon))
	}
}

func TestNothingInASandboxOutlivesAKilledRun(t *testing.T) {
	for name, script := range leftovers {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			r := startGuarded(t, dir, script, "WRITABLE="+dir)
			awaitPid(t, dir, "ready")
			r.kill(r.Process.Pid)
		})
	}
}

func TestInstalledToolchainsWorkInANewHome(t *testing.T) {
	for program, script := range map[string]string{
		"go":    "go mod init a && echo 'package a' >a.go && go build && touch $(go env GOMODCACHE)/a",
		"npm":   `echo '{"name":"a","version":"1.0.0"}' >package.json && npm pack --offline && npm cache add --offline ./a-1.0.0.tgz`,
		"cargo": "cargo init --lib --vcs none --name a && cargo check --offline",
	} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(err)
			}
			home, project := t.TempDir(), t.TempDir()
			realHome, _ := os.UserHomeDir()
			env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + t.TempDir(), "RUSTUP_HOME=" + filepath.Join(realHome, ".rustup")}
			writable := []string{project}
			for _, folder := range ScratchFolders(getenvOf(env...)) {
				if !inside(home, folder) {
					writable = append(writable, folder)
				}
			}
			s := NewScope(env)
			defer s.Close()
			s.Confine(&Sandbox{Writable: writable})
			expect(t, s, project, true, script)
			expect(t, s, project, false, "touch ~/.profile")
		})
	}
}

func BenchmarkSandbox(b *testing.B) {
	for _, n := range []int{0, 10, 5000} {
		b.Run(fmt.Sprint(n, " read-only files"), func(b *testing.B) {
			top, files := manyTests(b, n)
			s := confined(b, Sandbox{Writable: []string{top}, ReadOnly: files})
			for b.Loop() {
				run(b, s, Command{Script: "true"})
			}
		})
	}
}
