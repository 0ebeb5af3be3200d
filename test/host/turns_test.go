package host

import (
	"strings"
	"testing"
)

const twoSteps = `
steps:
  - {id: write, do: Write a.txt., verify: test -f a.txt, check: It is good.}
  - {id: tidy, do: Tidy up., verify: "true"}
`

const oneStep = `steps: [{id: write, do: Write a.txt., verify: test -f a.txt}]`

// slowCheck's command says that it has begun, and lasts until it is let go.
const slowCheck = `
steps:
  - {id: write, do: Write a.txt., verify: "touch .git/checking; until test -f .git/go; do sleep 0.05; done"}
  - {id: tidy, do: Tidy up., verify: "true"}
`

func TestTheConversationDoesTheWorkAndAnotherContextChecksIt(t *testing.T) {
	p := newProject(t, twoSteps, "check pass Fine.")
	c, prompt := p.begin()
	p.expect(prompt, "the task", "Write a.txt.", "<promise>done</promise>")
	p.expect(c.stop(done), "test -f a.txt")
	if got := p.status().FailCount; got != 1 {
		t.Fatalf("fail count %d after a false claim", got)
	}
	p.Write("a.txt", "a")
	p.expect(c.stop("Only the agent says this.\n"+done), "Tidy up.")
	p.expect(c.stop(done), "Completed", "report.md")
	p.expectNothing(c.stop("It is finished."))
	p.expectNothing(c.edit("a.txt"))
	if seen := p.model.Requests("check")[0]; strings.Contains(seen, "Only the agent") {
		t.Errorf("the verifier was told what DO said:\n%s", seen)
	}
}

func TestATagFromBeforeThePromptEndsNothing(t *testing.T) {
	p := newProject(t, `steps: [{id: write, do: Write a.txt.}]`, "")
	c := p.open("first")
	c.must("start", object{"workflow": "flow"})
	p.expect(c.stop(done), "Write a.txt.")
	p.expectStatus("running write")
}

func TestTalkWithThePersonUsesUpNoReminder(t *testing.T) {
	p := newProject(t, oneStep, "")
	c, _ := p.begin()
	for range 5 {
		c.say("what are you doing?")
		p.expect(c.stop("Writing."), "Write a.txt.")
	}
	for range 3 {
		p.expect(c.stop("Shall I?"), "did not end with a tag")
	}
	p.Write("a.txt", "a")
	c.say("yes, finish")
	p.expect(c.stop(done), "Completed")
}

func TestASecondConversationIsNeverCaptured(t *testing.T) {
	p := newProject(t, oneStep, "")
	c, _ := p.begin()
	for _, other := range []*conversation{p.open("second"), p.open("")} {
		other.say("hello")
		p.expectNothing(other.shell("sudo true"))
		p.expectNothing(other.stop(done))
		p.expectNothing(other.hook("SessionStart", object{"source": "compact"}))
		other.hook("SessionEnd", object{})
	}
	p.Write("a.txt", "a")
	p.expect(c.stop(done), "Completed")
}

func TestACompactedConversationIsGivenTheStepAgain(t *testing.T) {
	p := newProject(t, oneStep, "")
	c, _ := p.begin()
	c.stop(done)
	p.expect(c.hook("SessionStart", object{"source": "compact"}), "the task", "Write a.txt.", "test -f a.txt", "<promise>done</promise>")
}

func TestAClosedConversationLeavesTheRunToTheCLI(t *testing.T) {
	for name, end := range map[string]func(*conversation){
		"ended":  func(c *conversation) { c.hook("SessionEnd", object{}) },
		"killed": func(c *conversation) { _ = c.server.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, oneStep, "do write a.txt a\ndo done Written.")
			c, _ := p.begin()
			end(c)
			p.awaitStatus("interrupted write")
			p.expect(p.Run("ralphflow", "continue"), "Completed")
			p.expect(p.model.Requests("do")[0], "Write a.txt.")
		})
	}
}

func TestAnotherConversationTakesUpAnInterruptedRun(t *testing.T) {
	p := newProject(t, oneStep, "")
	c, _ := p.begin()
	c.stop("Shall I?")
	c.hook("SessionEnd", object{})
	p.awaitStatus("interrupted write")
	next := p.open("second")
	next.say("/ralphflow-continue")
	next.must("continue", object{})
	p.expect(next.stop("Resumed."), "the task", "Write a.txt.")
	p.Write("a.txt", "a")
	p.expectNothing(c.stop(done))
	p.expect(next.stop(done), "Completed")
}

func TestALongCheckLosesNothing(t *testing.T) {
	p := newProject(t, slowCheck, "")
	c, _ := p.begin()
	p.expect(c.hook("Stop", object{"last_assistant_message": done}, "--wait", "1ms"), "still busy")
	p.awaitFile(".git/checking")
	p.expect(c.edit("a.txt"), "no work for you")

	killed := c.hookCommand("Stop", object{"last_assistant_message": "waiting"})
	if err := killed.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = killed.Process.Kill(), killed.Wait()
	p.Write(".git/go", "")
	p.awaitStatus("running tidy")
	c.say("are you there?")
	p.expect(c.stop(done), "Tidy up.")
	p.expect(c.stop(done), "Completed")
}

func TestACheckUnderWayOutlivesTheConversation(t *testing.T) {
	p := newProject(t, slowCheck, "")
	c, _ := p.begin()
	c.hook("Stop", object{"last_assistant_message": done}, "--wait", "1ms")
	p.awaitFile(".git/checking")
	c.hook("SessionEnd", object{})
	p.Write(".git/go", "")
	p.awaitStatus("interrupted tidy")
}

func TestAConversationThatIsReopenedInMidCheckStrandsNoRun(t *testing.T) {
	p := newProject(t, slowCheck, "")
	c, _ := p.begin()
	c.hook("Stop", object{"last_assistant_message": done}, "--wait", "1ms")
	p.awaitFile(".git/checking")
	c.hook("SessionEnd", object{})
	c = p.open(c.id)
	c.say("/ralphflow-continue")
	c.must("continue", object{})
	p.expectNothing(c.stop("It is being checked."))
	p.Write(".git/go", "")
	p.awaitStatus("interrupted tidy")
}

func TestANoteFromAnotherShellReachesTheConversation(t *testing.T) {
	p := newProject(t, oneStep, "")
	c, _ := p.begin()
	p.Run("ralphflow", "steer", "use tabs")
	p.await("the note", func() bool {
		return strings.Contains(c.hook("PostToolUse", object{"tool_name": "Bash", "tool_input": object{"command": "make all"}}), "use tabs")
	})
	p.await("the activity", func() bool { return strings.Contains(p.status().Activity, "Bash: make all") })
	p.Write("a.txt", "a")
	p.Run("ralphflow", "steer", "and spaces")
	p.expect(c.stop(done), "and spaces")
	p.expect(c.stop(done), "Completed")
}

func TestATurnThatTheRunHasEndedCanChangeNothing(t *testing.T) {
	p := newProject(t, oneStep, "")
	c, _ := p.begin()
	p.Run("ralphflow", "reset")
	p.expect(c.edit("a.txt"), "no work for you")
	p.expect(c.stop(done), "Write a.txt.")
	p.expectNothing(c.edit("a.txt"))
	p.Run("ralphflow", "cancel")
	p.await("the refusal", func() bool { return strings.Contains(c.shell("touch a.txt"), "has stopped") })
	p.expect(c.stop(done), "Cancelled")
	c.linger()
	c.say("do it by hand")
	p.expectNothing(c.edit("a.txt"))
}

func TestARunWithAnotherRunnerHoldsNoConversation(t *testing.T) {
	p := newProject(t, oneStep, "do write a.txt a\ndo done Written.")
	p.Write(".ralph-flow/config.yaml", "runner: builtin")
	_, prompt := p.begin()
	p.expectNothing(prompt)
	p.awaitStatus("completed write")
}

func TestAHookNeverExitsWithTheCodeThatBlocks(t *testing.T) {
	p := newProject(t, oneStep, "")
	for _, args := range []string{"hook", "hook emacs", "hook claude", "hook claude --wait soon"} {
		cmd := p.Command("ralphflow", strings.Fields(args)...)
		cmd.Stdin = strings.NewReader("[")
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || len(out) == 0 {
			t.Errorf("%s: exit %d, %q", args, cmd.ProcessState.ExitCode(), out)
		}
	}
}

func TestAStopThatIsReportedTwiceEndsOneTurn(t *testing.T) {
	p := newProject(t, slowCheck, "")
	p.Write(".git/go", "")
	c, _ := p.begin()
	p.expect(c.hook("Stop", object{"last_assistant_message": done, "message_id": "m1"}), "Tidy up.")
	p.expectNothing(c.hook("Stop", object{"last_assistant_message": done, "message_id": "m1"}))
	p.expectStatus("running tidy")
}
