package phase

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/protect"
	"github.com/ralphflow/ralphflow/internal/words"
)

// merge takes in a branch that has passed on top of all that is here. One that is
// behind is only put on top of it, for the engine to have it checked again.
func (j *job) merge(ctx context.Context) (engine.Event, error) {
	e := j.Result(engine.MergeResult)
	branch, _ := j.state.In(j.ID.Branch)
	// The folder, and what is protected in it, are those of the step that fanned out.
	j.Step, j.Attempt = j.state.Step(), j.state.Attempt
	here, err := j.tidy(ctx, time.Time{})
	if err != nil {
		return e, err
	}
	if branch.Branch.Folder != j.state.Branch.Folder {
		if here != branch.Branch.Onto {
			return j.putOnTop(ctx, e, branch, here)
		}
		replaced, err := j.Checkpoints.Restore(ctx, branch.Tree)
		if err == nil && replaced != here {
			err = j.noticeUndone("The merge replaced files that git ignored, or that had only just changed.", replaced, branch.Tree)
		}
		if err != nil {
			return e, err
		}
	}
	if j.Step.ForEach.File() != "" {
		if err := j.tick(branch.Branch.Item); err != nil {
			return e, err
		}
	}
	e.Outcome = engine.Merged
	e.Tree, err = j.Checkpoints.Snapshot(ctx)
	return e, err
}

// PutOnTop performs a Merge whose branch is behind the thread's checkpoint, which is taken
// to be all that the folder above holds. It touches no file, and needs only Checkpoints.
func (p *Performer) PutOnTop(ctx context.Context, state engine.State, task engine.Task) (engine.Event, error) {
	branch, _ := state.In(task.ID.Branch)
	return (&job{Performer: p, Task: task, state: state}).putOnTop(ctx, task.Result(engine.MergeResult), branch, state.Tree)
}

func (j *job) putOnTop(ctx context.Context, e engine.Event, branch engine.State, here string) (engine.Event, error) {
	// What the verify commands wrote, they are about to write again. It would only clash with others' by-products.
	base, work := branch.Branch.Onto, branch.Attempt.Submitted
	changes, err := j.Checkpoints.Changes(ctx, base, work)
	if err != nil {
		return e, err
	}
	work, err = j.Checkpoints.Without(ctx, work, slices.DeleteFunc(changes, func(c checkpoint.Change) bool { return !protect.IsCache(c.Path) }))
	if err != nil {
		return e, err
	}
	merge, err := j.Checkpoints.Merge(ctx, base, work, here)
	if err != nil {
		return e, err
	}
	if e.Outcome, e.Onto, e.Tree = engine.Rebased, here, merge.Tree; len(merge.Clashes) == 0 {
		return e, nil
	}
	const maxPatch = 16 << 10
	e.Outcome, e.Reason = engine.Conflicted, fmt.Sprintf("The work passed, but other work that was merged meanwhile has changed the same files: %s.\n", words.Paths(merge.Clashes))
	if branch.Attempt.Child == nil && branch.Attempt.Fan == nil && branch.Step().Do != "" {
		e.Reason += "Those files are now as the others left them, and the rest of the work is kept. Left out is:\n\n"
	} else {
		// Only an agent in the middle of its step can finish half of the work.
		e.Tree, e.Reason = here, e.Reason+"So it starts again from the merged files. In those that clashed, it had been:\n\n"
	}
	e.Reason += merge.LeftOut.Patch(maxPatch, "")
	return e, nil
}
