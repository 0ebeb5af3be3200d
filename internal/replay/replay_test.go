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
		if was, is := steady(c.was, "/copy/p", "/p"), steady(c.is, "/copy/p", "/p"); (was == is) != c.alike {
			t.Errorf("%q and %q became %q and %q", c.was, c.is, was, is)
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
