package console

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/words"
)

// Status writes where a run is and why. Advise says what to do about it.
func (s *Screen) Status(state engine.State) {
	status := artifacts.StatusOf(state)
	s.Line(Bold, "Run %s: %s", status.Run, headline(state))
	widest := 0
	for _, step := range status.AllSteps() {
		widest = max(widest, width(step.ID))
	}
	for _, step := range status.AllSteps() {
		mark, style := markOf(step.Status)
		facts := []string{step.Status}
		if step.Attempts > 0 {
			facts = append(facts, words.Count(step.Attempts, "attempt"))
		}
		if step.FailCount > 0 {
			facts = append(facts, fmt.Sprint("fail count ", step.FailCount))
		}
		s.Line(style, "  %s %s  %s", mark, pad(step.ID, widest), strings.Join(facts, ", "))
		s.workers(step, "      ")
	}
	standing := words.Standing(state)
	if state.Status == engine.Running || state.Status == engine.Interrupted {
		standing += fmt.Sprintf(" (%s)", status.Phase)
	}
	_, style := markOf(string(state.Status))
	s.Line(style, "%s%s: %s.", strings.ToUpper(standing[:1]), standing[1:], words.Spent(state.Elapsed, state.Usage))
	if state.Status == engine.Paused {
		s.Line(Plain, "%s%s", words.Branch(status.Item), words.Pause(status.PauseReason, status.Gate))
		s.Quote(Plain, status.Reason, 24)
	}
	if status.Gate != "" {
		s.Quote(Plain, state.Focus().Attempt.Summary, 24)
	}
}

// workers lists a step's branches, or of many those that are live.
func (s *Screen) workers(step artifacts.StepStatus, indent string) {
	const most = 20
	const widestName = 50 // In 80 columns, its status still fits.
	if len(step.Workers) > most {
		s.Line(Plain, "%s%s", indent, words.Tally(step))
	}
	for _, worker := range step.Workers {
		if len(step.Workers) > most && worker.Step == "" && worker.Status != engine.BranchFailed {
			continue
		}
		facts := []string{string(worker.Status)}
		if worker.Step != "" && worker.Step != step.ID && worker.Step != step.ID+"/"+worker.Name {
			facts[0] += " at " + worker.Step
		}
		if worker.PauseReason != "" {
			facts = append(facts, fmt.Sprintf("paused (%s)", worker.PauseReason))
		}
		if worker.FailCount > 0 {
			facts = append(facts, fmt.Sprint("fail count ", worker.FailCount))
		}
		mark, style := markOf(string(worker.Status))
		s.Line(style, "%s%s %s: %s", indent, mark, clip.Line(worker.Name, widestName), strings.Join(facts, ", "))
		s.workers(artifacts.StepStatus{ID: worker.Step, Workers: worker.Workers}, indent+"    ")
	}
}

// StatusLine writes where a run is in one line, for a status bar.
func (s *Screen) StatusLine(state engine.State, activity string) {
	const widest = 100
	state = state.Focus()
	line := state.Start.Workflow + ": " + words.Standing(state)
	switch attempts := state.Steps[state.Attempt.Step].Attempts; {
	case state.Status == engine.Paused:
		line += fmt.Sprintf(" (%s)", state.Hold.Reason)
	case state.Status == engine.Running && attempts > 1:
		line += fmt.Sprintf(" (%s, attempt %d)", state.Phase(), attempts)
	case state.Status == engine.Running:
		line += fmt.Sprintf(" (%s)", state.Phase())
	}
	if activity != "" {
		line += " · " + activity
	}
	s.Line(Plain, "%s", ansi.Truncate(strings.Join(strings.Fields(words.Printable(line)), " "), widest, "…"))
}

// Advise writes what to type next. report is the path of the run's report.
func (s *Screen) Advise(state engine.State, report string) {
	run, program := state.Start.Run, state.Start.Program()
	switch {
	case state.Status.Finished():
		s.Line(Plain, "Report: %s", report)
		return
	case state.Status == engine.Running:
		s.Line(Plain, "Watch:            %s logs -f %s", program, run)
	case state.Status == engine.Paused && state.Hold.Reason == engine.PauseGate:
		s.Line(Bold, "Approve:          %s", state.Next())
		s.Line(Plain, `Request changes:  %s --reject "why"`, state.Next())
	default:
		s.Line(Bold, "Go on:            %s", state.Next())
		if reason := state.Hold.Reason; state.Focus().Step().Do != "" && (reason == engine.PauseBlocked || reason == engine.PauseStalled || reason == engine.PauseMaxFailures) {
			s.Line(Plain, `Tell it first:    %s steer %s "a note for the agent"`, program, run)
		}
	}
	s.Line(Plain, "Stop for good:    %s cancel %s", program, run)
	if state.Hold.Reason == engine.PauseMaxFailures {
		s.Line(Dim, "A run keeps the workflow that it started with. To use an edited one, start again.")
	}
}
