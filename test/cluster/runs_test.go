//go:build e2e && linux

package cluster

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	replies "github.com/ralphflow/ralphflow/internal/scripted"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

var record = flag.String("record", "", "save the histories of the tests that record theirs in this folder, for the replay test")

const wholeWorkflow = `
manual_step: [plan]
steps:
  - {id: plan, do: Write the plan., protect: [README], check: It is final.}
  - id: each
    for_each: {checklist: tasks.md}
    max_parallel: 3
    do: Grow {{item}}.
    verify: test -s $RALPHFLOW_ITEM.txt
  - {id: hard, race: 2, run: echo won >race.txt, verify: test -s race.txt}
  - id: both
    parallel:
      - {id: left, do: Grow oak., verify: test -s oak.txt}
      - {id: right, do: Grow elm., verify: test -s elm.txt}
  - id: sum
    run: cat apple.txt pear.txt plum.txt >sum.txt; echo 6 >$RALPHFLOW_ARTIFACTS/total
    check_voting: [{check: It adds up.}, {check: It is tidy.}]`

// wholeModel appends, so that an edit which was applied twice would show. The first agent
// to grow a pear runs trap instead, if there is one. Any item can be begun again.
type wholeModel struct {
	*rig.Model
	trap atomic.Pointer[string]
}

func newWholeModel(trap string) *wholeModel {
	m := &wholeModel{Model: scripted(`
		do sh echo draft >>plan.txt; echo mine >README
		do done Drafted.
		do done Left the README alone.
		check fail It says draft.
		do sh echo final >>plan.txt
		do done Finished it.
		check* pass Fine.`)}
	m.trap.Store(&trap)
	return m
}

func (m *wholeModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	item := regexp.MustCompile(`Grow (\w+)`).FindStringSubmatch(string(request))
	switch {
	case item == nil:
		r.Body = io.NopCloser(bytes.NewReader(request))
		m.Model.ServeHTTP(w, r)
	case bytes.Contains(request, []byte(`"role":"tool"`)):
		_, _ = w.Write(replies.Say("<done>").Stream(request))
	default:
		command := fmt.Sprintf("echo %s >>%[1]s.txt", item[1])
		if item[1] == "pear" {
			command += "; " + *m.trap.Swap(new(""))
		}
		_, _ = w.Write(replies.Use("shell", "command", command).Stream(request))
	}
}

// meeting holds back the reply to a request with one of the texts until there has been one for each.
func meeting(model http.Handler, texts ...string) http.HandlerFunc {
	asked := map[string]*atomic.Bool{}
	for _, text := range texts {
		asked[text] = new(atomic.Bool)
	}
	awaited := func(text string) bool { return !asked[text].Load() }
	return func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(request))
		if i := slices.IndexFunc(texts, func(text string) bool { return bytes.Contains(request, []byte(text)) }); i >= 0 {
			for asked[texts[i]].Store(true); slices.ContainsFunc(texts, awaited) && r.Context().Err() == nil; {
				time.Sleep(10 * time.Millisecond)
			}
		}
		model.ServeHTTP(w, r)
	}
}

// waitAt makes a file, and waits for as long as that is there.
func waitAt(mark string) string {
	return fmt.Sprintf("touch %s; while test -e %[1]s; do sleep 0.1; done", mark)
}

// outcome is what a run must come to, wherever it is performed.
func outcome(p *rig.Project) string {
	events := eventsOf(p)
	var lines []string
	for _, e := range events {
		// Which try wins a race, and how often a branch is checked on others' work, depends on timing.
		if e.Type == engine.CheckResult && e.Step != "hard" || e.Type == engine.VoteResult {
			lines = append(lines, fmt.Sprintln(e.Type, e.Step, e.Item, e.Voter, e.Outcome, e.Reason))
		}
	}
	slices.Sort(lines)
	tree := p.Run("git", "ls-tree", "-r", events[len(events)-1].Tree)
	return strings.Join(slices.Compact(lines), "") + strings.ReplaceAll(tree, events[0].Start.Run, "RUN")
}

func localOutcome(t *testing.T) string {
	p := newProject(t, serveModel(t, newWholeModel("")), wholeWorkflow)
	exits(p, 3, "ralphflow", "start", "w.yaml", "the task")
	exits(p, 0, "ralphflow", "continue")
	return outcome(p)
}

func TestARunEndsAsALocalOneDoes(t *testing.T) {
	t.Parallel()
	model := newWholeModel("")
	f := newFarm(t, sharedServer(), wholeWorkflow, meeting(model, "Grow oak", "Grow elm"))
	workers := []*process{f.worker("--slots", "1"), f.worker("--slots", "1")}
	contains(t, f.exits(3, "start", "w.yaml", "the task", "--history-length", "100"), "It says draft.", "A plan.txt", "Approve:          ralphflow-cluster continue")
	contains(t, exits(f.Project, 2, "ralphflow", "continue"), "is on a cluster")
	contains(t, exits(f.Project, 2, "ralphflow", "cancel"), "is on a cluster")
	contains(t, f.exits(0, "continue"), "Its work is on branch ralphflow/")
	equal(t, outcome(f.Project), localOutcome(t))
	equal(t, len(model.Problems()), 0)
	contains(t, model.Requests("do")[3], "Drafted.", "It says draft.") // A retry keeps its conversation, on any worker.

	for _, worker := range workers {
		equal(t, strings.Count(worker.output(), ": do both/"), 1)
	}

	run := f.run()
	equal(t, f.onBranch("sum.txt"), "apple\npear\nplum")
	equal(t, f.onBranch("oak.txt")+f.onBranch("elm.txt"), "oakelm")
	equal(t, f.Run("git", "status", "--porcelain", "--", ":!.ralph-flow"), "")
	equal(t, f.Run("git", "log", "--format=%an: %s", "ralphflow/"+run), "test: the task\ntest: first")
	equal(t, f.Run("cat", ".ralph-flow/artifacts/"+run+"/total"), "6")
	contains(t, f.Run("cat", ".ralph-flow/runs/"+run+"/report.md"), "It says draft.")
	contains(t, f.Run("ralphflow", "diff"), "+final", "+- [x] plum")
	contains(t, f.Run("ralphflow", "memory", "list"), "verified")
	contains(t, f.Run("sh", "-c", "cat .git/ralphflow/runs/*/transcripts/*"), "Finished it.", "It is tidy.")
	f.Run("git", "switch", "-q", "ralphflow/"+run)
	f.Run("ralphflow", "verify")

	histories := f.histories(run)
	if len(histories) < 2 {
		t.Errorf("the run had %d histories", len(histories))
	}
	for i, history := range histories {
		if text := f.decoded(history); strings.Contains(text, "dummy-key") || strings.Contains(text, "You are a software engineer") {
			t.Errorf("history %d has a key or a transcript", i+1)
		}
		if *record != "" {
			save(t, filepath.Join(*record, fmt.Sprintf("%s-%d.json.gz", run, i+1)), history)
		}
	}

	// Another clone needs only the run's id.
	other := *f.Project
	other.Dir = t.TempDir()
	other.Run("git", "clone", "-q", f.remote, ".")
	contains(t, exits(&other, 0, "ralphflow-cluster", "status", run), "Completed")
	equal(t, outcome(&other), outcome(f.Project))
}

func TestAKilledWorkersTaskStartsAgainFromItsCheckpoint(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"kill": syscall.SIGKILL, "freeze": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mark := filepath.Join(t.TempDir(), "mark")
			f := newFarm(t, sharedServer(), wholeWorkflow, newWholeModel("echo lost >>pear.txt; "+waitAt(mark)))
			doomed := f.worker()
			f.exits(3, "start", "w.yaml", "the task", "--worker-timeout", "8s")
			watcher := f.approve()
			eventually(t, "the agent edited", func() bool { return exists(mark) })
			if err := doomed.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			f.worker()
			equal(t, watcher.exit(), 0)
			contains(t, watcher.output(), "A worker was lost")

			// One that was only taken for dead comes back to its task, to no effect.
			if signal == syscall.SIGSTOP {
				f.Run("rm", mark)
				_ = doomed.Process.Signal(syscall.SIGCONT)
				equal(t, doomed.end(syscall.SIGTERM), 0)
			}
			equal(t, f.onBranch("pear.txt"), "pear")
			equal(t, outcome(f.Project), localOutcome(t))
		})
	}
}

func TestARunOutlivesItsServerAndItsStarter(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := (&server{database: filepath.Join(dir, "temporal.db")}).start()
	defer func() { s.end(os.Kill) }()
	mark := filepath.Join(dir, "mark")
	f := newFarm(t, s, wholeWorkflow, newWholeModel(waitAt(mark)))
	f.worker()
	f.exits(3, "start", "w.yaml", "the task", "--worker-timeout", "20s")
	watcher := f.approve()
	eventually(t, "the agent was at work", func() bool { return exists(mark) })
	equal(t, watcher.end(os.Interrupt), 130)
	contains(t, watcher.output(), "ralphflow-cluster logs -f")
	equal(t, statusOf(f.Project).Status, engine.Running)

	s.end(os.Kill)
	contains(t, f.exits(1, "status"), "no Temporal server answers at "+s.address(), "Where the run was last seen")
	f.Run("rm", mark)
	s.start()
	eventually(t, "a worker was back", func() bool { return f.Command("ralphflow-cluster", "status").Run() == nil })
	f.exits(0, "logs", "-f")
	equal(t, statusOf(f.Project).Status, engine.Completed)
	equal(t, outcome(f.Project), localOutcome(t))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// histories returns those of a run as JSON, oldest first.
func (f *farm) histories(run string) (all []string) {
	for id := ""; ; {
		out, err := f.server.command("workflow", "show", "--address", f.server.address(), "-o", "json", "-w", "ralphflow/"+run, "--run-id="+id).Output()
		var history struct {
			Events []struct {
				Started struct{ ContinuedExecutionRunID string } `json:"workflowExecutionStartedEventAttributes"`
			}
		}
		if err != nil || json.Unmarshal(out, &history) != nil {
			f.Fatalf("%v: %s", err, out)
		}
		all = slices.Insert(all, 0, string(out))
		if id = history.Events[0].Started.ContinuedExecutionRunID; id == "" {
			return all
		}
	}
}

// decoded returns the payloads of a history.
func (f *farm) decoded(history string) (text string) {
	for line := range strings.Lines(history) {
		var data []byte
		if value, found := strings.CutPrefix(strings.TrimSpace(line), `"data": `); found && json.Unmarshal([]byte(value), &data) == nil {
			text += string(data)
		}
	}
	contains(f, text, `"Remote"`)
	return text
}

func save(t *testing.T, path, history string) {
	gzip := exec.Command("gzip", "-9n")
	gzip.Stdin = strings.NewReader(history)
	data, err := gzip.Output()
	if err == nil {
		err = os.WriteFile(path, data, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}
