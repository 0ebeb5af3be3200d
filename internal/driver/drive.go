package driver

import (
	"context"
	"errors"
	"time"

	"github.com/ralphflow/ralphflow/engine"
)

// Drive works until the run ends or pauses, or until ctx is done, which
// interrupts it. Whatever the result, no task is left running, the run's files
// are up to date, and it can be continued unless it is finished.
func (r *Run) Drive(ctx context.Context, observer Observer) (engine.State, error) {
	defer r.release()
	for _, earlier := range r.untold {
		observer.Event(earlier.event, earlier.state)
	}
	r.observer, r.untold = observer, nil
	ctx, r.interrupt = context.WithCancel(ctx)
	defer r.interrupt()
	err := r.startProviders(ctx)
	if err == nil {
		err = r.loop(ctx)
	} else if ctx.Err() != nil {
		err = nil
	}
	r.providers.stop()
	// A fault records nothing: what a task left in the tree is then treated as after a crash.
	if state := r.state(); state.Status == engine.Running && err == nil {
		err = r.recordWithTree(ctx, engine.Event{Type: engine.WorkflowInterrupted, Step: state.Attempt.Step, Attempt: state.Attempt.ID})
	}
	return r.state(), errors.Join(err, r.log.Settle())
}

func (r *Run) loop(ctx context.Context) error {
	performer, err := r.performer()
	if err != nil {
		return err
	}
	box, err := watch(r.project.inbox(r.id))
	if err != nil {
		return err
	}
	defer box.Close()
	crew := &crew{performer: performer, workers: map[engine.TaskID]context.CancelFunc{}, results: make(chan result)}
	err = r.readInbox(ctx, crew)
	for err == nil && ctx.Err() == nil {
		state := r.state()
		tasks := engine.Pending(state)
		if err = crew.keepOnly(tasks); err != nil || len(tasks) == 0 {
			break
		}
		if tasks[0].ID.Kind == engine.Record {
			err = r.recordDecision(ctx, tasks[0].Event)
			continue
		}
		if len(crew.workers) == 0 {
			r.publish()
		}
		state.Settings.Routes = r.providers.routes
		crew.start(ctx, state, tasks)
		select {
		case <-ctx.Done():
		case <-outOfTime(state):
			// The engine has no clock: it learns the time from an event.
			err = r.record(engine.Event{Type: engine.Notice, Reason: "The run is out of time."})
		case <-box.changed():
			r.project.heartbeat(r.id)
			err = errors.Join(r.providers.check(), r.readInbox(ctx, crew))
		case done := <-crew.results:
			// What a task reports while it is being interrupted is no verdict.
			if err = crew.finish(done); err == nil && done.err == nil && ctx.Err() == nil {
				err = r.record(done.event)
			}
		}
	}
	return errors.Join(err, crew.keepOnly(nil))
}

func (r *Run) recordDecision(ctx context.Context, event engine.Event) error {
	if event.Type == engine.WorkflowPaused {
		return r.recordWithTree(ctx, event)
	}
	if event.Type == engine.WorkflowEnd {
		var err error
		if event.Committable, err = r.checkpoints.KeepCommittable(ctx); err != nil {
			return err
		}
	}
	return r.record(event)
}

func outOfTime(state engine.State) <-chan time.Time {
	limit := time.Duration(state.Settings.Budget.Time)
	if limit == 0 {
		return nil
	}
	// Events are dated to the millisecond.
	return time.After(time.Until(state.Updated.Add(limit - state.Elapsed + time.Millisecond)))
}

// recordWithTree marks where the run's own edits end and a person's may begin.
func (r *Run) recordWithTree(ctx context.Context, event engine.Event) (err error) {
	if event.Tree, err = r.checkpoints.Snapshot(context.WithoutCancel(ctx)); err == nil {
		err = r.record(event)
	}
	return err
}
