package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/query/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// link leads from an activity to its workflow, and waits out the server's absence.
type link struct {
	ctx        context.Context
	temporal   client.Client
	task       engine.TaskID
	assignment *driver.Assignment
	board      *board
}

func (l *link) call(request func(ctx context.Context, workflow, history string) error) error {
	at := activity.GetInfo(l.ctx).WorkflowExecution
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.MaxInterval = 10*time.Millisecond, 5*time.Second
	_, err := backoff.Retry(l.ctx, func() (struct{}, error) {
		ctx, stop := context.WithTimeout(l.ctx, 30*time.Second)
		defer stop()
		err := request(ctx, at.ID, at.RunID)
		if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
			err = backoff.Permanent(errUnwanted)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(waits), backoff.WithNotify(func(err error, wait time.Duration) {
		if wait > time.Second {
			activity.GetLogger(l.ctx).Warn("The run does not answer", "Error", err)
		}
	}))
	return err
}

// ask goes past the SDK's own retries. While a workflow is busy, the server holds one query and
// refuses others, and the SDK would wait 400 ms for what is over in ten.
func (l *link) ask(name string, argument, into any) error {
	arguments, err := payloads.ToPayloads(argument)
	if err != nil {
		return err
	}
	return l.call(func(ctx context.Context, workflow, history string) error {
		answer, err := l.temporal.WorkflowService().QueryWorkflow(ctx, &workflowservice.QueryWorkflowRequest{
			Namespace: activity.GetInfo(l.ctx).Namespace, Execution: &common.WorkflowExecution{WorkflowId: workflow, RunId: history},
			Query: &query.WorkflowQuery{QueryType: name, QueryArgs: arguments},
		})
		if err != nil {
			return err
		}
		return payloads.FromPayloads(answer.GetQueryResult(), into)
	})
}

// Record stops the task at the model call that uses up the run's budget.
func (l *link) Record(event engine.Event) error {
	if event.Type == engine.ModelCall {
		l.board.endWait()
	}
	err := l.call(func(ctx context.Context, workflow, _ string) error {
		return l.temporal.SignalWorkflow(ctx, workflow, "", progressSignal, event)
	})
	if budget := l.assignment.Thread.Settings.Budget; err != nil || event.Type != engine.ModelCall || budget.Tokens == 0 && budget.Cost == 0 {
		return err
	}
	var now pulse
	if err = l.ask(pulseQuery, l.task, &now); err == nil && !now.Wanted {
		return errUnwanted
	}
	return err
}

// Activity goes out with the next heartbeat, unless another has followed by then.
func (l *link) Activity(a agent.Activity) { l.board.post(a) }

// Current gives the last that it knows if the run cannot be asked, in which case the task is about to be stopped.
func (l *link) Current() engine.State {
	thread := l.assignment.Thread
	var now pulse
	if l.ask(pulseQuery, l.task, &now) == nil {
		thread.Notes, thread.Attempt.Votes = now.Notes, now.Votes
	}
	return thread
}
