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
	event := engine.Event{Type: engine.WorkflowStart, Start: &start, Settings: &settings}
	if err := errors.Join(secrets.refuseKeysIn(event), p.checkBranch(ctx, start), p.checkBranching(ctx, start.Definition)); err != nil {
		return nil, UsageError{err}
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
	if err != nil {
		return start, setup, nil, err
	}
	s = newSecrets(p.env, setup, p.Root)
	start.Task, start.Guidance = s.redact(start.Task), s.redact(start.Guidance)
	err = p.chooseAgents(ctx, setup, s, &start)
	return start, setup, s, err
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
