package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/ledger"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/internal/runfiles"
	"github.com/ralphflow/ralphflow/internal/runner"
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
	sandboxed   bool
	locks       []*flock.Flock
	watchdog    *proc.Watchdog
	checkpoints *checkpoint.Store
	providers   providers
	folders     map[string]*folder
	// memory is set while the run is driven, unless it is off.
	memory *recollection
	// host and seat are set while a person's conversation works for the run.
	host *runner.Host
	seat io.Closer
	// interrupt stops Drive, as a signal would.
	interrupt context.CancelFunc
	// offline is set while a command is recorded for a run that nobody drives.
	offline       bool
	ledgerWarning sync.Once

	// elsewhere is set in place of log for a run that a cluster writes.
	elsewhere *elsewhere

	mu       sync.Mutex
	log      *runfiles.Log
	observer Observer
	// untold is what was recorded before there was an observer.
	untold []told
}

type told struct {
	event engine.Event
	state engine.State
}

// ID returns the run's id.
func (r *Run) ID() string { return r.id }

// Project returns where the run works, which may be a worktree.
func (r *Run) Project() *Project { return r.project }

// takeOver claims the project's files and a run, which need not exist yet.
func (p *Project) takeOver(ctx context.Context, id string) (*Run, error) {
	tree, err := p.claimTree(ctx, id)
	if err != nil {
		return nil, err
	}
	r := &Run{project: p, id: id, locks: []*flock.Flock{tree}}
	lock, err := acquire(ctx, p.runLock(id))
	if errors.Is(err, errLocked) {
		err = fmt.Errorf("another command is changing run %s. See where it is: ralphflow status %[1]s", id)
	}
	if err == nil {
		r.locks = append(r.locks, lock)
		r.watchdog, err = startWatchdog(p.repo.TreeLock() + ".watchdog")
	}
	if err == nil {
		r.checkpoints, err = p.repo.Open(ctx, id, p.home(id), artifacts.DeliverablesDir(id), r.watchdog.Marker())
	}
	if err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}

func (r *Run) configure(setup Setup) {
	r.setup, r.secrets = setup, newSecrets(r.project.env, setup, r.project.Root)
}

// release frees the tree first, so that it is free once the run is not live.
func (r *Run) release() {
	if r.watchdog != nil {
		r.watchdog.Close()
	}
	for _, lock := range r.locks {
		_ = lock.Close() // Exiting releases it too.
	}
	if r.seat != nil {
		_ = r.seat.Close()
	}
}

func (r *Run) state() engine.State {
	if r.elsewhere != nil {
		return r.elsewhere.state
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.State()
}

func (r *Run) record(event engine.Event) error {
	if r.elsewhere != nil {
		return r.elsewhere.link.Record(r.secrets.scrub(event))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	event.Offline = r.offline
	event, err := r.log.Append(r.secrets.scrub(event), time.Now())
	if err == nil && r.memory != nil {
		r.memory.learner.See(event, r.log.State())
	}
	switch {
	case err != nil:
	case r.observer != nil:
		r.observer.Event(event, r.log.State())
	default:
		r.untold = append(r.untold, told{event, r.log.State()})
	}
	return err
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

// recordProgress stops a task at the model call that uses up a budget.
func (r *Run) recordProgress(event engine.Event) error {
	err := r.record(event)
	if event.Type == engine.ModelCall {
		r.account(event)
	}
	wanted := func(t engine.Task) bool { return t.ID.Kind != engine.Record && t.ID.Attempt == event.Attempt }
	if err == nil && event.Type == engine.ModelCall && !slices.ContainsFunc(engine.Pending(r.state()), wanted) {
		return errSuperseded
	}
	return err
}

// account enters a call in the user's ledger, which the run does not depend on.
func (r *Run) account(call engine.Event) {
	if r.project.HTTPClient != nil {
		return
	}
	entry := ledger.Entry{Time: time.Now(), Model: call.Model, Run: r.id, Usage: *call.Usage}
	if route, routed := r.state().Settings.Routes[cmp.Or(call.Fallback, call.Model)]; routed {
		entry.Model = route.Provider + "/" + route.Model
	}
	if err := ledger.Open(r.project.env.Get).Append(entry); err != nil {
		r.ledgerWarning.Do(func() { r.warn(err, "ralphflow stats will not count all of this run's calls: %v") })
	}
}
