//go:build unix

package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func newScope(t testing.TB) *Scope {
	s := NewScope([]string{"PATH=" + os.Getenv("PATH")})
	t.Cleanup(s.Close)
	return s
}

func run(t testing.TB, s *Scope, c Command) Result {
	t.Helper()
	result, err := s.Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestResultSaysHowTheShellEnded(t *testing.T) {
	for script, want := range map[string]Result{
		"echo a; echo b >&2; echo c": {Output: "a\nb\nc\n"},
		"printf half; exit 3":        {Output: "half", ExitCode: 3},
		"kill -KILL $$":              {ExitCode: -1, Signal: "SIGKILL"},
		`printf 'caf\351!'`:          {Output: "caf\uFFFD!"},
	} {
		got := run(t, newScope(t), Command{Script: script})
		if got.Duration = 0; got != want {
			t.Errorf("%s: got %+v, want %+v", script, got, want)
		}
	}
}

func TestMissingFolderIsNamed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "gone")
	_, err := newScope(t).Run(t.Context(), Command{Script: "true", Dir: dir})
	if err == nil || !strings.Contains(err.Error(), dir+": no such folder") {
		t.Errorf("got %v", err)
	}
}

func TestCommandsSeeOnlyTheScopesEnvironment(t *testing.T) {
	t.Setenv("HIDDEN", "secret")
	s := NewScope([]string{"GIVEN=yes"})
	defer s.Close()
	if got := run(t, s, Command{Script: `echo "$GIVEN,$HIDDEN"`}).Output; got != "yes,\n" {
		t.Errorf("got %q", got)
	}
}

func TestNothingWaitsForAPerson(t *testing.T) {
	s := NewScope([]string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=sleep 600 #", "PAGER=sleep 600"})
	defer s.Close()
	for script, want := range map[string]string{
		"read line || echo no input":                                             "no input",
		"(: </dev/tty) 2>/dev/null || echo no terminal":                          "no terminal",
		"echo paged | $PAGER":                                                    "paged",
		"git init -q; git -c user.name=a -c user.email=a@b commit --allow-empty": "empty commit message",
		`printf 'protocol=https\nhost=example.invalid\n' | git credential fill`:  "terminal prompts disabled",
	} {
		got := run(t, s, Command{Script: script, Dir: t.TempDir(), Timeout: 30 * time.Second})
		if got.TimedOut || !strings.Contains(got.Output, want) {
			t.Errorf("%s: got %+v, want %q", script, got, want)
		}
	}
}

func TestFloodKeepsBothEndsInBoundedMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := run(t, newScope(t), Command{Script: "echo first; dd if=/dev/zero bs=1000000 count=200 2>/dev/null; echo last", MaxOutput: 300})
	runtime.ReadMemStats(&after)

	cut := fmt.Sprintf("%d bytes cut", 200_000_000+len("first\nlast\n")-300)
	if !strings.HasPrefix(got.Output, "first\n") || !strings.HasSuffix(got.Output, "last\n") || !strings.Contains(got.Output, cut) {
		t.Errorf("got %q", got.Output)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 5<<20 {
		t.Errorf("allocated %d bytes", used)
	}
}

func TestCutNeverSplitsACharacter(t *testing.T) {
	text := strings.Repeat("汉😀é", 20)
	for limit := 1; limit <= len(text); limit++ {
		kept := ends{limit: limit}
		for i := range len(text) {
			_, _ = kept.Write([]byte{text[i]})
		}
		got := kept.take()
		if strings.ContainsRune(got, utf8.RuneError) || (got == text) != (limit == len(text)) {
			t.Fatalf("limit %d: got %q", limit, got)
		}
	}
}

func TestRunReturnsAllOutputThoughThePipeStaysOpen(t *testing.T) {
	s := newScope(t)
	for range 20 {
		got := run(t, s, Command{Script: "sleep 600 & dd if=/dev/zero bs=50000 count=1 2>/dev/null; echo ok"})
		if len(got.Output) != 50003 || got.ExitCode != 0 {
			t.Fatalf("got %d bytes, exit code %d", len(got.Output), got.ExitCode)
		}
	}
}

func TestRunReturnsThoughABackgroundJobFloods(t *testing.T) {
	got := run(t, newScope(t), Command{Script: "yes & exit 4", MaxOutput: 100})
	if got.ExitCode != 4 || len(got.Output) > 200 {
		t.Errorf("got %+v", got)
	}
}

func TestBackgroundJobMayKeepWriting(t *testing.T) {
	s, dir := newScope(t), t.TempDir()
	run(t, s, Command{Dir: dir, Script: "mkfifo go; (read x <go; dd if=/dev/zero bs=1000000 count=5 && echo $$ >survived) &"})
	if got := run(t, s, Command{Dir: dir, Script: "echo >go"}); got.Output != "" {
		t.Errorf("the next command got %d bytes of it", len(got.Output))
	}
	awaitPid(t, dir, "survived")
}

func TestFinishedCommandsHoldNothing(t *testing.T) {
	s := newScope(t)
	run(t, s, Command{Script: "echo hello"})
	if len(s.jobs) != 0 {
		t.Errorf("%d jobs are held", len(s.jobs))
	}
}

func BenchmarkRun(b *testing.B) {
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			if _, err := exec.Command("sh", "-c", "true").CombinedOutput(); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("scope", func(b *testing.B) {
		s := newScope(b)
		for b.Loop() {
			run(b, s, Command{Script: "true"})
		}
	})
	b.Run("guarded scope", func(b *testing.B) {
		s := startWatchdog(b).NewScope(nil)
		defer s.Close()
		for b.Loop() {
			run(b, s, Command{Script: "true"})
		}
	})
	b.Run("scope and close", func(b *testing.B) {
		s := newScope(b)
		for b.Loop() {
			run(b, s, Command{Script: "true"})
			s.Close()
		}
	})
}
