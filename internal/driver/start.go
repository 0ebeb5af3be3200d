package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/config"
)

// Start records a new run, to be driven. If it returns an error, no work has been done.
func (p *Project) Start(ctx context.Context, order Order) (*Run, error) {
	start, setup, secrets, err := p.draft(ctx, order)
	if err != nil {
		return nil, err
	}
	settings, problems := setup.Settings(start.Definition, order.Choices)
	if len(problems) > 0 {
		return nil, UsageError{errors.Join(append(problems, blameRouting(start)...)...)}
	}
	event, err := p.admit(ctx, start, settings, secrets)
	if err != nil {
		return nil, err
	}
	sandboxErr, err := probeSandbox(ctx, setup, start.Definition)
	if err != nil {
		return nil, err
	}
	var r *Run
	if order.Worktree {
		r, err = p.beginInWorktree(ctx, setup, event)
	} else {
		r, err = p.begin(ctx, setup, event)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(p.home(start.Run)))
	}
	r.sandboxed = setup.Sandbox != config.SandboxOff && sandboxErr == nil
	r.warn(sandboxErr, "The agents' commands run without a sandbox: %v. The other guards hold; `sandbox: off` in the config ends this note.")
	r.noteMissingHost()
	r.warn(missingGH(start), "%v")
	if settings.Budget.Cost > 0 {
		r.warn(unpriced(start.Definition, settings), "The workflow has a budget, but %v")
	}
	r.warn(r.prune(ctx, setup.KeepCheckpoints), "Old runs' checkpoints could not be pruned: %v")
	if err := r.seatAt(order.Desk); err != nil {
		r.release()
		return nil, fmt.Errorf("run %s has begun, and waits for ralphflow continue: %w", r.id, err)
	}
	return r, nil
}

// draft returns what never changes in a run, wherever it is to be performed.
func (p *Project) draft(ctx context.Context, order Order) (start engine.Start, setup Setup, s *secrets, err error) {
	if start, err = p.describe(order); err == nil {
		setup, err = p.Setup()
	}
	if err == nil {
		s, err = p.staff(ctx, setup, &start)
	}
	return start, setup, s, err
}

// staff chooses a run's agents, after taking the keys out of the words that they are chosen by.
func (p *Project) staff(ctx context.Context, setup Setup, start *engine.Start) (*secrets, error) {
	s := newSecrets(p.env, setup, p.Root)
	start.Task, start.Guidance = s.redact(start.Task), s.redact(start.Guidance)
	return s, p.chooseAgents(ctx, setup, s, start)
}

// admit returns a run's first event, unless the run cannot be done in this project.
func (p *Project) admit(ctx context.Context, start engine.Start, settings engine.Settings, s *secrets) (engine.Event, error) {
	event := engine.Event{Type: engine.WorkflowStart, Start: &start, Settings: &settings}
	if err := errors.Join(s.refuseKeysIn(event), p.checkStateDir(ctx), p.checkBranch(ctx, start), p.checkBranching(ctx, start.Definition)); err != nil {
		return event, UsageError{err}
	}
	return event, nil
}

// checkStateDir keeps a run from taking its own records for an agent's changes, and undoing them.
func (p *Project) checkStateDir(ctx context.Context) error {
	if dir := config.StateDir(p.env.Get); dir != "" && p.repo.Tracks(ctx, dir) {
		return fmt.Errorf("the project, %s, contains %s, where ralphflow keeps its own records.\n"+
			"Start in a project's own folder (`git init` there marks it as one), or set XDG_STATE_HOME to a folder outside this one", p.Root, dir)
	}
	return nil
}

func (p *Project) begin(ctx context.Context, setup Setup, event engine.Event) (*Run, error) {
	r, err := p.takeOver(ctx, event.Start.Run)
	if err != nil {
		return nil, err
	}
	r.configure(setup)
	if event.Start.PR {
		if err = p.branch().PreparePR(ctx, BranchName(r.id)); err != nil {
			err = UsageError{err}
		} else {
			event.Start.Branch, event.Head, err = p.branch().Head(ctx)
		}
	}
	if err == nil {
		event.Tree, err = r.checkpoints.Snapshot(ctx)
	}
	if err == nil {
		err = r.checkpoints.NotePrivate(ctx)
	}
	if err == nil {
		r.log, err = p.Runs.Create(event, time.Now())
	}
	if err != nil {
		r.release()
		return nil, err
	}
	r.untold = []told{{event, r.log.State()}}
	return r, nil
}

// warn records a problem that does not stop the run, if there is one.
func (r *Run) warn(problem error, format string) {
	if problem != nil {
		// A log that cannot be written stops the run at its next event.
		_ = r.record(engine.Event{Type: engine.Notice, Reason: fmt.Sprintf(format, problem)})
	}
}
