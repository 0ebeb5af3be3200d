package driver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
)

// StepChanges lists what the present step has changed, over all its attempts.
func (p *Project) StepChanges(ctx context.Context, state engine.State) ([]checkpoint.Change, error) {
	state = state.Focus()
	return p.repo.Changes(ctx, cmp.Or(state.Attempt.Base, state.Tree), state.Tree)
}

// WriteDiff writes what a run has changed up to its last checkpoint, or what one
// step did since it was last entered.
func (p *Project) WriteDiff(ctx context.Context, w io.Writer, state engine.State, step string) error {
	from, to := state.Origin, state.Tree
	if focus := state.Focus(); focus.Branch.ID != "" && step == focus.Attempt.Step {
		from, to = cmp.Or(focus.Attempt.Base, focus.Tree), focus.Tree
	} else if step != "" {
		path, err := enteredStep(state, step)
		if err != nil {
			return err
		}
		from = state.Steps[path].Entry.Tree
		if at := strings.HasPrefix(state.Attempt.Step+"/", path+"/"); !at {
			to = cmp.Or(state.Steps[path].Tree, from)
		}
	}
	if !p.repo.Has(ctx, from) || !p.repo.Has(ctx, to) {
		return fmt.Errorf("the checkpoints of run %s are not here: they were pruned, or stayed in another clone. Its report lists the changed files", state.Start.Run)
	}
	return p.repo.WritePatch(ctx, w, from, to)
}
