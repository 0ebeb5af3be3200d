package cluster

import (
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// answer opens a run to people's commands, and to questions.
func (r *run) answer(ctx workflow.Context) error {
	return errors.Join(
		workflow.SetUpdateHandlerWithOptions(ctx, commandUpdate, r.obey, workflow.UpdateHandlerOptions{Validator: r.admit}),
		workflow.SetQueryHandler(ctx, statusQuery, func() (artifacts.Status, error) { return artifacts.StatusOf(r.state), nil }),
		workflow.SetQueryHandler(ctx, stateQuery, func() (engine.State, error) { return r.state, nil }),
		workflow.SetQueryHandler(ctx, postingsQuery, r.since),
		workflow.SetQueryHandler(ctx, assignmentQuery, r.assignment),
		workflow.SetQueryHandler(ctx, pulseQuery, r.pulse),
	)
}

// admit takes only commands, and never a task's result. What it refuses leaves no trace in the history.
func (r *run) admit(c command) error {
	commands := []engine.EventType{engine.WorkflowResumed, engine.WorkflowCancelled, engine.Steer, engine.StepReset, engine.Rewind}
	// To the engine, resuming a running run is recovering from a crash.
	crash := c.Event.Type == engine.WorkflowResumed && r.state.Status == engine.Running
	if _, ok := engine.Apply(r.state, r.eventOf(c)); !ok || crash || !slices.Contains(commands, c.Event.Type) {
		return temporal.NewApplicationError(fmt.Sprintf("run %s has moved on since you looked. See where it is: ralphflow-cluster status %[1]s", r.Site.Run), staleError)
	}
	return nil
}

// eventOf believes nothing about trees.
func (r *run) eventOf(c command) engine.Event {
	given := c.Event
	e := engine.Event{Type: given.Type, Step: r.state.Attempt.Step, Attempt: r.state.Attempt.ID, Reason: given.Reason}
	switch given.Type {
	case engine.WorkflowResumed:
		e.Step, e.Attempt, e.Gate, e.Outcome, e.Settings = given.Step, given.Attempt, given.Gate, given.Outcome, given.Settings
	case engine.Rewind:
		if e.Step = given.Step; !c.KeepFiles {
			e.Tree = r.state.Steps[e.Step].Entry.Tree
		}
	}
	return e
}

// obey returns the Seq of the command's event.
func (r *run) obey(ctx workflow.Context, c command) (int, error) {
	if err := r.admit(c); err != nil {
		return 0, err
	}
	r.record(ctx, driver.Posting{Event: r.eventOf(c)})
	return r.state.Seq, nil
}

func (r *run) pending(id engine.TaskID) (engine.Task, bool) {
	tasks := engine.Pending(r.state)
	if i := slices.IndexFunc(tasks, func(t engine.Task) bool { return t.ID == id }); i >= 0 {
		return tasks[i], true
	}
	return engine.Task{}, false
}

// assignment is nil for a task that is no longer wanted.
func (r *run) assignment(id engine.TaskID) (*driver.Assignment, error) {
	task, wanted := r.pending(id)
	if !wanted {
		return nil, nil
	}
	thread, _ := r.state.In(task.In)
	return &driver.Assignment{Task: task, Thread: thread}, nil
}

func (r *run) pulse(id engine.TaskID) (pulse, error) {
	task, wanted := r.pending(id)
	return pulse{Wanted: wanted, Notes: r.state.Notes, Votes: task.Attempt.Votes}, nil
}
