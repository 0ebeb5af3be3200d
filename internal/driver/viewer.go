package driver

import (
	"github.com/ralphflow/ralphflow/internal/checkpoint"
)

// These are for a viewer that keeps its own fold of a run, and so has no use for Inspect or ReadLog.

// Watch signals whenever a run may have changed, its process's death included, until stop is called.
func (p *Project) Watch(run string) (changed <-chan struct{}, stop func(), err error) {
	folder, err := watch(p.Runs.Dir(run))
	if err != nil {
		return nil, nil, err
	}
	return folder.changed(), folder.Close, nil
}

// Checkpoints is where the trees that events name can be read.
func (p *Project) Checkpoints() *checkpoint.Repo { return p.repo }
