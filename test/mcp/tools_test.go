//go:build unix

package mcp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/driver"
)

func TestTheToolListIsSmallAndIsTheOneThatThePolicyKnows(t *testing.T) {
	p, _ := project(t, "", "")
	list, err := connect(p).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
		contains(t, asJSON(tool.InputSchema), `"properties":`)
	}
	equal(t, fmt.Sprint(names), fmt.Sprint(slices.Sorted(slices.Values(config.Tools))))
	if sent := asJSON(list); len(sent) >= 8000 || strings.Contains(sent, `"null"`) {
		t.Errorf("%d bytes: %s", len(sent), sent)
	}
}

func TestARunIsTakenThroughAFailureAndAGate(t *testing.T) {
	p, model := project(t, "vars: {style: plain}\nmanual_step: [a]\nsteps: [{id: a, do: 'Be {{vars.style}}.', check: It is right.}]", `
		do write out.txt 1
		do* done Wrote it.
		check fail No title.
		check* pass Fine.`)
	c := connect(p)
	run := c.ok("start", args{"workflow": "w.yaml", "task": "写 a\npage", "vars": args{"style": "terse"}, "model": nil}).Run
	gate := c.stopped("A out.txt", "Only they can approve")
	equal(t, gate.PauseReason, engine.PauseGate)
	equal(t, gate.Steps[0].Attempts, 2)
	equal(t, gate.StructuredContent.(args)["message"], any(gate.text))
	equal(t, asJSON(gate.Status), p.Run("ralphflow", "status", "--json"))
	contains(t, model.Requests("do")[0], "写 a\npage", "Be terse.")

	c.fails("continue", args{"reject": ""}, "needs a reason")
	c.ok("continue", args{"reject": "Add a date."})
	equal(t, c.stopped().Steps[0].Attempts, 3)
	contains(t, strings.Join(model.Requests("do"), ""), "Add a date.")
	c.ok("continue", nil)
	equal(t, c.stopped("report.md").Status.Status, engine.Completed)
	contains(t, c.ok("list", nil, "tdd", run).whole, `"status":"completed"`)
	c.fails("continue", args{"run": run}, "nothing to continue")
}

func TestARunOutlivesTheServerAndIsNoChildOfIt(t *testing.T) {
	p, _ := project(t, "steps: ["+held+"]", "")
	c := connect(p)
	started := c.ok("start", args{"workflow": "w.yaml"}, "wait_seconds")
	equal(t, started.Status.Status, engine.Running)
	c.fails("start", args{"workflow": "w.yaml"}, "already working")
	c.fails("continue", nil, "is running")
	children, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", c.server.Process.Pid))
	for _, path := range children {
		if pids, _ := os.ReadFile(path); len(pids) > 0 {
			t.Errorf("the server has children, dead or alive: %s", pids)
		}
	}
	if err := c.server.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	p.Write("go", "")
	equal(t, connect(p).stopped().Status.Status, engine.Completed)
}

func TestStatusWaitsForAChangeOrItsTimeAndHoldsUpNoOtherCall(t *testing.T) {
	p, _ := project(t, "steps: ["+held+", {id: again, run: 'sleep 0.2; echo x >> n; false', max_fail_count: 200}]", "")
	c := connect(p)
	c.ok("start", args{"workflow": "w.yaml"})
	c.awaitHeld()
	equal(t, c.ok("status", args{"wait_seconds": 1, "until_stopped": true}).Step, "held")

	impatient, stop := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer stop()
	if _, err := c.CallTool(impatient, &sdk.CallToolParams{Name: "ralphflow_status", Arguments: args{"wait_seconds": 9999}}); err == nil {
		t.Error("the call did not wait")
	}
	time.AfterFunc(100*time.Millisecond, func() { p.Write("go", "") })
	before := c.ok("status", nil).Updated
	if after := c.ok("status", args{"wait_seconds": 50}); after.Status.Status != engine.Running || !after.Updated.After(before) || after.FailCount > 100 {
		t.Errorf("the wait did not end at a change: %s", after.text)
	}
	waited := make(chan string)
	go func() {
		got, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: "ralphflow_status", Arguments: args{"until_stopped": true}})
		waited <- fmt.Sprint(asJSON(got), err)
	}()
	c.ok("cancel", nil, "Cancelled run")
	contains(t, <-waited, `"status":"cancelled"`)
}

func TestSteerResetAndRewind(t *testing.T) {
	p, model := project(t, "manual_step: [b]\nsteps: [{id: a, do: First.}, {id: b, run: echo x >> made}]", "do* done Did.")
	c := connect(p)
	c.ok("start", args{"workflow": "w.yaml"})
	c.stopped()
	c.ok("reset", nil, "ralphflow_continue")
	c.fails("rewind", args{"step": "z", "reason": "why"}, "z")
	c.ok("rewind", args{"step": "b", "reason": "Again.", "keep_files": true})
	equal(t, read(p, "made"), "x\n")
	equal(t, c.ok("rewind", args{"step": "a", "reason": "Wrong format."}).Step, "a")
	equal(t, read(p, "made"), "")
	c.ok("steer", args{"note": "Use tabs."})
	c.ok("continue", nil)
	c.stopped()
	contains(t, model.Requests("do")[1], "Wrong format.", "Use tabs.")
}

func TestMistakesAreExplainedAndStartNothing(t *testing.T) {
	p, _ := project(t, "steps: [{id: a, run: 'true', on_fial: a}]", "")
	c := connect(p)
	c.fails("status", nil, "no runs yet")
	c.fails("start", nil, `"workflow" is missing`)
	c.fails("start", []int{1}, "must be an object")
	c.fails("start", args{"workflow": "tdd", "tsak": "x"}, `"task"?`)
	c.fails("start", args{"workflow": "tdd", "test": "true"}, `no argument "test"`)
	c.fails("start", args{"workflow": "tdd", "vars": args{"n": 1}}, `"vars" must be of type object, of strings`)
	c.fails("start", args{"workflow": "tddd"}, "tdd")
	c.fails("start", args{"workflow": "loop"}, "needs a task")
	c.fails("start", args{"workflow": "loop", "task": strings.Repeat("x", 2<<20)}, "over 1 MiB")
	c.fails("start", args{"workflow": "w.yaml"}, "w.yaml:1:", "on_fail")
	c.fails("status", args{"wait_seconds": "soon"}, "integer")
	c.fails("steer", args{"note": " "}, "some text")
	c.fails("doctor", args{"workflows": []string{"w.yaml"}}, "✗ workflow w.yaml", "on_fail")
	equal(t, c.ok("doctor", nil).text, p.Run("ralphflow", "doctor"))
	c.ok("list", nil, "None yet")
}

func TestTheHostNamesTheProjectWhichNeedBeNoRepository(t *testing.T) {
	p, _ := project(t, "steps: [{id: a, run: echo x > made}]", "")
	p.Run("rm", "-r", ".git")
	server := p.Command("ralphflow", "mcp")
	server.Dir, server.Env = t.TempDir(), append(slices.Clone(p.Env), "CLAUDE_PROJECT_DIR="+p.Dir)
	c := connectTo(t, server)
	c.ok("list", nil)
	run := c.ok("start", args{"workflow": "w.yaml"}).Run
	c.stopped("Completed")
	eventually(t, func() bool { return read(p, ".ralph-flow/runs/"+run+"/report.md") != "" })
	equal(t, read(p, "made"), "x\n")

	server = p.Command("ralphflow", "mcp")
	server.Env = []string{"CLAUDE_PROJECT_DIR=" + filepath.Join(p.Dir, "absent")}
	connectTo(t, server).fails("list", nil, "CLAUDE_PROJECT_DIR", "absent")
}

func TestStatusShowsWhatARunningRunIsDoing(t *testing.T) {
	p, _ := project(t, "manual_step: [last]\nsteps: ["+held+", {id: last, run: 'until test -e end; do sleep 0.02; done'}]", "")
	line := func() string { return p.Run("ralphflow", "status", "--line") }
	equal(t, line(), "")
	c := connect(p)
	run := c.ok("start", args{"workflow": "w.yaml"}).Run
	c.awaitHeld()
	opened, err := driver.Open(t.Context(), p.Dir, p.Env)
	if err != nil {
		t.Fatal(err)
	}
	opened.NoteActivity(run, "Bash: \x1b[2Jgo\n test\a")
	c.ok("steer", args{"note": "This outdates nothing."})
	equal(t, c.ok("status", nil, "Now: Bash: go test\n").Activity, "Bash: go test")
	equal(t, line(), "w: running at held (do) · Bash: go test")
	contains(t, p.Run("ralphflow", "status", "--json"), `"activity":"Bash: go test"`)
	opened.NoteActivity(run, strings.Repeat("long ", 1000))
	equal(t, len([]rune(line())), 100)

	p.Write("go", "")
	eventually(t, func() bool { return strings.Contains(line(), "at last") })
	equal(t, strings.Contains(line(), "long"), false)
	p.Write("end", "")
	c.stopped()
	opened.NoteActivity(run, "too late")
	equal(t, line(), "w: paused at last (gate)")
}

func TestTheStatusLineIsSilentOutsideAProjectAndLeavesItsInputUnread(t *testing.T) {
	p, _ := project(t, "", "")
	for _, env := range [][]string{p.Env, {}} {
		cmd := p.Command("ralphflow", "status", "--line")
		cmd.Dir, cmd.Env = t.TempDir(), env
		if _, err := cmd.StdinPipe(); err != nil {
			t.Fatal(err)
		}
		if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
			t.Errorf("got %q, %v", out, err)
		}
	}
}
