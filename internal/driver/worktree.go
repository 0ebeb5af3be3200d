package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/proc"
)

// A run in a worktree keeps its master in the project that started it, so that
// removing the worktree loses no run. A symlink lets commands work from either.
type worktreeNote struct{ Origin, Root string }

func (p *Project) worktreeFile(run string) string { return filepath.Join(p.home(run), "worktree.json") }

// Of returns the project that a run works in: p, or the run's worktree.
func (p *Project) Of(ctx context.Context, run string) (*Project, error) {
	data, err := os.ReadFile(p.worktreeFile(run))
	if errors.Is(err, os.ErrNotExist) {
		return p, nil
	}
	var note worktreeNote
	if err = errors.Join(err, json.Unmarshal(data, &note)); err != nil {
		return nil, err
	}
	if _, err := os.Stat(note.Root); err != nil {
		lost := *p
		lost.lostWorktree = note.Root
		return &lost, nil
	}
	there, err := Open(ctx, note.Root, p.env)
	if err != nil {
		return nil, err
	}
	there.Runs.Master, there.origin, there.HTTPClient = p.Runs.Master, note.Origin, p.HTTPClient
	return there, nil
}

// Worktree reports whether p is a run's worktree.
func (p *Project) Worktree() bool { return p.origin != p.Root }

func (p *Project) beginInWorktree(ctx context.Context, setup Setup, event engine.Event) (*Run, error) {
	id, state := event.Start.Run, config.StateDir(p.env.Get)
	if state == "" {
		return nil, Usagef("--worktree needs HOME or XDG_STATE_HOME, for a place to put the folder")
	}
	dir := filepath.Join(state, "worktrees", filepath.Base(p.Root)+"-"+id)
	root, err := p.branch().AddWorktree(ctx, BranchName(id), dir)
	if err != nil {
		return nil, UsageError{err}
	}
	var r *Run
	there, err := p.furnish(ctx, setup, id, root)
	if err == nil {
		r, err = there.begin(ctx, setup, event)
	}
	if err != nil {
		return nil, errors.Join(err, p.branch().RemoveWorktree(context.WithoutCancel(ctx), BranchName(id), dir))
	}
	return r, nil
}

// furnish makes a new worktree fit to work in.
func (p *Project) furnish(ctx context.Context, setup Setup, run, root string) (*Project, error) {
	note, err := json.Marshal(worktreeNote{Origin: p.origin, Root: root})
	if err := errors.Join(
		err, os.MkdirAll(filepath.Join(root, checkpoint.Folder), 0o777), os.MkdirAll(p.home(run), 0o700),
		os.WriteFile(p.worktreeFile(run), note, 0o600),
	); err != nil {
		return nil, err
	}
	inside, err := Open(ctx, root, p.env)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(inside.Runs.Master, 0o700), os.Symlink(p.home(run), inside.home(run))); err != nil {
		return nil, err
	}
	if setup.WorktreeSetup != "" {
		if err := p.runSetup(ctx, setup, root); err != nil {
			return nil, err
		}
	}
	return p.Of(ctx, run)
}

func (p *Project) runSetup(ctx context.Context, setup Setup, root string) error {
	watchdog, err := proc.StartWatchdog()
	if err != nil {
		return err
	}
	defer watchdog.Close()
	secrets := newSecrets(p.env, setup, root)
	shell := watchdog.NewScope(append(secrets.safeEnv, "RALPHFLOW_ORIGIN="+p.origin))
	defer shell.Close()
	ran, err := shell.Run(ctx, proc.Command{Script: setup.WorktreeSetup, Dir: root, Timeout: 30 * time.Minute, MaxOutput: 4000})
	if err == nil && ran.ExitCode != 0 {
		err = fmt.Errorf("worktree_setup failed (exit %d), so no work was begun there. Correct it in the config:\n%s", ran.ExitCode, secrets.redact(ran.Output))
	}
	return err
}
