package driver

import (
	"context"
	"errors"
	"slices"
)

// prune gives up the checkpoints of all but the newest finished runs. Their
// logs, reports and transcripts stay.
func (r *Run) prune(ctx context.Context, keep int) error {
	p := r.project
	runs, err := p.repo.Runs(ctx)
	// The refs of other projects and worktrees are theirs to prune.
	runs = slices.DeleteFunc(runs, func(run string) bool {
		_, finished := p.Runs.Finished(run)
		return !finished || p.Runs.Dir(run) != p.home(run)
	})
	for _, run := range runs[:max(len(runs)-keep, 0)] {
		err = errors.Join(err, p.repo.Drop(ctx, run, p.home(run)))
	}
	return errors.Join(err, r.sweepFinished(runs))
}
