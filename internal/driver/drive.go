package driver

import (
	"context"
	"errors"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/runfiles"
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
	r.startLearning()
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
	client, err := r.newBridge()
	if err != nil {
		return err
	}
	box, err := watch(r.project.inbox(r.id))
	if err != nil {
		return err
	}
	defer box.Close()
	crew := &crew{workers: map[engine.TaskID]*worker{}, ended: make(chan *worker)}
	err = r.readInbox(ctx, crew)
	for published, lastPublished := 0, time.Now(); err == nil && ctx.Err() == nil; {
		state := r.state()
		tasks := engine.Pending(state)
		if err = crew.keepOnly(tasks); err != nil {
			break
		}
		r.learn(ctx, len(tasks) > 0 && tasks[0].Event.Type == engine.WorkflowEnd)
		if r.sweep(state); len(tasks) == 0 {
			break
		}
		if tasks[0].ID.Kind == engine.Record {
			err = unlessStale(r.recordDecision(ctx, tasks[0].Event))
			continue
		}
		if len(crew.workers) == 0 || (state.Seq > published && time.Since(lastPublished) > pollInterval) {
			r.publish()
			published, lastPublished = state.Seq, time.Now()
		}
		for _, task := range tasks {
			if crew.workers[task.ID] == nil {
				crew.start(ctx, task.ID, r.work(client, state, task))
			}
		}
		select {
		case <-ctx.Done():
		case <-outOfTime(state):
			// The engine has no clock: it learns the time from an event.
			err = r.record(engine.Event{Type: engine.Notice, Reason: "The run is out of time."})
		case <-box.changed():
			r.project.heartbeat(r.id)
			err = errors.Join(r.providers.check(), r.readInbox(ctx, crew))
		case ended := <-crew.ended:
			// What a task reports while it is being interrupted is no verdict.
			var counts bool
			if counts, err = crew.finish(ended); counts && ctx.Err() == nil {
				err = unlessStale(r.record(ended.event))
			}
		}
	}
	return errors.Join(err, crew.keepOnly(nil))
}

// unlessStale excuses an event that another task's has overtaken, as by using up a budget.
// Whatever is still due is asked for again.
func unlessStale(err error) error {
	if errors.Is(err, runfiles.ErrStale) {
		return nil
	}
	return err
}

func (r *Run) recordDecision(ctx context.Context, event engine.Event) error {
	if event.Type == engine.WorkflowPaused {
		return r.recordWithTree(ctx, event)
	}
	if event.Type == engine.WorkflowEnd {
		var err error
		if event.Committable, err = r.checkpoints.KeepProof(ctx); err != nil {
			return err
		}
	}
	return r.record(event)
}

func outOfTime(state engine.State) <-chan time.Time {
	limit := time.Duration(state.Settings.Budget.Time)
	if limit == 0 || state.Elapsed >= limit {
		return nil
	}
	// Events are dated to the millisecond.
	return time.After(time.Until(state.Updated.Add(limit - state.Elapsed + time.Millisecond)))
}

// recordWithTree marks where the run's own edits end and a person's may begin.
func (r *Run) recordWithTree(ctx context.Context, event engine.Event) (err error) {
	if err = r.noteTrees(context.WithoutCancel(ctx), &event); err == nil {
		err = r.record(event)
	}
	return err
}

func (r *Run) noteTrees(ctx context.Context, event *engine.Event) (err error) {
	if event.Tree, err = r.checkpoints.Snapshot(ctx); err == nil {
		event.Trees, err = r.branchTrees(ctx, r.state())
	}
	return err
}
