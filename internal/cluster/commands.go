package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// Start hands a new run to the cluster, and returns its id once it shows in the project.
func (c *Cluster) Start(ctx context.Context, project *driver.Project, order driver.Order) (string, error) {
	const leastTimeout, shortestHistory = 5 * time.Second, 50
	if c.workerTimeout < leastTimeout {
		return "", driver.Usagef("--worker-timeout must be at least %s", leastTimeout)
	}
	if c.historyLength < shortestHistory {
		return "", driver.Usagef("--history-length must be at least %d", shortestHistory)
	}
	if err := c.connect(ctx, driver.Whereabouts{}); err != nil {
		return "", err
	}
	ctx = c.sayingWaits(ctx)
	s, err := project.Submit(ctx, order, c.remote, func(s driver.Submission) error {
		if sizeOf(s.Start) > maxEvent/2 {
			return errors.New("the task and the workflow are over 512 KB, which is the most on a cluster. Put the details in a file in the project, and name that file in the task")
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if s.Dirty {
		c.say("Your uncommitted changes have gone to the remote too, and will be the first commit of the run's branch.")
	}
	settings, err := c.settle(ctx, c.taskQueue, proposal{s.Site, engine.State{Start: s.Start}, s.Choices})
	if err != nil {
		return "", errors.Join(err, project.Withdraw(context.WithoutCancel(ctx), s))
	}
	id, m := s.Site.Run, c.mirror(project, s.Site.Run)
	in := input{
		Site: s.Site, WorkerTimeout: c.workerTimeout, HistoryLength: c.historyLength, Tip: s.Site.Base, Transcripts: map[int]string{},
		Start: &engine.Event{Type: engine.WorkflowStart, Start: &s.Start, Settings: settings, Tree: s.Site.Origin},
	}
	// From here on there may be a run, and the person must get its id.
	ctx = context.WithoutCancel(ctx)
	err = c.ofServer(ctx, func(ctx context.Context) error {
		_, err := c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: workflowID(id), TaskQueue: c.taskQueue}, runWorkflow, in)
		return err
	})
	if err == nil {
		_, err = c.sync(ctx, m)
	}
	if err != nil {
		return "", fmt.Errorf("%w\nThe run may have begun all the same. See: ralphflow-cluster status %s", err, id)
	}
	return id, nil
}

// settle has a worker work out a run's settings, which also shows that there is one and that it reaches the remote.
func (c *Cluster) settle(ctx context.Context, queue string, p proposal) (settings *engine.Settings, err error) {
	options := client.StartWorkflowOptions{ID: workflowID(p.Site.Run) + "/settle-" + rand.Text(), TaskQueue: queue, WorkflowExecutionTimeout: time.Hour}
	var asked client.WorkflowRun
	if err := c.ofServer(ctx, func(ctx context.Context) (err error) {
		asked, err = c.temporal.ExecuteWorkflow(ctx, options, settleWorkflow, p)
		return err
	}); err != nil {
		return nil, err
	}
	for told := false; ; told = true {
		waiting, stop := context.WithTimeout(ctx, patience/4)
		err = asked.Get(waiting, &settings)
		late := timedOut(waiting, err)
		if stop(); err == nil || !late {
			return settings, c.trouble(err)
		}
		if err := c.ofWorker(ctx, queue, func(ctx context.Context) error {
			_, err := c.temporal.QueryWorkflow(ctx, options.ID, "", aliveQuery)
			return err
		}); err != nil {
			// Left alone, it ends by its timeout.
			_ = c.ofServer(context.WithoutCancel(ctx), func(ctx context.Context) error { return c.temporal.TerminateWorkflow(ctx, options.ID, "", "given up") })
			return nil, err
		}
		if !told {
			c.say("A worker is fetching the project from the remote %s.", p.Site.Remote)
		}
	}
}

// Resume answers a run that has stopped.
func (c *Cluster) Resume(ctx context.Context, project *driver.Project, answer driver.Answer) error {
	event, err := answer.Event()
	if err != nil {
		return err
	}
	ctx, m := c.sayingWaits(ctx), c.mirror(project, answer.Seen.Start.Run)
	at, err := c.sync(ctx, m)
	if err != nil {
		return err
	}
	if answer.Choices != (driver.Choices{}) {
		if event.Settings, err = c.settle(ctx, at.queue, proposal{at.Site, answer.Seen, answer.Choices}); err != nil {
			return err
		}
	}
	if err = c.update(ctx, m, at, command{Event: event}); err == nil {
		_, err = c.sync(ctx, m)
	}
	return err
}

// Send returns once a command has taken effect. After a cancel, the work has stopped.
// It does without the remote. If the log here could therefore not be told, the error is driver.ErrBehind.
func (c *Cluster) Send(ctx context.Context, project *driver.Project, run string, given driver.Command) error {
	m := c.mirror(project, run)
	at, err := c.describe(ctx, m)
	if err == nil {
		err = c.update(ctx, m, at, command{engine.Event{Type: given.Type, Step: given.Step, Reason: given.Text}, given.KeepFiles})
	}
	if err == nil && given.Type == engine.WorkflowCancelled {
		err = c.awaitWorkers(ctx, at.queue, run)
	}
	if err == nil {
		_, err = c.readHistory(ctx, m, at.queue, c.logOnly(m))
	}
	if err == nil {
		c.fetchBriefly(ctx, m)
	}
	return err
}

func (c *Cluster) update(ctx context.Context, m *driver.Mirror, at sighting, given command) (err error) {
	if !at.open {
		return fmt.Errorf("run %s has ended, or is not in namespace %s at %s. See where it is: ralphflow-cluster status %[1]s", m.Run, c.at.Namespace, c.at.Temporal)
	}
	if given.Event, err = m.Scrub(given.Event); err != nil {
		return err
	}
	return c.ofWorker(ctx, at.queue, func(ctx context.Context) error {
		handle, err := c.temporal.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
			WorkflowID: workflowID(m.Run), UpdateName: commandUpdate, Args: []any{given}, WaitForStage: client.WorkflowUpdateStageCompleted,
		})
		if err != nil {
			return err
		}
		return handle.Get(ctx, nil)
	})
}

// awaitWorkers returns once no task of a run is out.
func (c *Cluster) awaitWorkers(ctx context.Context, queue, run string) error {
	defer time.AfterFunc(patience/2, func() { c.say("The run is cancelled. Waiting until its workers have stopped, or are taken for lost.") }).Stop()
	for ; ; time.Sleep(pollInterval) {
		if now, err := c.pageAfter(ctx, queue, run, math.MaxInt32); err != nil || !now.Busy {
			return err
		}
	}
}
