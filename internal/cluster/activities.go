package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// activities is what a worker does for runs.
type activities struct {
	temporal client.Client
	depot    *depot
	// name is the worker's, for people.
	name string
	say  func(format string, args ...any)
}

var errUnwanted = errors.New("the task is no longer wanted")

// attend keeps Temporal from taking the worker for lost while it works. It is also how a
// cancellation arrives, and how those who watch the run learn what the work is at.
func (a *activities) attend(ctx context.Context, work func(context.Context, *board) error) error {
	done, b := make(chan error), &board{}
	working := checkpoint.OnSlowRemote(ctx, func(wait string) func() {
		wait = fmt.Sprintf("Worker %s is %s", a.name, wait)
		a.say("%s.", wait)
		b.post(agent.Activity{Kind: agent.Waiting, Text: wait})
		return b.endWait
	})
	go func() { done <- work(working, b) }()
	for beat := time.Tick(heartbeatInterval); ; {
		select {
		case <-beat:
			activity.RecordHeartbeat(ctx, b.read())
		case err := <-done:
			return a.explain(ctx, err)
		}
	}
}

// explain tells Temporal to try again only if this worker is going, or has lost touch.
func (a *activities) explain(ctx context.Context, err error) error {
	_, usage := errors.AsType[driver.UsageError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, errUnwanted):
		return temporal.NewNonRetryableApplicationError(err.Error(), staleError, nil)
	case usage:
		return temporal.NewNonRetryableApplicationError(fmt.Sprintf("on worker %s: %v", a.name, err), usageError, nil)
	}
	a.say("Fault: %v", err)
	return temporal.NewNonRetryableApplicationError(fmt.Sprintf("Worker %s could not go on: %v", a.name, err), faultError, nil)
}

func (a *activities) settle(ctx context.Context, p proposal) (settings *engine.Settings, err error) {
	err = a.attend(ctx, func(ctx context.Context, _ *board) error {
		return a.depot.with(ctx, p.Site, func(w *driver.Workshop) (err error) {
			settings, err = w.Settle(ctx, p.State, p.Choices)
			return err
		})
	})
	return settings, err
}

func (a *activities) perform(ctx context.Context, t ticket) (result driver.Posting, err error) {
	err = a.attend(ctx, func(ctx context.Context, b *board) error {
		l := &link{ctx: ctx, temporal: a.temporal, task: t.Task, board: b}
		if err := l.ask(assignmentQuery, t.Task, &l.assignment); err != nil {
			return err
		} else if l.assignment == nil {
			return errUnwanted
		}
		given := *l.assignment
		given.Transcripts, given.Tip, given.Author = t.Transcripts, t.Tip, t.Site.Author
		if given.Author.When = t.Issued; driver.RunsCommands(t.Task.Kind) {
			a.say("%s: %s %s %s", t.Site.Run, t.Task.Kind, given.Task.Attempt.Step, given.Task.Item)
		}
		if activity.GetInfo(ctx).Attempt > 1 {
			notice := given.Task.Result(engine.Notice)
			notice.Reason = fmt.Sprintf("A worker was lost. Its task starts again from the last checkpoint, on %s.", a.name)
			if err := l.Record(notice); err != nil {
				return err
			}
		}
		return a.depot.with(ctx, t.Site, func(w *driver.Workshop) (err error) {
			if result, err = w.Perform(ctx, given, l); err == nil && sizeOf(result) > maxEvent {
				err = fmt.Errorf("the outputs or items of step %s are over 1 MiB, which is the most on a cluster. Split the work, or run it with ralphflow", given.Task.Attempt.Step)
			}
			return err
		})
	})
	return result, err
}

func sizeOf(value any) int {
	data, _ := json.Marshal(value) // What cannot be encoded fails when it is sent.
	return len(data)
}

// announce fails for nothing: whoever is to be told may be out of reach.
func (a *activities) announce(ctx context.Context, site driver.Site) error {
	return a.attend(ctx, func(ctx context.Context, _ *board) error {
		var state engine.State
		err := (&link{ctx: ctx, temporal: a.temporal}).ask(stateQuery, nil, &state)
		if err == nil {
			err = a.depot.with(ctx, site, func(w *driver.Workshop) error { return w.Notify(ctx, state) })
		}
		if err != nil {
			a.say("%s: %v", site.Run, err)
		}
		return nil
	})
}

const logPrefix = "log-"

// archive may be tried again for any error, since the run cannot end without it.
func (a *activities) archive(ctx context.Context, part stretch) error {
	err := a.attend(ctx, func(ctx context.Context, _ *board) error {
		l := &link{ctx: ctx, temporal: a.temporal}
		var lines bytes.Buffer
		for seq := part.After; seq < part.Through; {
			var p page
			if err := l.ask(postingsQuery, seq, &p); err != nil {
				return err
			}
			for _, posting := range p.Postings[:min(len(p.Postings), part.Through-seq)] {
				if err := json.NewEncoder(&lines).Encode(posting); err != nil {
					return err
				}
				seq++
			}
		}
		remote, err := a.depot.remote(ctx, part.Site)
		if err != nil {
			return err
		}
		return remote.Put(ctx, fmt.Sprintf("%s%09d-%d", logPrefix, part.Through, part.After), lines.Bytes())
	})
	if failure, told := errors.AsType[*temporal.ApplicationError](err); told {
		return errors.New(failure.Message())
	}
	return err
}
