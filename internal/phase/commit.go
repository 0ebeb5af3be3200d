package phase

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/branch"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/protect"
	"github.com/ralphflow/ralphflow/internal/words"
)

// commit puts the work that has passed since the last commit on the user's branch.
func (j *job) commit(ctx context.Context) (engine.Event, error) {
	start, passed, item := j.state.Start, j.Attempt, ""
	if fan := j.Attempt.Fan; fan != nil && fan.Last != nil && j.Step.ForEach != nil {
		passed, item = fan.Last.Attempt, fan.Last.Branch.Name
	}
	message := fmt.Sprintf("%s: %s\n\n%s\n\n%s\nRalphflow-Verdict: %s\n",
		j.Attempt.Step, clip.Line(cmp.Or(item, start.Task, j.Step.Desc, start.Workflow), 72),
		cmp.Or(passed.Summary, j.Step.Desc), branch.Trailer(start.Run), passed.Verdict.Outcome)
	if err := j.Branch.CheckBranch(ctx, start.Branch); err != nil {
		return engine.Event{}, err
	}
	work, uncovered, err := j.ownWork(ctx)
	if err != nil {
		return engine.Event{}, err
	}
	// Half a commit would leave the user's index behind their branch.
	made, err := j.Branch.Commit(context.WithoutCancel(ctx), j.state.CommitBase, work, message)
	e := j.Result(engine.Committed)
	e.Commit = made.ID
	if len(made.LeftOut) > 0 {
		e.Reason = "Left uncommitted, being in a submodule or mixed with your own changes: " + words.Paths(made.LeftOut)
	}
	if len(uncovered) > 0 {
		e.Reason = strings.TrimSpace(e.Reason + "\nLeft uncommitted, because git ignored them until this run: " + words.Paths(uncovered))
	}
	return e, err
}

// ownWork is the tree without new caches, and without the user's files that
// have only ceased to be ignored, which may be secrets.
func (j *job) ownWork(ctx context.Context) (tree string, uncovered []string, err error) {
	diff, err := j.Checkpoints.Diff(ctx, j.state.CommitBase, j.state.Tree)
	if err != nil {
		return "", nil, err
	}
	var others []checkpoint.Change
	for _, change := range diff.Changes {
		if j.Checkpoints.Uncovered(change) {
			others, uncovered = append(others, change), append(uncovered, change.Path)
		} else if change.Status == "A" && protect.IsCache(change.Path) {
			others = append(others, change)
		}
	}
	tree, err = j.Checkpoints.Without(ctx, j.state.Tree, others)
	return tree, uncovered, err
}
