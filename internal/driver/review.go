package driver

import (
	"context"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
)

// StepChanges lists what the present step has changed, over all its attempts.
func (p *Project) StepChanges(ctx context.Context, state engine.State) ([]checkpoint.Change, error) {
	diff, err := p.repo.Diff(ctx, state.Attempt.Base, state.Tree)
	if err != nil {
		return nil, err
	}
	return diff.Changes, nil
}
