package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/llm"
)

const (
	// The Client has made its own quick retries, so these pauses start long.
	firstPause   = 2 * time.Second
	longestPause = time.Minute

	activityBytes = 200
)

// request gets one reply, waiting out an outage or a quota for up to OutageWait.
func (a *Agent) request(ctx context.Context, c *Conversation) (*llm.Response, error) {
	pauses := backoff.ExponentialBackOff{InitialInterval: firstPause, MaxInterval: longestPause, Multiplier: 2, RandomizationFactor: 0.2}
	var giveUp time.Time
	for {
		req, err := a.compose(c)
		if err != nil {
			return nil, err
		}
		a.report(Thinking, "")
		response, err := a.try(ctx, req)
		if err == nil {
			return response, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		failure, ok := errors.AsType[*llm.Error](err)
		if !ok || !passesWithTime(failure) {
			return nil, err
		}
		a.heard = a.heard || failure.Kind == llm.RateLimited || failure.Kind == llm.Quota
		if !a.heard && !a.Answered || a.OutageWait <= 0 {
			return nil, err
		}

		if giveUp.IsZero() {
			giveUp = time.Now().Add(a.OutageWait)
		}
		left := time.Until(giveUp)
		if left <= 0 {
			return nil, fmt.Errorf("still failing after %s: %w", a.OutageWait, err)
		}
		if failure.RetryAfter > left {
			return nil, fmt.Errorf("asked to wait %s: %w", failure.RetryAfter.Round(time.Second), err)
		}
		pause := min(max(pauses.NextBackOff(), failure.RetryAfter), left)
		a.report(Waiting, fmt.Sprintf("%s; trying again in %s", clip.Line(err.Error(), activityBytes-40), pause.Round(time.Second)))
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func passesWithTime(failure *llm.Error) bool {
	return failure.Retryable() || failure.Kind == llm.Quota && failure.RetryAfter > 0
}

// compose builds a request anew for each try, since a note may come during a wait.
func (a *Agent) compose(c *Conversation) (*llm.Request, error) {
	if err := a.hearNotes(c); err != nil {
		return nil, err
	}
	if err := a.makeRoom(c); err != nil {
		return nil, err
	}
	return &llm.Request{Model: a.Model, Instructions: a.Instructions, Input: c.history.items(), Tools: a.definitions()}, nil
}

// try makes one request, and takes any event as a sign of life.
func (a *Agent) try(ctx context.Context, req *llm.Request) (*llm.Response, error) {
	return llm.Collect(func(yield func(llm.Event, error) bool) {
		for event, err := range a.Client.Stream(ctx, req) {
			a.heard = a.heard || err == nil
			if !yield(event, err) {
				return
			}
		}
	})
}

func (a *Agent) report(kind ActivityKind, text string) {
	if a.OnActivity != nil {
		a.OnActivity(Activity{Kind: kind, Text: clip.Line(a.redact(text), activityBytes)})
	}
}

func (a *Agent) redact(text string) string {
	if a.Redact == nil {
		return text
	}
	return a.Redact(text)
}
