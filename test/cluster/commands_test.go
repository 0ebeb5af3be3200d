//go:build e2e && linux

package cluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestSteerReachesTheAgentAndCancelEndsItsProcesses(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	model := scripted(fmt.Sprintf(`
		do sh env >%[1]s/env; until test -e %[1]s/go; do sleep 0.1; done
		do:tabs sh echo $$ >%[1]s/new; mv %[1]s/new %[1]s/pid; exec sleep 600`, dir))
	f := newFarm(t, sharedServer(), "steps: [{id: a, do: Work.}]", model)
	f.worker()
	f.exits(0, "start", "w.yaml", "--detach")
	eventually(t, "the agent began", func() bool { return exists(dir + "/env") })
	f.exits(0, "steer", "use tabs")
	contains(t, f.exits(2, "continue", "--model", "other"), "is running")
	watcher := f.background("continue")
	eventually(t, "the watcher attached", func() bool { return strings.Contains(watcher.output(), "use tabs") })
	f.Run("touch", dir+"/go")
	eventually(t, "the agent heard", func() bool { return exists(dir + "/pid") })
	pid, _ := strconv.Atoi(f.Run("cat", dir+"/pid"))

	contains(t, f.exits(0, "cancel"), "Cancelled run")
	equal(t, rig.Alive(pid), false)
	equal(t, watcher.exit(), 4)
	if env := f.Run("cat", dir+"/env"); strings.Contains(env, "TEMPORAL_A") || strings.Contains(env, "dummy-key") {
		t.Errorf("an agent has:\n%s", env)
	}
}

func TestABudgetHoldsOverAllWorkersUntilItIsRaised(t *testing.T) {
	t.Parallel()
	model := scripted("do* sh echo $RANDOM $$")
	f := newFarm(t, sharedServer(), "steps: [{id: each, for_each: [a, b], max_parallel: 2, do: Work.}]", model)
	f.worker("--slots", "1")
	f.worker("--slots", "1")
	contains(t, f.exits(3, "start", "w.yaml", "--max-tokens", "5000"), "--max-tokens")
	status := statusOf(f.Project)
	equal(t, status.PauseReason, engine.PauseBudget)
	// Each worker may have had one call under way.
	if perCall := (status.Usage.InputTokens + status.Usage.OutputTokens) / status.Usage.Calls; len(model.Requests("do")) > 5000/perCall+4 {
		t.Errorf("%d calls of about %d tokens", len(model.Requests("do")), perCall)
	}
	model.Load("do* done Done.")
	f.exits(0, "continue", "--max-tokens", "1000000")
}

func TestCommitsOfAProjectInASubfolderFollowItsGatesAndRewinds(t *testing.T) {
	t.Parallel()
	f := newFarm(t, sharedServer(), "", scripted(""))
	told := filepath.Join(t.TempDir(), "told")
	f.Write("app/.ralph-flow/memory/note.md", "A note.")
	f.Write("app/.ralph-flow/config.yaml", "worktree_setup: touch installed\nnotify: [{command: cat >>"+told+"}]")
	f.Write("app/.gitignore", "installed\nsecret\n")
	f.Write("app/w.yaml", `
manual_step: [two]
steps:
  - {id: one, run: cat ../README draft >>one, verify: test -e installed -a ! -e secret}
  - {id: two, run: echo 2 >>two}`)
	f.Run("sh", "-ec", "git add -A; git commit -qm second; echo mine >app/draft; touch app/secret")
	f.Dir = filepath.Join(f.Dir, "app")
	f.worker()
	contains(t, f.exits(0, "start", "w.yaml", "--commit", "--detach"), "uncommitted changes")
	eventually(t, "the run paused", func() bool {
		return strings.Contains(f.Run("git", "-C", f.remote, "for-each-ref"), "/log-")
	})
	f.exits(3, "continue") // It had not been seen to pause, so this approves nothing.
	f.exits(3, "continue", "--reject", "Again.")
	contains(t, f.exits(0, "diff"), "+2\n+2\n")
	f.exits(0, "rewind", "two", "--reason", "Once is enough.")
	f.exits(3, "continue")
	f.exits(0, "continue")
	equal(t, f.onBranch("app/one")+f.onBranch("app/two")+f.onBranch("app/.ralph-flow/memory/note.md"), "A project.\nmine2A note.")
	equal(t, f.Run("git", "log", "--format=%s", "main..ralphflow/"+f.run()), "two: w\none: w\nUncommitted changes that the run started from")
	eventually(t, "the end was announced", func() bool { return strings.Contains(f.Run("cat", told), `"completed"`) })
	equal(t, strings.Count(f.Run("cat", told), `"completed"`), 1)
	contains(t, f.Run("cat", told), "ralphflow-cluster continue", `"app"`)
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	t.Parallel()
	f := newFarm(t, sharedServer(), "manual_step: [a]\nsteps: [{id: a, run: touch a}, {id: b, do: Work.}]", scripted("do done Done."))
	contains(t, f.exits(1, "start", "w.yaml", "--temporal", "127.0.0.1:1"), "no Temporal server answers at 127.0.0.1:1")
	contains(t, f.exits(2, "start", "w.yaml", "--namespace", "other"), `no namespace "other"`)
	contains(t, f.exits(2, "start", "w.yaml", "--remote", "upstream"), `"upstream" is no remote`)
	contains(t, f.exits(2, "start", "w.yaml", "--remote", "https://me:secret@127.0.0.1:1/r"), "credential helper")
	contains(t, f.exits(2, "start", "w.yaml", "--remote", "https://me:100%sure@127.0.0.1:1/r"), "credential helper")
	contains(t, f.exits(1, "start", "w.yaml", "--remote", "git://127.0.0.1:1/r"), "failed for the remote git://127.0.0.1:1/r")
	contains(t, f.exits(1, "start", "w.yaml"), "no worker answers on task queue", "ralphflow-cluster worker")

	worker := f.worker()
	contains(t, f.exits(2, "start", "w.yaml", "--runner", "codex"), "on worker", "codex is not on PATH")
	contains(t, exits(f.Project, 1, "ralphflow", "status"), "no runs yet")
	equal(t, f.Run("git", "ls-remote", "origin")+f.Run("git", "for-each-ref", "refs/ralphflow"), "")
	f.exits(3, "start", "w.yaml")

	if err := os.Rename(f.remote, f.remote+"-away"); err != nil {
		t.Fatal(err)
	}
	contains(t, f.exits(1, "continue"), "could not go on", "failed for the remote", "ralphflow-cluster continue")
	equal(t, statusOf(f.Project).Status, engine.Interrupted)
	equal(t, worker.end(syscall.SIGTERM), 0)
}

func TestARunOutlastsAHalfDonePushAndEndsWhenTerminated(t *testing.T) {
	t.Parallel()
	f := newFarm(t, sharedServer(), "manual_step: [b]\nsteps: [{id: a, run: touch a}, {id: b, run: touch b}]", scripted(""))
	f.Env = append(f.Env, "OPENAI_API_KEY=the-starters-key")
	f.worker()
	// The first commit arrives, and its worker is told that it did not.
	hook := filepath.Join(f.remote, "hooks", "update")
	script := "#!/bin/sh\ncase $1 in refs/heads/*) test -e once || { touch once; git update-ref $1 $3; exit 1; };; esac\n"
	if err := errors.Join(os.MkdirAll(filepath.Dir(hook), 0o700), os.WriteFile(hook, []byte(script), 0o700)); err != nil {
		t.Fatal(err)
	}
	f.exits(0, "start", "w.yaml", "--commit", "--detach")
	eventually(t, "the run stopped", func() bool {
		return strings.Contains(f.Run("git", "-C", f.remote, "for-each-ref"), "/log-")
	})
	f.exits(0, "steer", "Use the-starters-key.")
	f.exits(3, "continue") // Steering did not show the gate.
	equal(t, f.Run("git", "-C", f.remote, "log", "--format=%s", "-1", "ralphflow/"+f.run()), "a: w")

	if out, err := f.server.command("workflow", "terminate", "--address", f.server.address(), "-w", "ralphflow/"+f.run()).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	contains(t, f.exits(0, "logs"), "Use [redacted].", "terminated in Temporal")
	equal(t, statusOf(f.Project).Status, engine.Cancelled)
}
