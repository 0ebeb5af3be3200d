package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/workflow"
)

// Story tells a run's events, the same way as they happen and afterwards.
type Story struct {
	*Screen
	// Whole leaves no lines out of what it quotes.
	Whole bool
	// speaker is the one whose transcript was told last, if nothing has been since.
	speaker Speaker
	// told is the last reason shown, which later events repeat.
	told string
	// failure is that of the last verdict, which its count follows at once.
	failure string
}

// Tell writes what a person would want to know of an event.
func (s *Story) Tell(e engine.Event, state engine.State) {
	if e.Type != engine.ModelCall {
		s.speaker = Speaker{}
	}
	// The lines of branches that work side by side are mixed, so each says whose it is.
	step, whose := words.Step(e), ""
	if thread, live := state.In(e.Branch); live {
		if state = thread; thread.Branch.Folder != "" {
			whose = words.Branch(e.Item)
		}
	}
	switch e.Type {
	case engine.WorkflowStart:
		s.Line(Bold, "Run %s: %s", state.Start.Run, headline(state))
		s.settings(state)
		for _, choice := range state.Start.Routing {
			s.Line(Dim, "%s", words.AgentChoice(choice))
		}
	case engine.WorkflowResumed, engine.Steer, engine.StepReset, engine.Rewind, engine.Committed:
		s.Line(Bold, "%s", words.Aside(e))
		s.Quote(Plain, e.Reason, 8)
		if e.Settings != nil {
			s.settings(state)
		}
	case engine.StepStart:
		s.told = ""
		s.Line(Plain, "")
		title := fmt.Sprintf("▶ %s, attempt %d: %s", step, state.Steps[e.Step].Attempts, clip.Line(stepAt(state, e.Step).Desc, 200))
		s.Line(Cyan, "%s", strings.TrimSuffix(title, ": "))
	case engine.RequireResult, engine.VerifyResult, engine.DoneDetected, engine.DoStopped:
		s.work(e, whose)
	case engine.VoteResult:
		mark, style := markOf(string(e.Outcome))
		who := whose + "verifier"
		if voters := len(state.Attempt.Votes); voters > 1 {
			who += fmt.Sprintf(" %d of %d", e.Voter+1, voters)
		}
		s.Line(style, "  %s %s: %s", mark, who, words.Outcome(e.Outcome))
		if e.Outcome == engine.Passed {
			s.reason(Dim, e.Reason, 4)
		}
	case engine.CheckResult:
		mark, style := markOf(string(e.Outcome))
		switch e.Outcome {
		case engine.Unverified:
			s.Line(style, "%s %s passed unverified", mark, step)
		case engine.Passed:
			s.Line(style, "%s %s passed", mark, step)
		case engine.Failed:
			s.failure = e.Reason
		}
	case engine.FailCountIncrement:
		s.Line(Red, "✗ %s failed (%d of %d)", step, e.FailCount, stepAt(state, e.Step).MaxFailCount)
		s.reason(Plain, s.failure, 14)
	case engine.ItemsListed:
		if e.Outcome == engine.Passed {
			s.Line(Plain, "  %s to do", words.Count(len(e.Items), "item"))
		}
	case engine.MergeResult:
		s.Line(map[engine.Outcome]Style{engine.Merged: Green, engine.Conflicted: Yellow}[e.Outcome], "  %s%s", words.Branch(e.Item), words.Aside(e))
		first, _, _ := strings.Cut(e.Reason, "\n")
		s.Quote(Plain, first, 1)
	case engine.BranchPaused:
		if whose != "" {
			s.Line(Yellow, "  ! %s%s The others go on.", whose, words.Pause(e.PauseReason, e.Gate))
		}
	case engine.Notice:
		s.Line(Yellow, "  ! %s%s", whose, strings.ReplaceAll(e.Reason, "\n", "\n    "))
	}
}

// TellStop is Tell for a story that no status follows, and so says how it stopped.
func (s *Story) TellStop(e engine.Event, state engine.State) {
	s.Tell(e, state)
	switch e.Type {
	case engine.WorkflowPaused:
		s.Line(Yellow, "%s", words.Pause(e.PauseReason, e.Gate))
		s.reason(Plain, e.Reason, 14)
	case engine.WorkflowInterrupted, engine.WorkflowCancelled, engine.WorkflowEnd:
		s.Line(Bold, "Run %s.", words.Standing(state))
	}
}

// Quote is the Screen's, unless the story is to be whole.
func (s *Story) Quote(style Style, text string, most int) {
	if s.Whole {
		most = len(text)
	}
	s.Screen.Quote(style, text, most)
}

func (s *Story) reason(style Style, text string, lines int) {
	if text != s.told {
		s.Quote(style, text, lines)
	}
	s.told = text
}

func stepAt(state engine.State, path string) *workflow.Step {
	chain := state.Start.Definition.Follow(path)
	return chain[len(chain)-1].Step
}

func headline(state engine.State) string {
	if state.Start.Task == "" {
		return state.Start.Workflow
	}
	return fmt.Sprintf("%s “%s”", state.Start.Workflow, clip.Line(state.Start.Task, 100))
}

func (s *Story) settings(state engine.State) {
	s.workers(state)
	if test := state.Settings.Commands["test"]; test != "" {
		s.Line(Dim, "Tests:  %s", clip.Line(test, 200))
	}
	budget := state.Settings.Budget
	limits := []string{words.Count(budget.Attempts, "attempt")}
	if budget.AttemptsPerItem > 0 && slices.ContainsFunc(slices.Collect(state.Start.Definition.AllSteps()), func(step workflow.Step) bool { return step.ForEach != nil }) {
		limits[0] += fmt.Sprintf(" and %d for each item", budget.AttemptsPerItem)
	}
	if budget.Time > 0 {
		limits = append(limits, budget.Time.String())
	}
	if budget.Tokens > 0 {
		limits = append(limits, words.Tokens(budget.Tokens)+" tokens")
	}
	if budget.Cost > 0 {
		limits = append(limits, fmt.Sprint("$", budget.Cost))
	}
	s.Line(Dim, "Limits: %s", strings.Join(limits, ", "))
}

func (s *Story) work(e engine.Event, whose string) {
	if e.Summary != "" {
		s.Line(Plain, "  %sThe agent says:", whose)
		s.Quote(Dim, e.Summary, 6)
	}
	for _, result := range e.Commands {
		mark, style := "✓", Green
		if !result.OK {
			mark, style = "✗", Red
		}
		s.Line(style, "  %s %s%s: %s", mark, whose, clip.Line(result.Command, 100), words.CommandResult(result))
		if s.Whole && result.OK { // That of a failure comes with its reason.
			s.Quote(Dim, result.Output, 0)
		}
	}
	if len(e.Outputs) > 0 {
		s.Line(Plain, "  %sOutputs:", whose)
		s.Quote(Plain, words.Outputs(e.Outputs), 12)
	}
	if e.Outcome == engine.Untagged {
		s.Line(Yellow, "  ! %s", e.Reason)
		s.told = e.Reason
	}
	if e.Changes != nil {
		const most = 8
		var files []string
		for _, file := range e.Changes.Files[:min(len(e.Changes.Files), most)] {
			files = append(files, file.Status+" "+clip.Line(file.Path, 200))
		}
		if more := len(e.Changes.Files) - len(files) + e.Changes.More; more > 0 {
			files = append(files, fmt.Sprintf("and %d more", more))
		}
		s.Line(Plain, "  %sChanged: %s", whose, strings.Join(files, ", "))
	}
}

// markOf returns the sign for a step's status or an outcome.
func markOf(status string) (string, Style) {
	switch status {
	case string(engine.Passed), string(engine.Completed), string(engine.BranchVerified):
		return "✓", Green
	case string(engine.Failed), string(engine.Cancelled):
		return "✗", Red
	case string(engine.Unverified):
		return "~", Yellow
	case string(engine.Running):
		return "▶", Cyan
	case "pending", string(engine.BranchWaiting), string(engine.BranchDispatched):
		return "·", Dim
	}
	return "!", Yellow
}
