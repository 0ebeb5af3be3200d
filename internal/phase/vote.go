package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/workflow"
)

const defaultVerifierTimeout = 30 * time.Minute

const askAgain = " Continue to ask again, or with another --check-model."

// vote gets a verdict on the tree, and leaves the tree as it found it.
func (j *job) vote(ctx context.Context) (engine.Event, error) {
	e := j.signed(engine.VoteResult)
	e.Tree = j.state.Tree
	for _, alone := range []bool{false, true} {
		var verdict engine.Verdict
		valid, err := j.sit(ctx, alone, func() (err error) {
			verdict, err = j.askVerifier(ctx, alone)
			return err
		})
		if valid || err != nil {
			e.Outcome, e.Reason = verdict.Outcome, verdict.Reason
			return e, err
		}
	}
	e.Outcome, e.Reason = engine.NoVerdict, "The work was changed both times that this verifier judged it, so neither verdict counts."+askAgain
	return e, nil
}

func (j *job) voteTranscript(again bool) string {
	return VoteTranscript(j.ID.Attempt, j.ID.Round, j.ID.Voter, again)
}

func (j *job) askVerifier(ctx context.Context, again bool) (engine.Verdict, error) {
	prompt, err := j.verifierPrompt(ctx, again)
	if err != nil {
		return engine.Verdict{}, err
	}
	instructions := j.instruct(cmp.Or(strings.TrimSpace(j.Voter.SystemPrompt), verifierRole), verifierProtocol)
	timeout := cmp.Or(time.Duration(j.Voter.TimeoutMS)*time.Millisecond, defaultVerifierTimeout)
	var grounds string
	var closing tag
	_, err = j.converse(ctx, sitting{
		transcript: j.voteTranscript(again), instructions: instructions, readOnly: true, timeout: timeout,
		opening: prompt, prompts: []agent.Prompt{prompt, {Key: "nudge", Text: verifierNudge}},
		moot: func() bool {
			now, _ := j.Current().In(j.ID.Branch)
			return slices.ContainsFunc(now.Attempt.Votes, func(v engine.Verdict) bool { return v.Outcome == engine.Failed })
		},
		settled: func(reply agent.Reply) bool {
			var text string
			closing, text = closingTag(reply.Text)
			grounds = cmp.Or(clip.Middle(j.Redact(text), maxReason), grounds)
			return closing == tagTrue || closing == tagFalse
		},
	})
	switch {
	case errors.Is(err, errTimeout):
		return engine.Verdict{Outcome: engine.NoVerdict, Reason: fmt.Sprintf("The verifier did not finish within %s.", workflow.Duration(timeout)) + askAgain}, nil
	case isProviderError(err):
		return engine.Verdict{Outcome: engine.ProviderDown, Reason: j.providerAdvice(err)}, nil
	case err != nil:
		return engine.Verdict{}, err
	case closing == tagTrue:
		return engine.Verdict{Outcome: engine.Passed, Reason: grounds}, nil
	case closing == tagFalse:
		return engine.Verdict{Outcome: engine.Failed, Reason: cmp.Or(grounds, "The verifier failed the step without giving a reason.")}, nil
	}
	reason := "The verifier was asked twice and ended neither reply with a verdict." + askAgain
	if grounds != "" {
		reason += "\n\nIt said: " + grounds
	}
	return engine.Verdict{Outcome: engine.NoVerdict, Reason: reason}, nil
}
