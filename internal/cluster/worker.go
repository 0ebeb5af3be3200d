package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	heartbeatInterval    = time.Second
	defaultWorkerTimeout = time.Minute
	// chores is the number of merges and the like that a worker does at once, beside its slots.
	chores = 8
)

func registerWorkflows(registry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
}) {
	registry.RegisterWorkflowWithOptions(runToEnd, workflow.RegisterOptions{Name: runWorkflow})
	registry.RegisterWorkflowWithOptions(settleOnAWorker, workflow.RegisterOptions{Name: settleWorkflow})
}

// Work serves the task queue until ctx is done. Its tasks then go to other workers.
func (c *Cluster) Work(ctx context.Context) (err error) {
	if c.slots < 1 {
		return driver.Usagef("--slots must be at least 1")
	}
	if c.dir == "" && config.StateDir(c.env.Get) == "" {
		return driver.Usagef("a worker needs a folder for its clones: set HOME, or give --dir")
	} else if c.dir == "" {
		c.dir = filepath.Join(config.StateDir(c.env.Get), "workers")
	}
	c.log = slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})
	dir, err := filepath.Abs(c.dir)
	if err == nil {
		err = c.connect(ctx, driver.Whereabouts{})
	}
	if err != nil {
		return err
	}
	// With Temporal's credentials, an agent could answer its own gate.
	d, err := openDepot(dir, slices.DeleteFunc(slices.Clone(c.env), func(entry string) bool { return strings.HasPrefix(entry, "TEMPORAL_") }))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.close()) }()
	host, _ := os.Hostname() // The number alone will do.
	a := &activities{temporal: c.temporal, depot: d, name: fmt.Sprint(host, "/", os.Getpid()), say: c.say}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	working, stopWork := context.WithCancelCause(context.Background())
	options := worker.Options{
		Identity: a.name, BackgroundActivityContext: working, OnFatalError: stop, WorkerStopTimeout: 30 * time.Second,
		MaxHeartbeatThrottleInterval: 2 * heartbeatInterval, MaxConcurrentActivityExecutionSize: chores, DeadlockDetectionTimeout: 30 * time.Second,
	}
	main := worker.New(c.temporal, c.taskQueue, options)
	registerWorkflows(main)
	main.RegisterActivityWithOptions(a.settle, activity.RegisterOptions{Name: settleActivity})
	main.RegisterActivityWithOptions(a.archive, activity.RegisterOptions{Name: archiveActivity})
	main.RegisterActivityWithOptions(a.announce, activity.RegisterOptions{Name: announceActivity})
	options.MaxConcurrentActivityExecutionSize, options.DisableWorkflowWorker = c.slots, true
	workers := []worker.Worker{main, worker.New(c.temporal, c.taskQueue+agentsQueue, options), worker.New(c.temporal, c.taskQueue+checksQueue, options)}
	for _, w := range workers {
		w.RegisterActivityWithOptions(a.perform, activity.RegisterOptions{Name: performActivity})
		if err = w.Start(); err != nil {
			stop(err)
			break
		}
	}
	if err == nil {
		c.say("Worker %s serves task queue %s at %s with %s, in %s.", a.name, c.taskQueue, c.at.Temporal, words.Count(c.slots, "slot"), d.dir)
	}
	<-ctx.Done()
	stopWork(errors.New("the worker was stopped"))
	// One that polled on while the other stopped would take tasks only to fail them.
	var stopping sync.WaitGroup
	for _, w := range workers {
		stopping.Go(w.Stop)
	}
	stopping.Wait()
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return c.trouble(cause)
	}
	return nil
}
