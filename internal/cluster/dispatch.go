package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// mostLosses keeps a task that kills its workers from going round them for ever.
const mostLosses = 10

// errand is a task that is with a worker, or waits for one.
type errand struct {
	task   engine.TaskID
	stop   workflow.CancelFunc
	wanted bool
}

// dispatch records what needs no worker, and brings the crew in line with the other pending tasks.
func (r *run) dispatch(ctx workflow.Context, draining, overdue bool) {
	tasks := engine.Pending(r.state)
	for r.recordForegone(ctx, tasks) {
		tasks = engine.Pending(r.state)
	}
	pending, out := map[engine.TaskID]bool{}, map[engine.TaskID]bool{}
	for _, task := range tasks {
		pending[task.ID] = true
	}
	for _, e := range r.crew {
		if out[e.task] = true; e.wanted && (overdue || !pending[e.task]) {
			e.wanted = false
			e.stop()
		}
	}
	for _, task := range tasks {
		if !out[task.ID] && !draining {
			r.send(ctx, task)
		}
	}
}

// recordForegone records the first result that follows from the state alone.
func (r *run) recordForegone(ctx workflow.Context, tasks []engine.Task) bool {
	return slices.ContainsFunc(tasks, func(task engine.Task) bool {
		event, known := r.foregone(task)
		return known && r.record(ctx, driver.Posting{Event: event})
	})
}

// foregone knows that no folder outlasts a task: there is none to check out, and none that could have changed.
func (r *run) foregone(task engine.Task) (event engine.Event, known bool) {
	switch task.ID.Kind {
	case engine.Record:
		return task.Event, task.Event.Type != engine.WorkflowEnd
	case engine.Checkout:
		branch, _ := r.state.In(task.ID.Branch)
		event = task.Result(engine.BranchReady)
		event.Outcome = engine.Passed
		return event, branch.Branch.Newer == ""
	case engine.Merge:
		above, _ := r.state.In(task.In)
		branch, _ := r.state.In(task.ID.Branch)
		event = task.Result(engine.MergeResult)
		event.Outcome, event.Tree = engine.Merged, branch.Tree
		return event, branch.Branch.Onto == above.Tree && above.Step().ForEach.File() == ""
	}
	return event, false
}

func (r *run) activityOptions() workflow.ActivityOptions {
	return workflow.ActivityOptions{
		// A task has timeouts of its own. Only silence says that its worker is lost.
		StartToCloseTimeout: 365 * 24 * time.Hour, HeartbeatTimeout: r.WorkerTimeout, WaitForCancellation: true,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: mostLosses, MaximumInterval: 30 * time.Second},
	}
}

func (r *run) send(ctx workflow.Context, task engine.Task) {
	id, options := task.ID, r.activityOptions()
	// A replay compares ids, and so notices an engine that would ask for another task here.
	options.ActivityID = fmt.Sprintf("%d %s %s %d.%d.%d", r.state.Seq, id.Kind, cmp.Or(task.Attempt.Step, task.Event.Step), id.Attempt, id.Round, id.Voter)
	if id.Branch != "" {
		options.ActivityID += " in " + id.Branch
	}
	switch thread, _ := r.state.In(id.Branch); {
	case id.Kind == engine.Verify && thread.Branch.Rebased: // Being merged, it holds up all the other branches.
	case id.Kind == engine.Verify, id.Kind == engine.Require:
		options.TaskQueue = workflow.GetInfo(ctx).TaskQueueName + checksQueue
	case id.Kind == engine.Vote: // Or every branch would be begun before any was judged.
		options.TaskQueue, options.Priority.PriorityKey = workflow.GetInfo(ctx).TaskQueueName+agentsQueue, 1
	case id.Kind == engine.Do:
		options.TaskQueue = workflow.GetInfo(ctx).TaskQueueName + agentsQueue
	}
	t := ticket{Site: r.Site, Task: id, Tip: r.Tip, Issued: workflow.Now(ctx)}
	if id.Kind == engine.Do {
		t.Transcripts = r.Transcripts[task.Attempt.Conversation]
	}
	working, stop := workflow.WithCancel(workflow.WithActivityOptions(ctx, options))
	e := &errand{task: id, stop: stop, wanted: true}
	r.crew = append(r.crew, e)
	done := workflow.ExecuteActivity(working, performActivity, t)
	workflow.Go(ctx, func(ctx workflow.Context) {
		var result driver.Posting
		err := done.Get(ctx, &result)
		r.crew, r.changed = slices.DeleteFunc(r.crew, func(other *errand) bool { return other == e }), true
		if e.wanted {
			r.take(ctx, task, result, err)
		}
	})
}

func (r *run) take(ctx workflow.Context, task engine.Task, result driver.Posting, err error) {
	failure, told := errors.AsType[*temporal.ApplicationError](err)
	switch {
	case told && failure.Type() == staleError:
	case told && failure.NonRetryable():
		r.interrupt(ctx, failure.Message())
	case err != nil:
		r.interrupt(ctx, fmt.Sprintf("The %s task of step %s has lost its worker %d times. See the workers' logs.", task.ID.Kind, task.Attempt.Step, mostLosses))
	case r.record(ctx, result):
		if r.Tip = cmp.Or(result.Event.Commit, r.Tip); task.ID.Kind == engine.Do && result.Transcripts != "" {
			r.Transcripts[task.Attempt.Conversation] = result.Transcripts
		}
	}
}

// settleOnAWorker is a workflow of its own, so that a mistake is found before there is a run.
func settleOnAWorker(ctx workflow.Context, p proposal) (settings *engine.Settings, err error) {
	if err := workflow.SetQueryHandler(ctx, aliveQuery, func() (bool, error) { return true, nil }); err != nil {
		return nil, err
	}
	options := workflow.ActivityOptions{StartToCloseTimeout: time.Hour, HeartbeatTimeout: defaultWorkerTimeout, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 3}}
	err = workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), settleActivity, p).Get(ctx, &settings)
	return settings, err
}
