//go:build e2e && linux

package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

// beforeFetches has the project's commands, and not its workers, run a script before each git fetch.
func (f *farm) beforeFetches(script string) {
	git, err := exec.LookPath("git")
	if err != nil {
		f.Fatal(err)
	}
	bin := f.TempDir()
	writeScript(f, filepath.Join(bin, "git"), fmt.Sprintf(`case " $* " in *" fetch "*) %s;; esac; exec %s "$@"`, script, git))
	i := slices.IndexFunc(f.Env, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") })
	f.Env[i] = "PATH=" + bin + ":" + strings.TrimPrefix(f.Env[i], "PATH=")
}

func writeScript(tb testing.TB, path, script string) {
	// Were this process to write it, a parallel test's child could hold it open, and it could not be run.
	if out, err := exec.Command("sh", "-ec", `mkdir -p "${1%/*}"; printf '#!/bin/sh\n%s\n' "$2" >"$1"; chmod +x "$1"`, "sh", path, script).CombinedOutput(); err != nil {
		tb.Fatalf("%v: %s", err, out)
	}
}

func (p *process) says(tb testing.TB, text string) {
	tb.Helper()
	eventually(tb, "it said "+text, func() bool { return strings.Contains(p.output(), text) })
}

// stuckWorkflow leaves a file and a transcript to be fetched, and then works until it is stopped.
func stuckWorkflow(dir string) string {
	return fmt.Sprintf(`
steps:
  - {id: a, run: "until test -e %[1]s/go; do sleep 0.1; done; echo made >a"}
  - {id: b, do: Work.}
  - {id: c, run: "echo $$ >%[1]s/new; mv %[1]s/new %[1]s/pid; exec sleep 600"}`, dir)
}

// goOn lets a stuckWorkflow reach its last step, and returns that one's process.
func (f *farm) goOn(dir string) (pid int) {
	f.Run("touch", dir+"/go")
	eventually(f, "the last step began", func() bool { return exists(dir + "/pid") })
	pid, _ = strconv.Atoi(f.Run("cat", dir+"/pid"))
	return pid
}

func TestSteerAndCancelDoWithoutTheRemote(t *testing.T) {
	t.Parallel()
	// With short histories, the start of the log is soon on the remote alone.
	for _, length := range []string{"4000", "50"} {
		t.Run(length, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			f := newFarm(t, sharedServer(), stuckWorkflow(dir), scripted(strings.Repeat("do sh echo $RANDOM $$\n", 12)+"do done All said."))
			f.beforeFetches("test ! -e " + dir + "/down || { echo no route >&2; exit 1; }")
			f.worker()
			f.exits(0, "start", "w.yaml", "--detach", "--history-length", length)
			f.Run("touch", dir+"/down")
			pid := f.goOn(dir)
			if length == "50" {
				eventually(t, "the run continued as new", func() bool { return len(f.histories(f.run())) > 1 })
			}
			contains(t, f.exits(0, "steer", "use tabs"), "not up to date", "no route")

			other := *f.Project
			other.Dir = t.TempDir()
			other.Run("git", "init", "-q")
			contains(t, exits(&other, 0, "ralphflow-cluster", "steer", f.run(), "from afar"), "no route")

			contains(t, f.exits(0, "cancel"), "Cancelled", "no route", "ralphflow-cluster status "+f.run())
			equal(t, rig.Alive(pid), false)

			f.Run("rm", dir+"/down")
			contains(t, f.exits(0, "logs", "--transcript"), "use tabs", "from afar", "All said.")
			equal(t, statusOf(f.Project).Status, engine.Cancelled)
			contains(t, f.exits(0, "diff"), "+made")
		})
	}
}

func TestARemoteThatHangsIsNamedAndHoldsUpNoCancel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	f := newFarm(t, sharedServer(), stuckWorkflow(dir), scripted("do done Done."))
	f.beforeFetches(fmt.Sprintf("while test -e %[1]s/down; do touch %[1]s/hung; sleep 0.1; done", dir))
	f.worker()
	f.exits(0, "start", "w.yaml", "--detach")
	f.Run("touch", dir+"/down")
	pid := f.goOn(dir)
	watcher := f.background("continue")
	eventually(t, "a fetch hung", func() bool { return exists(dir + "/hung") })
	status := f.background("status")
	contains(t, f.exits(0, "cancel"), "Cancelled", "not up to date")
	equal(t, rig.Alive(pid), false)
	watcher.says(t, "waiting for git fetch with the remote "+f.remote)
	status.says(t, "the remote "+f.remote)

	f.Run("rm", dir+"/down")
	status.exit()
	watcher.exit()
	contains(t, f.exits(0, "status"), "Cancelled")
}

func TestTheStarterHearsOfARemoteThatHangsForAWorker(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	f := newFarm(t, sharedServer(), "steps: [{id: a, run: touch a}]", scripted(""))
	writeScript(t, filepath.Join(f.remote, "hooks", "update"), "case $1 in */worker-*) while test -e "+dir+"/down; do sleep 0.1; done;; esac")
	f.Run("touch", dir+"/down")
	f.worker()
	f.exits(0, "start", "w.yaml", "--detach")
	watcher, wait := f.background("logs", "-f"), "is waiting for git push with the remote "+f.remote
	watcher.says(t, wait)
	contains(t, f.exits(0, "status"), "Now: Worker ", wait)
	f.Run("rm", dir+"/down")
	equal(t, watcher.exit(), 0)
	equal(t, statusOf(f.Project).Status, engine.Completed)
}

func TestABranchThatDidNotComeIsNamedAndFetchedAgain(t *testing.T) {
	t.Parallel()
	down := filepath.Join(t.TempDir(), "down")
	f := newFarm(t, sharedServer(), "manual_step: [b]\nsteps: [{id: a, run: echo 1 >a}, {id: b, run: echo 2 | tee b >$RALPHFLOW_ARTIFACTS/plan}]", scripted(""))
	f.beforeFetches(`case "$*" in *refs/heads/*) test ! -e ` + down + " || { echo no route >&2; exit 1; };; esac")
	f.worker()
	f.Run("touch", down)
	contains(t, f.exits(3, "start", "w.yaml", "--commit"), "Its work is not here yet", "no route", "To fetch it again: ralphflow-cluster status")
	branch := "ralphflow/" + f.run()
	if err := os.Remove(down); err != nil {
		t.Fatal(err)
	}
	f.exits(0, "status")
	f.Run("git", "switch", "-q", branch)

	ended := f.exits(0, "continue")
	contains(t, ended, "Its work is not here yet", "is checked out", "git merge refs/ralphflow/cluster/"+f.run()+"/branch")
	equal(t, strings.Contains(ended, "Its work is on branch"), false)
	contains(t, f.Run("ralphflow", "status"), "Its work is not here yet")
	plan := ".ralph-flow/artifacts/" + f.run() + "/plan"
	f.Write(plan, "mine")
	f.exits(0, "status")
	equal(t, f.Run("cat", plan), "mine")
	f.Write(plan, "2\n")
	f.Run("git", "add", plan)
	f.Run("git", "merge", "-q", "refs/ralphflow/cluster/"+f.run()+"/branch")
	contains(t, f.exits(0, "status"), "Its work is on branch "+branch)
	equal(t, f.Run("git", "show", branch+":b"), "2")
}
