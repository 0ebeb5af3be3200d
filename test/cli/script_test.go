//go:build unix

// The scripts in testdata drive the real binary. Each starts in a new git
// repository that holds its files. The file called "model" is rig.Model's
// script, and must have been played to its end when the test is over.
package cli_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) {
	testscript.Run(t, params("testdata"))
}

func TestMishaps(t *testing.T) {
	testscript.Run(t, params("testdata/mishaps"))
}

func TestMishapsInADirtyRepositoryWithASubmodule(t *testing.T) {
	p := params("testdata/mishaps")
	p.Setup = func(env *testscript.Env) error {
		err := setUp(env)
		env.Defer(func() {
			if out, err := shell(env, "cat dirty staged lib/code; git diff --cached --name-only"); out != "mine\nmine\nmine\nstaged\n" {
				env.T().Fatal("the user's uncommitted work was disturbed: ", out, err)
			}
		})
		_, makeErr := shell(env, `git init -q lib; echo 1 | tee dirty staged lib/code; git -C lib add code; git -C lib commit -qm lib
			git submodule -q add ./lib lib; git submodule -q absorbgitdirs; git add -A; git commit -qm more
			echo mine | tee dirty staged lib/code; git add staged`)
		return errors.Join(err, makeErr)
	}
	testscript.Run(t, p)
}

func shell(env *testscript.Env, script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = env.WorkDir, env.Vars
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func params(dir string) testscript.Params {
	return testscript.Params{
		Dir: dir, Setup: setUp, RequireExplicitExec: true,
		// The one condition is [sandbox].
		Condition: func(string) (bool, error) { return false, nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"ralphflow": run, "recover": runRecovery, "field": field, "asked": asked, "await": await, "gone": gone,
			"spawn": spawn, "signal": signal, "reap": reap, "expect": expect, "type": typeLine,
		},
	}
}

// world is what a script's commands share.
type world struct {
	model   *rig.Model
	names   []string
	spawned map[string]*child
}

func worldOf(ts *testscript.TestScript) *world { return ts.Value("world").(*world) }

func setUp(env *testscript.Env) error {
	w := &world{model: &rig.Model{}, spawned: map[string]*child{}}
	env.Values["world"] = w
	scriptPath := filepath.Join(env.WorkDir, "model")
	script, _ := os.ReadFile(scriptPath)
	w.model.Load(string(script))
	server := httptest.NewServer(w.model)
	// $OUT is for what a test keeps outside the project.
	outside, err := os.MkdirTemp("", "ralphflow-test-")
	env.Defer(func() {
		for _, child := range w.spawned {
			_ = child.cmd.Process.Kill()
		}
		server.CloseClientConnections()
		server.Close()
		_ = os.RemoveAll(outside)
		if problems := w.model.Problems(); len(problems) > 0 {
			env.T().Fatal(strings.Join(problems, "\n"))
		}
	})
	env.Vars = append(env.Vars, rig.Env(filepath.Join(outside, "home"), server.URL)...)
	env.Vars = append(env.Vars, "OUT="+outside, "TMPDIR="+outside, "URL="+server.URL)
	for _, entry := range env.Vars {
		name, _, _ := strings.Cut(entry, "=")
		w.names = append(w.names, name)
	}
	_, commitErr := shell(env, "mkdir $HOME; rm -f model; git init -q -b main; git add -A; git commit -q --allow-empty -m first")
	return errors.Join(err, commitErr)
}

// run is "ralphflow [=CODE] ARGS": the binary must exit with CODE, or 0. It sets
// $RUN, and $FILES to that run's folder, from the first id that is printed.
func run(ts *testscript.TestScript, _ bool, args []string) {
	want := 0
	if len(args) > 0 && strings.HasPrefix(args[0], "=") {
		want, args = number(ts, args[0][1:]), args[1:]
	}
	checkExit(ts, ts.Exec(rig.Binary, args...), want)
	noteRun(ts, ts.ReadFile("stdout"))
}

var runID = regexp.MustCompile(`\b\d{8}-\d{6}-\w{4}\b`)

func noteRun(ts *testscript.TestScript, output string) {
	if id := runID.FindString(output); id != "" {
		ts.Setenv("RUN", id)
		ts.Setenv("FILES", ".ralph-flow/runs/"+id)
	}
}

func checkExit(ts *testscript.TestScript, err error, want int) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

// runRecovery is "recover": it runs the command that the last output offered for
// getting back what was undone.
func runRecovery(ts *testscript.TestScript, _ bool, _ []string) {
	_, command, found := strings.Cut(ts.ReadFile("stdout"), "To get that back: ")
	if command, _, _ = strings.Cut(command, "\n"); !found {
		ts.Fatalf("no command was offered")
	}
	ts.Check(ts.Exec("sh", "-c", command))
}

// field is "field [-soon] PATH=VALUE...", of the newest run's `status --json`.
func field(ts *testscript.TestScript, _ bool, args []string) {
	if args[0] == "-soon" {
		eventually(ts, "waiting for "+strings.Join(args[1:], " "), func() bool { return compareStatus(ts, args[1:]) == nil })
	} else {
		ts.Check(compareStatus(ts, args))
	}
}

func compareStatus(ts *testscript.TestScript, args []string) error {
	run(ts, false, []string{"status", "--json"})
	var status any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &status))
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		value := status
		for key := range strings.SplitSeq(path, ".") {
			var found bool
			if list, ok := value.([]any); ok {
				value = list[number(ts, key)]
			} else if value, found = value.(map[string]any)[key]; !found {
				return fmt.Errorf("status has no %s", path)
			}
		}
		if got := fmt.Sprint(value); got != want {
			return fmt.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	return nil
}

// asked is "asked WHO COUNT", or "[!] asked WHO N PATTERN..." of the Nth request.
func asked(ts *testscript.TestScript, negated bool, args []string) {
	requests, n := worldOf(ts).model.Requests(args[0]), number(ts, args[1])
	if len(requests) < n || (len(args) == 2 && len(requests) != n) {
		ts.Fatalf("%s made %d requests", args[0], len(requests))
	}
	for _, pattern := range args[2:] {
		if regexp.MustCompile("(?m)"+pattern).MatchString(requests[n-1]) == negated {
			ts.Fatalf("match for %q is %v in:\n%s", pattern, negated, requests[n-1])
		}
	}
}

// await is "await FILE" until it has content, or "await WHO N" for N requests.
func await(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, "waiting for "+strings.Join(args, " "), func() bool {
		if len(args) == 2 {
			return len(worldOf(ts).model.Requests(args[0])) >= number(ts, args[1])
		}
		info, err := os.Stat(ts.MkAbs(args[0]))
		return err == nil && info.Size() > 0
	})
}

// gone is "gone [-soon] PIDFILE": the process has ended.
func gone(ts *testscript.TestScript, _ bool, args []string) {
	pid := strings.TrimSpace(ts.ReadFile(args[len(args)-1]))
	ended := func() bool { return !rig.Alive(number(ts, pid)) }
	if args[0] == "-soon" {
		eventually(ts, "waiting for the end of process "+pid, ended)
	} else if !ended() {
		ts.Fatalf("process %s is still running", pid)
	}
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up %s", what)
		}
	}
}
