package driver

import (
	"context"
	"errors"

	"github.com/ralphflow/ralphflow/engine"
)

// crew is the tasks that are being performed.
type crew struct {
	workers map[engine.TaskID]*worker
	// ended delivers each worker that ends without being stopped.
	ended chan *worker
}

type worker struct {
	task engine.TaskID
	stop context.CancelFunc
	// done is closed once event and err are set.
	done  chan struct{}
	event engine.Event
	err   error
}

func (c *crew) start(ctx context.Context, task engine.TaskID, perform func(context.Context) (engine.Event, error)) {
	working, stop := context.WithCancel(ctx)
	w := &worker{task: task, stop: stop, done: make(chan struct{})}
	c.workers[task] = w
	go func() {
		if w.event, w.err = perform(working); working.Err() != nil && errors.Is(w.err, context.Canceled) {
			w.err = errSuperseded
		}
		close(w.done)
		select {
		case c.ended <- w:
		case <-working.Done():
		}
	}()
}

// finish forgets a worker. It returns whether its event counts, and its error if that is a fault.
func (c *crew) finish(w *worker) (counts bool, fault error) {
	if c.workers[w.task] != w {
		return false, nil
	}
	w.stop()
	<-w.done
	delete(c.workers, w.task)
	if errors.Is(w.err, errSuperseded) {
		return false, nil
	}
	return w.err == nil, w.err
}

// keepOnly stops each worker whose task is not among tasks, and waits for it.
func (c *crew) keepOnly(tasks []engine.Task) (err error) {
	wanted := make(map[engine.TaskID]bool, len(tasks))
	for _, task := range tasks {
		wanted[task.ID] = true
	}
	var unwanted []*worker
	for id, w := range c.workers {
		if !wanted[id] {
			w.stop()
			unwanted = append(unwanted, w)
		}
	}
	for _, w := range unwanted {
		_, fault := c.finish(w)
		err = errors.Join(err, fault)
	}
	return err
}
