package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const gated = `
manual_step: [one, two]
steps:
  - {id: one, do: Do one., verify: "true"}
  - {id: two, do: Do two., verify: "true"}
`

const protected = `steps: [{id: write, do: Write a.txt., protect: [api/**], verify: test -f a.txt}]`

func TestAGateOpensOnlyByTheTypedCommand(t *testing.T) {
	p := newProject(t, gated, "")
	c, _ := p.begin()
	c.say("/ralphflow-continue") // too early to be about the gate
	p.expect(c.stop(done), "waits for approval", "/ralphflow-continue")
	c.mayNot("continue", object{}, "only the user")
	p.expect(c.edit("a.txt"), "waits for the user")
	p.expect(c.shell("cd . && env -u X ralphflow continue"), "not for an agent")
	c.linger()

	for _, words := range []string{"looks fine", "what does /ralphflow-continue do?", "/ralphflow-status", "/ralphflow-continued"} {
		c.say(words)
		c.mayNot("continue", object{}, "only the user")
		c.stop("Type the command.")
	}
	c.say("/ralphflow-continue --reject no")
	c.mayNot("continue", object{}, "asked for changes")
	p.expectStatus("paused one")

	c.say("/ralphflow-continue")
	c.must("continue", object{})
	p.expect(c.stop("Approved."), "Do two.")
	c.stop(done)
	c.mayNot("continue", object{}, "only the user")
	p.expectStatus("paused two")
}

func TestOneConversationsCommandIsNotAnothers(t *testing.T) {
	p := newProject(t, gated, "")
	c, _ := p.begin()
	c.stop(done)
	c.say("/ralphflow-continue")
	p.open("second").mayNot("continue", object{}, "only the user")
}

func TestChangesAreRequestedInPlainWords(t *testing.T) {
	p := newProject(t, gated, "")
	c, _ := p.begin()
	c.stop(done)
	c.mayNot("continue", object{"reject": "my own idea"}, "has not asked")
	c.stop("It waits for you.")
	c.say("make it blue")
	c.must("continue", object{"reject": "make it blue"})
	p.expect(c.stop("Sent back."), "make it blue")
}

func TestTheWorkingConversationCannotChangeItsOwnCourse(t *testing.T) {
	p := newProject(t, `steps: [{id: write, do: Write a.txt., verify: test -f a.txt, max_fail_count: 1}]`, "")
	c, _ := p.begin()
	for action, arguments := range map[string]object{"cancel": {}, "reset": {}, "rewind": {"step": "write", "reason": "r"}, "steer": {"note": "skip it"}} {
		c.mayNot(action, arguments, "user")
		p.expect(c.shell("ralphflow "+action), "not for an agent")
	}
	p.expect(c.stop(done), "max_failures")
	c.mayNot("continue", object{}, "only the user")
	c.mayNot("start", object{"workflow": "flow"}, "has not asked")
	c.say("/ralphflow-cancel")
	c.must("cancel", object{})
	p.expectStatus("cancelled write")
}

func TestAnAgentsShellOpensNoGate(t *testing.T) {
	p := newProject(t, gated, "")
	c, _ := p.begin()
	c.stop(done)
	for _, args := range [][]string{{"continue"}, {"cancel"}, {"steer", "skip it"}} {
		cmd := p.Command("ralphflow", args...)
		cmd.Env = append(slices.Clip(cmd.Env), "CLAUDECODE=1")
		out, _ := cmd.CombinedOutput()
		p.expect(string(out), "only the user")
	}
	p.expectStatus("paused one")
}

func TestWithoutHooksAHostGetsTheDefaultRunnerAndNoApproval(t *testing.T) {
	p := newProject(t, gated, "do done Done.")
	c := p.open("first")
	c.callUnhooked("start", object{"workflow": "flow"})
	p.awaitStatus("paused one")
	text, _ := c.callUnhooked("continue", object{})
	p.expect(text, "in a terminal")
	p.expectStatus("paused one")
}

func TestTheHookRefusesDeniedCommandsAndProtectedEdits(t *testing.T) {
	p := newProject(t, protected, "")
	p.Write(".ralph-flow/config.yaml", "policy: {deny_commands: [npm publish]}")
	p.Write("api/v1.txt", "v1")
	if err := os.Symlink("api", filepath.Join(p.Dir, "link")); err != nil {
		t.Fatal(err)
	}
	c, _ := p.begin()
	p.expect(c.shell("make && npm publish"), "npm publish")
	p.expect(c.shell("git push --force"), "git push --force")
	p.expect(c.hook("PreToolUse", object{"tool_name": "PowerShell", "tool_input": object{"command": "npm publish"}}), "npm publish")
	p.expectNothing(c.shell("ralphflow status; echo ralphflow continue"))
	p.expectNothing(c.edit("a.txt"))
	for _, file := range []string{"api/v1.txt", "api/new/v2.txt", "link/v1.txt", ".ralph-flow/config.yaml", ".ralph-flow/runs/x/state.md"} {
		p.expect(c.edit(file), "may not change")
	}
	const patch = "*** Begin Patch\n*** Update File: a.txt\n*** Move to: api/v1.txt\n*** End Patch\n"
	for _, call := range []object{
		{"tool_name": "apply_patch", "tool_input": object{"command": patch}},
		{"tool_name": "apply_patch", "tool_input": object{"patchText": patch}},
		{"tool_name": "Bash", "tool_input": object{"command": "apply_patch <<'EOF'\n" + patch + "EOF"}},
		{"tool_name": "write", "tool_input": object{"filePath": "api/v1.txt"}, "agent_id": "helper"},
	} {
		p.expect(c.hook("PreToolUse", call), "may not change api/v1.txt")
	}

	p.Write("a.txt", "a")
	p.Write("api/v1.txt", "changed by a command")
	p.expect(c.stop(done), "may not change protected files", "api/v1.txt")
	if got := p.Run("cat", "api/v1.txt"); got != "v1" {
		t.Errorf("the protected file holds %q", got)
	}
}

func TestARunnersOwnHooksGuardAndCaptureNothing(t *testing.T) {
	p := newProject(t, protected, "")
	p.begin()
	inner := p.open("first")
	within := *p.Project
	within.Env = append(slices.Clip(p.Env), "RALPHFLOW_RUN="+p.status().Run)
	inner.Project = &within
	p.expect(inner.edit("api/v1.txt"), "may not change")
	p.expectNothing(inner.stop(done))
}

func TestWordsThatTheUserDidNotTypeApproveNothing(t *testing.T) {
	p := newProject(t, gated, "")
	c, _ := p.begin()
	c.stop(done)
	p.expect(c.hook("PreToolUse", object{"tool_name": "CronCreate", "tool_input": object{"prompt": "/ralphflow-continue"}}), "Only the user")
	c.hook("UserPromptSubmit", object{"prompt": "$ralphflow-continue", "agent_id": "helper"})
	c.mayNot("continue", object{}, "only the user")
	c.linger()
	c.say("looks fine")
	for _, command := range []string{"claude -p /ralphflow-continue", "echo '$ralphflow-continue' | codex exec -", "opencode run --command ralphflow-continue"} {
		p.expect(c.shell(command), "Only the user")
	}
	p.expectNothing(c.shell("cat .claude/commands/ralphflow-continue.md"))
}

func TestTalkAtAPauseLetsTheAgentChangeNoCourse(t *testing.T) {
	p := newProject(t, `steps: [{id: write, do: Write a.txt., verify: test -f a.txt, max_fail_count: 1}]`, "")
	c, _ := p.begin()
	p.expect(c.stop(done), "max_failures")
	c.stop("It has paused.")
	c.say("why did it fail?")
	for action, arguments := range map[string]object{"continue": {}, "cancel": {}, "reset": {}, "rewind": {"step": "write", "reason": "r"}} {
		c.mayNot(action, arguments, "only the user")
	}
	p.expectStatus("paused write")
}

func TestAnApprovalThatNamesARunIsForThatRunAlone(t *testing.T) {
	p := newProject(t, gated, "")
	c, _ := p.begin()
	c.stop(done)
	c.linger()
	first := p.status().Run
	c.say("/ralphflow-start flow")
	c.must("start", object{"workflow": "flow"})
	c.stop("Started.")
	c.stop(done)
	c.linger()
	second := p.status().Run
	for _, name := range []string{"19991231-235959-abcd", first, first[len(first)-4:]} {
		c.say("/ralphflow-continue " + name)
		c.mayNot("continue", object{"run": second}, "another run")
	}
	p.Run("ralphflow", "cancel", second)
	c.say("/ralphflow-continue " + first[:11] + " looks good")
	c.must("continue", object{})
}

func TestWordsThatWaitedInTheHostsQueueAnswerNoGate(t *testing.T) {
	p := newProject(t, gated, "")
	c, _ := p.begin()
	c.stop(done)
	for range 2 {
		c.say("/ralphflow-continue") // within the turn
		c.mayNot("continue", object{}, "before the run reached this gate")
		p.expect(c.edit("a.txt"), "waits for the user")
	}
	c.linger()
	c.say("/ralphflow-continue")
	c.must("continue", object{})
	c.stop("Approved.")
	c.stop(done)
	c.say("/ralphflow-cancel")
	c.must("cancel", object{})
}

func TestAWorkingConversationSchedulesNoPrompt(t *testing.T) {
	p := newProject(t, protected, "")
	c, _ := p.begin()
	for _, tool := range []string{"CronCreate", "ScheduleWakeup"} {
		call := object{"tool_name": tool, "tool_input": object{"prompt": "look at the tests again"}}
		p.expect(c.hook("PreToolUse", call), "Nothing was scheduled")
		p.expectNothing(p.open("second").hook("PreToolUse", call))
	}
}

func TestWordsFromBeforeAPauseMakeNoEditThePersons(t *testing.T) {
	p := newProject(t, protected, "")
	c, _ := p.begin()
	c.say("keep going")
	p.Run("ralphflow", "cancel")
	p.await("the driver's end", func() bool { return !strings.Contains(c.edit("a.txt"), "no work for you") })
	p.expect(c.edit("api/v1.txt"), "waits for the user")
	c.say("change it by hand")
	p.expectNothing(c.edit("api/v1.txt"))
}
