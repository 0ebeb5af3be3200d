package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/phase"
	"github.com/ralphflow/ralphflow/workflow"
)

// folder is a place where a run works: the project, or a worktree of its branches.
type folder struct {
	repo        *checkpoint.Repo
	checkpoints *checkpoint.Store
	scratch     string
	// worktree is nil for the project.
	worktree *checkpoint.Worktree
	// performer is made when a task first needs it.
	performer *phase.Performer
	// failing is its branch, if that had failed when it was last seen.
	failing *engine.Thread
}

// BranchFolder returns where the worktree of a run's branch is. It is outside
// the project, whose tools would otherwise find it.
func (p *Project) BranchFolder(run, name string) string {
	return filepath.Join(branchesDir(p.env), run+"-"+name)
}

// ThreadAt returns the state as seen by the thread that works in dir, and the root of that thread's copy of the project.
func (p *Project) ThreadAt(state engine.State, dir string) (found engine.State, root string) {
	found, root = state, p.Root
	for thread := range state.Threads() {
		folder, err := filepath.EvalSymlinks(p.BranchFolder(state.Start.Run, thread.Branch.Folder))
		if err == nil && thread.Branch.Apart && strings.HasPrefix(dir+string(filepath.Separator), folder+string(filepath.Separator)) {
			found, root = thread, p.repo.RootIn(folder)
		}
	}
	return found, root
}

func branchesDir(env Env) string { return filepath.Join(config.StateDir(env.Get), "branches") }

func (r *Run) scratchOf(name string) string {
	return filepath.Join(r.project.home(r.id), "branches", name)
}

// folder returns the one that a Branch names. Only the driver's own goroutine calls it.
func (r *Run) folder(name string) *folder {
	if r.folders == nil {
		r.folders = map[string]*folder{"": {repo: r.project.repo, checkpoints: r.checkpoints, scratch: r.project.home(r.id)}}
	}
	if r.folders[name] == nil {
		r.folders[name] = r.newFolder(r.project.BranchFolder(r.id, name), name)
	}
	return r.folders[name]
}

func (r *Run) newFolder(dir, name string) *folder {
	w := r.checkpoints.Worktree(dir, r.scratchOf(name))
	return &folder{repo: w.Repo(), checkpoints: w.Store, scratch: r.scratchOf(name), worktree: w}
}

// findFolders takes up those that an earlier process has left.
func (r *Run) findFolders() (err error) {
	entries, _ := os.ReadDir(r.scratchOf("")) // Most runs have none.
	for _, entry := range entries {
		err = errors.Join(err, r.folder(entry.Name()).worktree.Unlock())
	}
	return err
}

func (f *folder) furnishedMark() string { return filepath.Join(f.scratch, "furnished") }

// usable is false for a worktree that was never finished, or that somebody has removed.
func (f *folder) usable() bool {
	_, err := os.Stat(f.furnishedMark())
	return f.worktree == nil || (err == nil && f.worktree.Exists())
}

// checkOut makes a branch's folder hold its tree. A folder is used again, so what worktree_setup installs lasts.
func (r *Run) checkOut(ctx context.Context, f *folder, branch engine.State, task engine.Task) (engine.Event, error) {
	e, err := r.takeInNewer(ctx, &branch, task)
	if err != nil {
		return e, err
	}
	if f.usable() && f.worktree.Registered() {
		return e, f.worktree.Reset(ctx, branch.Branch.Onto, branch.Tree)
	}
	problem, err := r.makeFolder(ctx, f, branch.Tree)
	if problem != nil {
		e.Outcome, e.Reason = engine.Failed, problem.Error()
	}
	return e, err
}

// takeInNewer is the part of a Checkout that needs no folder.
func (r *Run) takeInNewer(ctx context.Context, branch *engine.State, task engine.Task) (engine.Event, error) {
	e := task.Result(engine.BranchReady)
	e.Outcome = engine.Passed
	if newer := branch.Branch.Newer; newer != "" {
		merge, err := r.checkpoints.Merge(ctx, branch.Branch.Onto, branch.Tree, newer)
		if err != nil {
			return e, err
		}
		// A clash is left for when the work has passed.
		if len(merge.Clashes) == 0 {
			e.Onto, e.Tree = newer, merge.Tree
			branch.Branch.Onto, branch.Tree = newer, merge.Tree
		}
	}
	return e, nil
}

// makeFolder returns as a problem what is wrong with worktree_setup.
func (r *Run) makeFolder(ctx context.Context, f *folder, tree string) (problem, err error) {
	if err := f.worktree.Create(ctx, r.checkpoints, tree); err != nil {
		return nil, err
	}
	if r.setup.WorktreeSetup != "" {
		if problem := r.furnish(ctx, f, tree); problem != nil {
			return problem, ctx.Err()
		}
	}
	return nil, os.WriteFile(f.furnishedMark(), nil, 0o600)
}

func (r *Run) furnish(ctx context.Context, f *folder, tree string) error {
	if err := r.project.runSetup(ctx, r.setup, f.repo.Root); err != nil {
		return err
	}
	after, err := f.checkpoints.Restore(ctx, tree)
	if err != nil {
		return err
	}
	changes, err := f.checkpoints.Changes(ctx, tree, after)
	if i := slices.IndexFunc(changes, func(c checkpoint.Change) bool { return c.Status == "A" }); i >= 0 {
		return fmt.Errorf("worktree_setup made %s, which would be merged as the branch's work. Have git ignore it "+
			"(a link is not matched by a pattern that ends in /), then continue", changes[i].Path)
	}
	return err
}

// branchTrees saves what is in the folder of each live branch.
func (r *Run) branchTrees(ctx context.Context, state engine.State) (trees map[string]string, err error) {
	for thread := range state.Threads() {
		name := thread.Branch.Folder
		if name == "" || trees[name] != "" || !r.folder(name).usable() {
			continue
		}
		if trees == nil {
			trees = map[string]string{}
		}
		if trees[name], err = r.folder(name).checkpoints.Snapshot(ctx); err != nil {
			return nil, err
		}
	}
	return trees, nil
}

// sweep removes the worktrees that no branch needs any more. Their tasks must have ended.
func (r *Run) sweep(state engine.State) {
	for thread := range state.Threads() {
		if f := r.folders[thread.Branch.Folder]; f != nil && thread.Branch.Apart {
			if f.failing = nil; thread.Attempt.Verdict.Outcome == engine.Failed && thread.Step().Race == 0 {
				f.failing = &thread.Thread
			}
		}
	}
	for name, f := range r.folders {
		if name == "" || state.UsesFolder(name) {
			continue
		}
		if delete(r.folders, name); f.failing != nil {
			_ = r.noteUnmerged(f.failing.Branch, f.failing.Tree) // A log that cannot be written stops the run at its next event.
		}
		r.warn(f.worktree.Remove(), "A worktree that is no longer needed could not be removed: %v")
	}
}

// sweepFinished removes the worktrees of runs that were killed between their end and their own sweep.
func (r *Run) sweepFinished(runs []string) (err error) {
	for _, id := range runs {
		ended := &Run{project: r.project, id: id, checkpoints: r.checkpoints}
		err = errors.Join(err, ended.findFolders())
		for _, f := range ended.folders {
			if f.worktree != nil {
				err = errors.Join(err, f.worktree.Remove())
			}
		}
	}
	return err
}

// giveUpBranches saves the work of the live branches, before a command that ends them.
func (r *Run) giveUpBranches(ctx context.Context) error {
	state := r.state()
	if r.checkpoints == nil {
		return nil
	}
	trees, err := r.branchTrees(ctx, state)
	for thread := range state.Threads() {
		if !thread.Branch.Apart || err != nil {
			continue
		}
		tree := trees[thread.Branch.Folder]
		if tree == "" || thread.Branch.Unready {
			tree = thread.Tree
		}
		r.folder(thread.Branch.Folder).failing = nil
		err = r.noteUnmerged(thread.Branch, tree)
	}
	return err
}

func (r *Run) noteUnmerged(branch engine.Branch, tree string) error {
	if tree == branch.Onto {
		return nil
	}
	return r.record(engine.Event{Type: engine.Notice, Reason: fmt.Sprintf("The work on %s is not merged.\n%s",
		branch.Name, r.project.repo.Recovery(tree, branch.Onto))})
}

// recoverThreads cleans up after the tasks that were under way when the run's process died.
func (r *Run) recoverThreads(ctx context.Context) error {
	state := r.state()
	died := r.project.timeOfDeath(state)
	innermost := map[string]engine.State{}
	for thread := range state.Threads() {
		if outer, nested := innermost[thread.Branch.Folder]; !nested || !outer.Branch.Unready {
			innermost[thread.Branch.Folder] = thread
		}
	}
	for name, thread := range innermost {
		if f := r.folder(name); f.usable() && !thread.Branch.Unready && thread.Status == engine.Running {
			recovery := &phase.Performer{Repo: f.repo, Checkpoints: f.checkpoints, Home: r.project.home(r.id), Scratch: f.scratch, Record: r.record}
			if err := recovery.Recover(ctx, thread, died); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkBranching returns why a workflow's branches could not work side by side here.
func (p *Project) checkBranching(ctx context.Context, definition *workflow.Workflow) error {
	for step := range definition.AllSteps() {
		switch {
		case !step.Concurrent():
		case config.StateDir(p.env.Get) == "":
			return fmt.Errorf("step %s needs HOME or XDG_STATE_HOME, for a place to put its branches' folders", step.ID)
		default:
			return p.repo.CanMerge(ctx)
		}
	}
	return nil
}
