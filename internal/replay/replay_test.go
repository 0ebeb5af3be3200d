package replay

import (
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

func TestCallsThatNameTheProjectGetTheCopy(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"path": "/home/u/my app/a.go"}`:                 `{"path": "/t/my app/a.go"}`,
		`{"path": "\/home\/u\/my\u0020app"}`:              `{"path": "/t/my app"}`,
		`{"c": "cp /home/u/my\\ app /home/u/my\\ app/b"}`: `{"c": "cp /t/my\\ app /t/my\\ app/b"}`,
		`{"c": "ls\n/home/u/my app:/home/u/my app"}`:      `{"c": "ls\n/t/my app:/t/my app"}`,
		`{"c": "cd ~/my\\ app; ls \"$HOME/my app\""}`:     `{"c": "cd /t/my\\ app; ls \"/t/my app\""}`,
		`{"c": "make -C/home/u/my\\ app"}`:                `{"c": "make -C/t/my\\ app"}`,
		`{"c": "/home/u/my app2 /mnt/home/u/my app <"}`:   `{"c": "/home/u/my app2 /mnt/home/u/my app <"}`,
	} {
		if got := redirect(arguments, "/home/u/my app", "/t/my app", "/home/u"); got != want {
			t.Errorf("%s became %s, not %s", arguments, got, want)
		}
	}
}

func TestOnlyWhatAlwaysVariesIsIgnored(t *testing.T) {
	for _, c := range []struct {
		was, is string
		alike   bool
	}{
		{"ok  \tslug\t0.012s", "ok  \tslug\t(cached)", true},
		{"3 passed in 1m 2.5s", "3 passed in 20 ms", true},
		{"2026-01-02T03:04:05.6Z up", "2027-11-12T13:14:15Z up", true},
		{"-rw- 5 Jan  2 03:04 a", "-rw- 5 Dec 12 13:14 a", true},
		{"/p/a.go:3: at 0xc000012345", "/copy/p/a.go:3: at 0xc000054321", true},
		{"in /tmp/Test123/001: x", "in /tmp/Test456/001: x", true},
		{"3 passed in 1s", "2 passed in 1s", false},
		{"/p/a.go:3", "/copy/p/b.go:3", false},
		{"[exit code 0]", "[exit code 1]", false},
		{"5 steps", "6 steps", false},
	} {
		if (likeness{"/p", "/copy/p"}).samePrint(c.was, c.is) != c.alike {
			t.Errorf("%q and %q: alike must be %v", c.was, c.is, c.alike)
		}
	}
}

func TestASettingInAFileIsNotTakenForAMeasurement(t *testing.T) {
	l := likeness{"/p", "/copy/p"}
	if l.sameWork("timeout: 5s", "timeout: 50s") || l.sameWork("red = 0xff0000", "red = 0x00ff00") {
		t.Error("a changed value was ignored")
	}
	if !l.sameWork("03:04:05 built /p in 0.31s", "13:14:15 built /copy/p in 1.2s") {
		t.Error("a log of the same work differs")
	}
}

func TestEditsThatAReplayCannotTryAreNamed(t *testing.T) {
	version := func(text string) *workflow.Workflow {
		steps := []workflow.Step{{ID: "a", Do: text, Check: "same"}, {ID: "b", Run: text, Check: text}}
		return &workflow.Workflow{
			Vars: map[string]string{"v": text, text: "new"}, Steps: steps, Children: map[string]*workflow.Workflow{"child": {Steps: steps[:1]}},
			Agents: map[string]workflow.Agent{"dba": {Instructions: text}},
		}
	}
	const want = "the value of vars.v, the prompt or model of step a, the check of step b, the prompt or model of step a in child, the instructions of agent dba"
	if got := strings.Join(untried(version("one"), version("two")), ", "); got != want {
		t.Errorf("got %s", got)
	}
	if got := untried(version("one"), version("one")); got != nil {
		t.Errorf("with no edit, got %q", got)
	}
	for agent, edits := range map[string]int{"dba": 1, workflow.AutoAgent: 0} {
		edited := version("one")
		edited.Steps[0].Agent, edited.Children = agent, nil
		if got := untried(version("one"), edited); len(got) != edits {
			t.Errorf("with agent %s, got %q", agent, got)
		}
	}
}

func TestWhatCannotBeRepeatedIsRefused(t *testing.T) {
	state := engine.State{Start: engine.Start{Definition: &workflow.Workflow{Steps: []workflow.Step{{ID: "a", Do: "x", Race: 2}}}}}
	state.Status, state.Tree, state.Settings.Runner = engine.Interrupted, "one", "codex"
	for want, e := range map[string]engine.Event{
		"cluster":            {Type: engine.WorkflowStart, Start: &engine.Start{Cluster: true}},
		"runner codex":       {Type: engine.WorkflowResumed, Tree: "one", Settings: &state.Settings},
		"side by side":       {Type: engine.BranchStart, Step: "a"},
		"rewound":            {Type: engine.Rewind},
		"another clone":      {Type: engine.WorkflowResumed, Adopted: true},
		"it was interrupted": {Type: engine.WorkflowResumed, Tree: "two"},
		"":                   {Type: engine.WorkflowResumed, Tree: "one"},
	} {
		if got := (&recording{end: state}).take(e, state); !strings.Contains(got, want) || (want == "" && got != "") {
			t.Errorf("%s: got %q, want %q", e.Type, got, want)
		}
	}
}
