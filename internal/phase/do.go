package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/workflow"
)

const (
	nudges     = 3
	maxSummary = 2000
	maxReason  = 6000
)

var stopReasons = map[agent.Stop]string{
	agent.TurnLimit:   "The agent used all its turns without finishing.",
	agent.OutputLimit: "The model's replies kept being cut off by its output limit.",
	agent.Looping:     "The agent kept making the same tool calls with the same results, even after a warning.",
	agent.Refused:     "The provider's content filter stopped the reply.",
}

func (j *job) do(ctx context.Context) (engine.Event, error) {
	e, err := j.guarded(ctx, j.Attempt.From, func() (engine.Event, error) {
		e := j.Result(engine.DoStopped)
		if missing := j.missingDir(); missing != "" {
			e.Outcome, e.Reason = engine.Blocked, missing
			return e, nil
		}
		if j.Step.Run != "" {
			return j.judgeCommands(ctx, e, []workflow.Command{{Run: j.Step.Run, Expect: workflow.ExpectPass, Timeout: j.Step.Timeout}}, nil)
		}
		return j.work(ctx, e)
	})
	if err != nil {
		return e, err
	}
	breach, err := j.breachReason()
	switch {
	// Owning up is what an agent should do, and one that lost its model has not finished.
	case e.Outcome == engine.Blocked, e.Outcome == engine.ProviderDown:
	case breach != "":
		e.Outcome, e.Reason = engine.Failed, breach
	default:
		j.takeOutputs(&e)
	}
	if e.Outcome == engine.Passed {
		e.Type, e.Outcome = engine.DoneDetected, ""
	}
	return e, err
}

func (j *job) work(ctx context.Context, e engine.Event) (engine.Event, error) {
	earlier, err := j.earlierFiles(ctx)
	if err != nil {
		return e, err
	}
	opening := agent.Prompt{Key: fmt.Sprint(j.Attempt.ID), Text: j.doPrompt(true, earlier)}
	prompts := []agent.Prompt{{Key: opening.Key, Text: j.doPrompt(j.Attempt.Conversation == j.Attempt.ID, earlier)}}
	if notes, keys := j.Recall(ctx, j.state); notes != "" {
		opening.Text, prompts[0].Text, e.Lessons = opening.Text+"\n\n"+notes, prompts[0].Text+"\n\n"+notes, keys
	}
	for n := range nudges {
		prompts = append(prompts, agent.Prompt{Key: fmt.Sprintf("%d nudge %d", j.Attempt.ID, n+1), Text: doNudge})
	}
	var account string
	var closing tag
	reply, err := j.converse(ctx, sitting{
		transcript: DoTranscript(j.Attempt.Conversation), instructions: j.instruct(doInstructions, doProtocol), timeout: time.Duration(j.Step.Timeout),
		opening: opening, prompts: prompts,
		notes: func() (notes []agent.Note) {
			for _, note := range j.Current().Notes {
				notes = append(notes, agent.Note{Key: fmt.Sprint("note ", note.Seq), Text: "A note from the person running this workflow:\n" + note.Text})
				e.Heard = note.Seq
			}
			return notes
		},
		settled: func(reply agent.Reply) bool {
			var text string
			closing, text = closingTag(reply.Text)
			// The answer to a nudge is often the bare tag.
			account = cmp.Or(j.Redact(text), account)
			return closing == tagDone || closing == tagBlocked || reply.Stop != agent.Finished
		},
	})
	e.Summary = clip.Middle(account, maxSummary)
	switch {
	case errors.Is(err, errTimeout):
		e.Outcome, e.Reason = engine.Failed, fmt.Sprintf("The agent did not finish within the step's timeout of %s.", j.Step.Timeout)
	case isProviderError(err):
		e.Outcome, e.Reason = engine.ProviderDown, j.providerAdvice(err)
	case err != nil:
		return e, err
	case reply.Stop != agent.Finished:
		e.Outcome, e.Reason = engine.Failed, stopReasons[reply.Stop]
	case closing == tagDone:
		e.Outcome = engine.Passed
	case closing == tagBlocked:
		e.Outcome, e.Summary = engine.Blocked, ""
		e.Reason = cmp.Or(clip.Middle(account, maxReason), "The agent said that it is blocked, but not why.")
	default:
		e.Outcome, e.Reason = engine.Untagged, fmt.Sprintf("The agent did not say that it was done, even after %d reminders.", nudges)
	}
	return e, nil
}
