package driver

import (
	"context"
	"errors"
	"slices"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/phase"
)

// crew is the tasks that are being performed.
type crew struct {
	performer *phase.Performer
	workers   map[engine.TaskID]context.CancelFunc
	results   chan result
}

type result struct {
	task  engine.TaskID
	event engine.Event
	err   error
}

func (c *crew) start(ctx context.Context, state engine.State, tasks []engine.Task) {
	for _, task := range tasks {
		if c.workers[task.ID] != nil {
			continue
		}
		working, stop := context.WithCancel(ctx)
		c.workers[task.ID] = stop
		go func() {
			event, err := c.performer.Perform(working, state, task)
			if working.Err() != nil && errors.Is(err, context.Canceled) {
				err = errSuperseded
			}
			c.results <- result{task.ID, event, err}
		}()
	}
}

// finish forgets a task, and returns its error if that is a fault.
func (c *crew) finish(done result) error {
	c.workers[done.task]()
	delete(c.workers, done.task)
	if errors.Is(done.err, errSuperseded) {
		return nil
	}
	return done.err
}

// keepOnly waits for every worker to stop if any has a task that is not among
// tasks. Those that are still wanted carry on when they are started again.
func (c *crew) keepOnly(tasks []engine.Task) (err error) {
	unwanted := false
	for id := range c.workers {
		unwanted = unwanted || !slices.ContainsFunc(tasks, func(t engine.Task) bool { return t.ID == id })
	}
	if !unwanted {
		return nil
	}
	for _, stop := range c.workers {
		stop()
	}
	for len(c.workers) > 0 {
		err = errors.Join(err, c.finish(<-c.results))
	}
	return err
}
