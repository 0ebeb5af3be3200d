//go:build unix

package agent

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ralphflow/ralphflow/llm"
)

func kindOf(err error) llm.ErrorKind {
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return failure.Kind
	}
	return ""
}

func limited(wait time.Duration) step {
	return step{err: &llm.Error{Kind: llm.RateLimited, Message: "slow down", RetryAfter: wait}}
}

func spent(reset time.Duration) step {
	return step{err: &llm.Error{Kind: llm.Quota, Message: "quota spent", RetryAfter: reset}}
}

func TestWhichFailuresAreWaitedOut(t *testing.T) {
	down, cut, done := fails(llm.Unavailable), fails(llm.Unavailable), says("done")
	cut.cut = true
	outage := slices.Repeat([]step{down}, 9) // Over four minutes.
	for name, c := range map[string]struct {
		answered bool
		script   []step
		want     llm.ErrorKind
	}{
		"never answered":            {false, []step{down}, llm.Unavailable},
		"answered earlier":          {true, []step{down, down, done}, ""},
		"answered this agent":       {false, []step{calls(call("none", "")), down, done}, ""},
		"cut stream":                {false, []step{cut, down, done}, ""},
		"rate limit":                {false, []step{limited(0), down, done}, ""},
		"each outage has its own":   {true, slices.Concat(outage, []step{calls(call("none", ""))}, outage, []step{done}), ""},
		"asked to wait too long":    {true, []step{limited(time.Hour)}, llm.RateLimited},
		"refused key":               {true, []step{fails(llm.Auth)}, llm.Auth},
		"spent quota":               {true, []step{down, fails(llm.Quota)}, llm.Quota},
		"quota that resets soon":    {false, []step{spent(5 * time.Minute), done}, ""},
		"quota that resets late":    {true, []step{spent(time.Hour)}, llm.Quota},
		"reset beyond what is left": {true, []step{spent(4 * time.Minute), spent(4 * time.Minute)}, llm.Quota},
		"invalid request":           {true, []step{fails(llm.InvalidRequest)}, llm.InvalidRequest},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := setup(t, c.script...)
				f.Answered, f.OutageWait = c.answered, 6*time.Minute
				_, err := f.try("a")
				equal(t, kindOf(err), c.want)
				equal(t, len(f.requests), len(c.script))
			})
		})
	}
}

func TestLongOutageEndsAskButNotTheExchange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := setup(t, slices.Repeat([]step{fails(llm.Unavailable)}, 60)...)
		f.Answered, f.OutageWait = true, 30*time.Minute
		_, err := f.try("a")
		equal(t, kindOf(err), llm.Unavailable)
		contains(t, err.Error(), "still failing after 30m")

		f.script = []step{says("back")}
		equal(t, f.ask("a").Text, "back")
		equal(t, len(f.sent()), 1)
	})
}

func TestWaitFollowsRetryAfterAndYieldsToCancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := setup(t, limited(5*time.Minute))
		f.OutageWait = time.Hour
		var last Activity
		f.OnActivity = func(a Activity) { last = a }
		ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
		defer cancel()
		_, err := f.Ask(ctx, f.conversation, Prompt{Key: "a", Text: "task"})
		equal(t, err, context.DeadlineExceeded)
		equal(t, last, Activity{Waiting, "slow down; trying again in 5m0s"})
	})
}
