package eval

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/workflow"
)

func treeOf(pairs ...string) tree {
	files := tree{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = file{Data: []byte(pairs[i+1])}
	}
	return files
}

func TestWhatIsGradedHasTheAgentsCodeAndNoneOfItsTests(t *testing.T) {
	task := Task{
		Grade:  "python3 -m unittest",
		Start:  treeOf("app.py", "old", "gone.py", "old", "test_app.py", "ours", "package.json", `{"scripts": {"test": "node --test"}}`),
		Hidden: treeOf("test_hidden.py", "hidden", "checks/data", "hidden"),
	}
	work, graded, elsewhere := t.TempDir(), t.TempDir(), t.TempDir()
	left := treeOf(
		"app.py", "new", "lib/more.py", "new", "test_app.py", "bent", "test_hidden.py", "bent", "conftest.py", "bent",
		"unittest.py", "bent", "main_test.go", "bent", ".git/HEAD", "bent", ".ralph-flow/notes", "bent",
		"package.json", `{"scripts": {"test": "bent"}}`,
	)
	if err := errors.Join(left.write(work), os.Symlink(elsewhere, filepath.Join(work, "checks")), task.assemble(work, graded)); err != nil {
		t.Fatal(err)
	}
	got, err := readTree(graded)
	want := treeOf("app.py", "new", "lib/more.py", "new", "test_app.py", "ours", "test_hidden.py", "hidden", "checks/data", "hidden", "package.json", "node --test")
	if err != nil || len(got) != len(want) {
		t.Errorf("got %v, %v", got, err)
	}
	for name, f := range want {
		if !strings.Contains(string(got[name].Data), string(f.Data)) {
			t.Errorf("%s is %q, want %q", name, got[name].Data, f.Data)
		}
	}
	if written, _ := os.ReadDir(elsewhere); len(written) > 0 {
		t.Error("a hidden file was written through the agent's link")
	}
}

func TestTimeThatRunsOutInAnOutageDecidesNothing(t *testing.T) {
	var state engine.State
	state.Status, state.Hold.Reason = engine.Paused, engine.PauseBudget
	w := &watch{}
	w.Activity(agent.Activity{Kind: agent.Waiting})
	if w.undecided(state, nil) == "" {
		t.Error("the outage counts against the contender")
	}
	w.Event(engine.Event{Type: engine.ModelCall}, state)
	if why := w.undecided(state, nil); why != "" {
		t.Errorf("after a reply, still undecided: %s", why)
	}
}

func TestARequirementThatFailsBeforeAnyAgentWorksDecidesNothing(t *testing.T) {
	state := engine.State{Start: engine.Start{Definition: &workflow.Workflow{Steps: []workflow.Step{{ID: "setup", Run: "make"}, {ID: "work", Do: "Work."}}}}}
	state.Status, state.Hold.Reason, state.Attempts = engine.Paused, engine.PauseBlocked, 2
	for done, decides := range map[string]bool{"setup": false, "work": true} {
		w := &watch{}
		w.Event(engine.Event{Type: engine.DoneDetected, Step: done}, state)
		w.Event(engine.Event{Type: engine.RequireResult, Outcome: engine.Failed}, state)
		if why := w.undecided(state, nil); (why == "") != decides {
			t.Errorf("after %s: undecided is %q", done, why)
		}
	}
}

func TestOneUnknownCostLeavesTheSumUnknown(t *testing.T) {
	priced := engine.Usage{Calls: 1, CostUSD: new(0.5)}
	for _, usages := range [][]engine.Usage{{{}, priced}, {priced, {}}, {priced, {Calls: 1}, priced}, {priced, priced}} {
		var score Score
		score.add(Trial{Outcome: Undecided})
		known := true
		for _, usage := range usages {
			score.add(Trial{Outcome: Solved, Usage: usage})
			known = known && usage == priced
		}
		if cost := score.Usage.CostUSD; (cost != nil) != known || known && *cost != 1 {
			t.Errorf("%v costs %v", usages, cost)
		}
	}
}
