package driver

import (
	"fmt"

	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/workflow"
)

// runnerNamed returns who does the tasks that have a runner's name.
func (r *Run) runnerNamed(name string) (runner.Runner, error) {
	if name == workflow.BuiltinRunner {
		return runner.Builtin{}, nil
	}
	return nil, fmt.Errorf("there is no runner %q", name)
}
