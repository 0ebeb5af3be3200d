package phase

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
)

// commit puts the work that has passed since the last commit on the user's branch.
func (j *job) commit(ctx context.Context) (engine.Event, error) {
	start := j.state.Start
	message := fmt.Sprintf("%s: %s\n\n%s\n\nRalphflow-Run: %s\nRalphflow-Verdict: %s\n",
		j.Attempt.Step, clip.Line(cmp.Or(start.Task, j.Step.Desc, start.Workflow), 72),
		cmp.Or(j.Attempt.Summary, j.Step.Desc), start.Run, j.Attempt.Verdict.Outcome)
	// Half a commit would leave the user's index behind their branch.
	made, err := j.Branch.Commit(context.WithoutCancel(ctx), j.state.CommitBase, j.state.Tree, message)
	e := j.Result(engine.Committed)
	e.Commit = made.ID
	if len(made.LeftOut) > 0 {
		e.Reason = "Left uncommitted, being in a submodule or mixed with your own changes: " + listPaths(made.LeftOut)
	}
	return e, err
}
