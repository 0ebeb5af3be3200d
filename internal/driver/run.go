package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/phase"
)

// Observer watches a run being driven. Calls may come from any goroutine.
type Observer interface {
	// Event is called once an event is on disk, with the state after it.
	Event(engine.Event, engine.State)
	Activity(agent.Activity)
}

// Run is a run that this process has the right to write. Drive gives it up.
type Run struct {
	project     *Project
	id          string
	setup       Setup
	secrets     *secrets
	locks       []*flock.Flock
	checkpoints *checkpoint.Store
	// opening is the event that started or resumed the run.
	opening engine.Event

	mu       sync.Mutex
	log      *artifacts.Log
	observer Observer
}

// takeOver claims the project's files and a run, which need not exist yet.
func (p *Project) takeOver(ctx context.Context, id string, setup Setup) (*Run, error) {
	tree, err := p.claimTree(ctx)
	if err != nil {
		return nil, err
	}
	r := &Run{project: p, id: id, setup: setup, secrets: newSecrets(p.env, setup.Bridge.KeyVariables(), p.Root), locks: []*flock.Flock{tree}}
	lock, err := acquire(ctx, p.runLock(id), lockPatience)
	if errors.Is(err, errLocked) {
		err = fmt.Errorf("another command is changing run %s. See where it is: ralphflow status %[1]s", id)
	}
	if err == nil {
		r.locks = append(r.locks, lock)
		r.checkpoints, err = p.repo.Open(ctx, id, p.home(id), artifacts.DeliverablesDir(id))
	}
	if err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}

// release frees the tree first, so that it is free once the run is not live.
func (r *Run) release() {
	for _, lock := range r.locks {
		_ = lock.Close() // Exiting releases it too.
	}
}

func (r *Run) state() engine.State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.State()
}

func (r *Run) record(event engine.Event) (engine.Event, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	event, err := r.log.Append(r.secrets.scrub(event), time.Now())
	if err == nil && r.observer != nil {
		r.observer.Event(event, r.log.State())
	}
	return event, err
}

// publish refreshes state.md. Nothing is read from there, so a failure can wait
// for the end of the run, when it is tried again and reported.
func (r *Run) publish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.log.Publish()
}

// errSuperseded stops a task that the run no longer waits for.
var errSuperseded = errors.New("the task is no longer wanted")

func (r *Run) performer() (*phase.Performer, error) {
	models := map[string]bridge.Model{}
	for name, route := range r.state().Settings.Routes {
		models[name] = bridge.Model(route)
	}
	client, err := r.project.newBridge(r.setup.Providers, models)
	return &phase.Performer{
		Repo: r.project.repo, Checkpoints: r.checkpoints, Home: r.project.home(r.id), Client: client,
		Env: r.secrets.safeEnv, Redact: r.secrets.redact, OutageWait: r.setup.OutageWait, Activity: r.observer.Activity,
		Record: func(event engine.Event) error {
			if _, err := r.record(event); err != nil {
				return err
			}
			if !slices.ContainsFunc(engine.Pending(r.state()), func(t engine.Task) bool { return t.ID.Attempt == event.Attempt && t.ID.Kind != engine.Record }) {
				return errSuperseded
			}
			return nil
		},
	}, err
}
