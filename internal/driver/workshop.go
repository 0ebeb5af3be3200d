package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/proc"
)

// Workshop is where a worker performs the tasks of one run on a cluster. Nothing in it
// outlasts a task but caches: each starts from its checkpoint. It is safe for concurrent use.
type Workshop struct {
	site   Site
	remote *checkpoint.Remote
	// name is that of its ref on the remote.
	name string
	// project is the run as it began, which has the configuration. No task works there.
	project     *Project
	checkpoints *checkpoint.Store
	watchdog    *proc.Watchdog
	sandboxErr  func() error
	// folder is the project's. Those of tasks are beside it.
	folder string

	mu sync.Mutex
	// idle has the folders that no task is in, by whether worktree_setup has run there.
	idle map[bool][]*folder
	made int
}

// OpenWorkshop checks a run out of a cache into a new folder. name must never have been used for this run.
func OpenWorkshop(ctx context.Context, env Env, cache *checkpoint.Repo, site Site, dir, name string) (*Workshop, error) {
	w := &Workshop{site: site, remote: cache.Remote(site.Remote, site.Run), name: name, folder: dir, idle: map[bool][]*folder{}}
	if err := w.remote.Probe(ctx); err != nil {
		return nil, err
	}
	if err := w.remote.Fetch(ctx); err != nil {
		return nil, err
	}
	root, err := cache.Lend(ctx, dir, site.Base, site.Prefix)
	if err != nil {
		return nil, err
	}
	if w.project, err = Open(ctx, root, env); err != nil {
		return nil, err
	}
	if w.checkpoints, err = w.project.repo.Open(ctx, site.Run, w.project.home(site.Run), artifacts.DeliverablesDir(site.Run)); err != nil {
		return nil, err
	}
	w.project.name = site.Project
	w.checkpoints.BeginAt(site.Base)
	if _, err := w.checkpoints.Restore(ctx, site.Origin); err != nil {
		return nil, err
	}
	w.sandboxErr = sync.OnceValue(func() error { return proc.ProbeSandbox(context.Background()) })
	w.watchdog, err = proc.StartWatchdog()
	return w, err
}

// Close removes the folders of tasks, none of which may be under way.
func (w *Workshop) Close() (err error) {
	w.watchdog.Close()
	for _, f := range slices.Concat(w.idle[false], w.idle[true]) {
		err = errors.Join(err, f.worktree.Remove())
	}
	return err
}

// Notify is the Project's, with this worker's configuration.
func (w *Workshop) Notify(ctx context.Context, state engine.State) error {
	return w.project.Notify(ctx, state)
}

// Settle returns the settings that a run is to have by this worker's configuration. A state
// with no Status is that of a new run. For any other, the result is nil if choices change nothing.
func (w *Workshop) Settle(ctx context.Context, state engine.State, choices Choices) (settings *engine.Settings, err error) {
	setup, err := w.project.Setup()
	if err != nil {
		return nil, err
	}
	if state.Status != "" {
		settings, err = setup.revise(state, choices)
	} else if first, problems := setup.Settings(state.Start.Definition, choices); len(problems) > 0 {
		err = UsageError{errors.Join(append(problems, blameRouting(state.Start)...)...)}
	} else {
		settings = &first
	}
	if settings == nil {
		return nil, err
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(settings.Routes)), func(r engine.Route) bool { return setup.isLocal(r.Provider) }) {
		return nil, Usagef("a worker starts no local/ model. Run llama-server yourself, and name it under providers in the worker's config")
	}
	secrets := newSecrets(w.project.env, setup, w.project.Root)
	if err := errors.Join(secrets.refuseKeysIn(engine.Event{Settings: settings}), w.project.checkBranching(ctx, state.Start.Definition)); err != nil {
		return nil, UsageError{err}
	}
	return settings, nil
}

// borrow returns a folder that holds a thread's tree. One for commands has had worktree_setup.
func (w *Workshop) borrow(ctx context.Context, r *Run, thread engine.State, forCommands bool) (f *folder, giveBack func(), err error) {
	w.mu.Lock()
	if idle := w.idle[forCommands]; len(idle) > 0 {
		f, w.idle[forCommands] = idle[len(idle)-1], idle[:len(idle)-1]
	} else {
		w.made++
		f = r.newFolder(fmt.Sprint(w.folder, "-", w.made), fmt.Sprint(w.made))
	}
	w.mu.Unlock()
	giveBack = func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.idle[forCommands] = append(w.idle[forCommands], f)
	}
	if !forCommands {
		r.setup.WorktreeSetup = ""
	}
	if !f.usable() {
		var problem error
		problem, err = r.makeFolder(ctx, f, thread.Tree)
		err = errors.Join(problem, err)
	}
	if err == nil && forCommands {
		err = f.worktree.Reset(ctx, cmp.Or(thread.Branch.Onto, w.site.Origin), thread.Tree)
	} else if err == nil {
		_, err = f.checkpoints.Restore(ctx, thread.Tree)
	}
	if err != nil {
		// Whatever is wrong with it, the next task makes it anew.
		err = errors.Join(err, os.RemoveAll(f.furnishedMark()))
		giveBack()
	}
	return f, giveBack, err
}

// view returns the run as one task sees it, with the configuration as it is now.
func (w *Workshop) view(thread engine.State, link Link) (*Run, error) {
	setup, err := w.project.Setup()
	if err != nil {
		return nil, err
	}
	r := &Run{project: w.project, id: w.site.Run, watchdog: w.watchdog, checkpoints: w.checkpoints, elsewhere: &elsewhere{thread, link}}
	r.configure(setup)
	r.secrets.hidePath(w.folder, `-\d+`, ".")
	r.providers = providers{byName: setup.Providers, routes: thread.Settings.Routes, env: w.project.env}
	if setup.Sandbox != config.SandboxOff && len(engine.Workers(thread.Start.Definition, thread.Settings)) > 0 {
		if r.sandboxed = w.sandboxErr() == nil; !r.sandboxed && setup.Sandbox == config.SandboxRequired {
			return nil, fmt.Errorf("the config requires a sandbox: %w", w.sandboxErr())
		}
	}
	if !setup.NoMemory {
		r.memory = &recollection{store: w.project.memory(setup, r.secrets)}
	}
	return r, nil
}
