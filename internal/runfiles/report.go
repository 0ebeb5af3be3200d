package runfiles

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/graph"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/workflow"
)

// report is written for whoever reviews the run's work in a pull request.
type report struct {
	// attempts is indexed by id. The first holds what came before any.
	attempts []*attemptReport
	touched  touched
	trail    graph.Trail
	models   []string
}

type attemptReport struct {
	step    string
	outcome engine.Outcome
	// began and ended are the run's elapsed time at its first and last event.
	began, ended time.Duration
	usage        engine.Usage
	body         markdown
	// told is the last reason shown, which later events repeat.
	told string
}

func writeReport(w io.Writer, reader *artifacts.Reader) error {
	r := report{attempts: []*attemptReport{{}}, touched: newTouched()}
	for event, err := range reader.Events() {
		if err != nil {
			return err
		}
		r.add(event, reader.State())
	}
	var m markdown
	m.overview(reader.State())
	r.writeSummary(&m, reader.State())
	r.writeAttempts(&m)
	_, err := m.WriteTo(w)
	return err
}

func (r *report) add(e engine.Event, s engine.State) {
	if e.Type == engine.StepStart {
		r.attempts = append(r.attempts, &attemptReport{step: words.Step(e), began: s.Elapsed})
	}
	a := r.attempts[len(r.attempts)-1]
	if e.Attempt > 0 && e.Attempt < len(r.attempts) {
		a = r.attempts[e.Attempt]
	}
	a.ended = s.Elapsed
	a.add(e, s)
	if e.Type == engine.ModelCall && !slices.Contains(r.models, code(e.Model)) {
		r.models = append(r.models, code(e.Model))
	}
	r.touched.add(e, s)
	r.trail.Add(e)
}

func (r *report) writeSummary(m *markdown, s engine.State) {
	const mostFiles = 50
	if len(r.models) > 0 {
		m.printf("Models: %s.\n", strings.Join(r.models, ", "))
	}
	for _, choice := range s.Start.Routing {
		m.printf("%s\n", escape(words.AgentChoice(choice)))
	}
	if s.Status == engine.Completed {
		m.printf("To check that this is the tree that passed, wherever the run's folder is: %s\n", code("ralphflow verify "+s.Start.Run))
	}
	if before := strings.TrimSpace(r.attempts[0].body.String()); before != "" {
		m.printf("\n%s\n", before)
	}
	r.writePath(m, s.Start.Definition)
	if files := r.touched.inProject(); len(files) > 0 {
		m.printf("\n## Files touched\n\n")
		for _, file := range files[:min(len(files), mostFiles)] {
			m.printf("- %s\n", code(file))
		}
		if len(files) > mostFiles {
			m.printf("- and more\n")
		}
	}
}

func (r *report) writeAttempts(m *markdown) {
	if len(r.attempts) == 1 {
		return
	}
	verdict := func(a *attemptReport) string { return cmp.Or(escape(string(a.outcome)), "unfinished") }
	m.printf("\n## Attempts\n\n| # | Step | Verdict | Time | Tokens in | Tokens out | Cost |\n|--:|---|---|--:|--:|--:|--:|\n")
	for i, a := range r.attempts[1:] {
		m.printf("| %d | %s | %s | %s | %d | %d | %s |\n", i+1, escape(a.step), verdict(a),
			words.Duration(a.ended-a.began), a.usage.InputTokens, a.usage.OutputTokens, words.Cost(a.usage))
	}
	for i, a := range r.attempts[1:] {
		m.printf("\n### %d. %s: %s\n\n%s\n", i+1, escape(a.step), verdict(a), strings.TrimSpace(a.body.String()))
	}
}

func (a *attemptReport) add(e engine.Event, s engine.State) {
	thread, _ := s.In(e.Branch)
	switch e.Type {
	case engine.ModelCall:
		a.usage = a.usage.Add(*e.Usage)
	case engine.RequireResult:
		a.commands("Required:", e.Commands)
	case engine.DoneDetected, engine.DoStopped:
		a.body.block("The agent's own account:", e.Summary)
		a.commands("Ran:", e.Commands)
		a.changes(e.Changes)
		a.body.block("Outputs:", words.Outputs(e.Outputs))
		if e.Outcome == engine.Blocked {
			a.outcome = e.Outcome
		}
	case engine.VerifyResult:
		a.commands("Verified with:", e.Commands)
	case engine.VoteResult:
		chain := s.Start.Definition.Follow(e.Step)
		criterion := chain[len(chain)-1].Step.Jury(workflow.Verifier{})[e.Voter].Check
		a.tell(fmt.Sprintf("Verifier %s, on “%s”: **%s**", code(e.Model), escape(clip.Line(criterion, 400)), escape(words.Outcome(e.Outcome))), e.Reason)
	case engine.CheckResult:
		a.outcome = e.Outcome
		if e.Outcome == engine.Unverified {
			a.tell("This passed with no check to prove it.", "")
		} else if e.Reason != a.told && e.Reason != "" && len(thread.Attempt.Votes) == 0 {
			a.tell("Reason:", e.Reason)
		}
	case engine.ItemsListed:
		if e.Outcome == engine.Passed {
			a.tell(words.Count(len(e.Items), "item")+" to do.", "")
		}
	case engine.WorkflowPaused, engine.BranchPaused:
		// A run that pauses for a branch only repeats what that has said.
		if paused, _ := s.In(e.Branch); paused.Focus().Branch.ID == e.Branch {
			a.tell(words.Pause(e.PauseReason, e.Gate), e.Reason)
		}
	case engine.WorkflowCancelled, engine.WorkflowInterrupted:
		a.tell(fmt.Sprintf("The run was %s.", s.Status), "")
	default:
		if e.Outcome == engine.Rejected || e.Outcome == engine.Conflicted {
			a.outcome = e.Outcome
		}
		if aside := words.Aside(e); aside != "" {
			a.tell(escape(aside), e.Reason)
		}
	}
}

func (a *attemptReport) tell(label, reason string) {
	a.body.printf("%s\n\n", label)
	if reason != a.told {
		a.body.block("", reason)
	}
	a.told = cmp.Or(reason, a.told)
}

func (a *attemptReport) commands(label string, results []engine.CommandResult) {
	if len(results) == 0 {
		return
	}
	a.body.printf("%s\n\n", label)
	for _, result := range results {
		a.body.printf("- %s: %s\n", code(clip.Line(result.Command, 200)), escape(words.CommandResult(result)))
	}
	a.body.printf("\n")
	// Why a command failed as expected is what a reviewer has to judge.
	if last := results[len(results)-1]; last.OK && (last.Expect == workflow.ExpectFail || label == "Ran:") {
		a.body.block("", clip.Middle(last.Output, 2000))
	}
}

func (a *attemptReport) changes(changes *engine.Changes) {
	if changes == nil {
		a.body.printf("No files changed.\n\n")
		return
	}
	a.body.printf("Files changed:\n\n")
	for _, file := range changes.Files {
		a.body.printf("- %s %s\n", escape(file.Status), code(file.Path))
	}
	if changes.More > 0 {
		a.body.printf("- and %d more\n", changes.More)
	}
	a.body.printf("\n")
}
