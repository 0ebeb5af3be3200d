package agent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/llm"
)

const activityBytes = 200

// request gets one reply, waiting out an outage or a quota for up to OutageWait.
func (a *Agent) request(ctx context.Context, c *Conversation) (*llm.Response, error) {
	outage := NewOutage(a.OutageWait, func(text string) { a.report(Waiting, text) })
	var began time.Time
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
		if !ok || !PassesWithTime(failure) {
			return nil, err
		}
		a.heard = a.heard || failure.Kind == llm.RateLimited || failure.Kind == llm.Quota
		if !a.heard && !a.Answered {
			return nil, err
		}
		now := time.Now()
		began = cmp.Or(began, now)
		if _, err := outage.Pause(ctx, err, failure.RetryAfter, now.Sub(began)); err != nil {
			return nil, err
		}
	}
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
