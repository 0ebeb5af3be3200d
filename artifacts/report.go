package artifacts

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/words"
)

// report is written for whoever reviews the run's work in a pull request.
type report struct {
	index, sections markdown
	attempt         attemptReport
}

type attemptReport struct {
	id      int
	step    string
	outcome engine.Outcome
	// began is the run's elapsed time at the attempt's start.
	began time.Duration
	usage engine.Usage
	body  markdown
	// told is the last reason shown, which later events repeat.
	told string
}

func writeReport(w io.Writer, reader *Reader) error {
	var r report
	for event, err := range reader.Events() {
		if err != nil {
			return err
		}
		if event.Type == engine.StepStart {
			r.closeAttempt(reader.State())
			r.attempt = attemptReport{id: event.Attempt, step: event.Step, began: reader.State().Elapsed}
		}
		r.attempt.add(event)
	}
	state := reader.State()
	r.closeAttempt(state)

	var head markdown
	head.overview(state)
	if state.Status == engine.Completed {
		head.printf("It ended on tree %s.\n", code(state.Tree))
	}
	if r.index.Len() > 0 {
		head.printf("\n## Attempts\n\n| # | Step | Verdict | Time | Tokens in | Tokens out |\n|--:|---|---|--:|--:|--:|\n")
	}
	_, err := io.Copy(w, io.MultiReader(&head, &r.index, &r.sections))
	return err
}

func (r *report) closeAttempt(s engine.State) {
	a := &r.attempt
	if a.id == 0 {
		return
	}
	verdict := cmp.Or(string(a.outcome), "unfinished")
	r.index.printf("| %d | %s | %s | %s | %d | %d |\n",
		a.id, escape(a.step), verdict, words.Duration(s.Elapsed-a.began), a.usage.InputTokens, a.usage.OutputTokens)
	r.sections.printf("\n### %d. %s: %s\n\n%s\n", a.id, escape(a.step), verdict, strings.TrimSpace(a.body.String()))
}

func (a *attemptReport) add(e engine.Event) {
	switch e.Type {
	case engine.ModelCall:
		a.usage = a.usage.Add(*e.Usage)
	case engine.RequireResult:
		a.commands("Required:", e.Commands)
	case engine.DoneDetected, engine.DoStopped:
		a.body.block("The agent's own account:", e.Summary)
		a.commands("Ran:", e.Commands)
		a.changes(e.Changes)
		if e.Outcome == engine.Blocked {
			a.outcome = e.Outcome
		}
	case engine.VerifyResult:
		a.commands("Verified with:", e.Commands)
	case engine.VoteResult:
		a.tell(fmt.Sprintf("Verifier %s: **%s**", code(e.Model), words.Outcome(e.Outcome)), e.Reason)
	case engine.CheckResult:
		a.outcome = e.Outcome
		if e.Outcome == engine.Unverified {
			a.tell("Nothing checks this step.", "")
		} else if e.Reason != a.told && e.Reason != "" {
			a.tell("Reason:", e.Reason)
		}
	case engine.Notice:
		a.tell("Note:", e.Reason)
	case engine.WorkflowPaused:
		a.tell(words.Pause(e.PauseReason, e.Gate), e.Reason)
	case engine.WorkflowResumed:
		a.tell(words.Resume(e.Outcome), e.Reason)
		if e.Outcome == engine.Rejected {
			a.outcome = e.Outcome
		}
	case engine.WorkflowInterrupted:
		a.tell("Interrupted.", "")
	case engine.WorkflowCancelled:
		a.tell("Cancelled.", "")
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
