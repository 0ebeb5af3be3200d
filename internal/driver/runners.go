package driver

import (
	"slices"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/workflow"
)

// runnerNamed returns who does the tasks that have a runner's name.
func (r *Run) runnerNamed(name string) runner.Runner {
	if standIn := r.project.standIn; standIn != nil {
		return standIn.runner
	}
	switch name {
	case workflow.BuiltinRunner:
		return runner.Builtin{}
	case workflow.HostRunner:
		return r.host
	}
	return r.cliRunner(name)
}

func (r *Run) cliRunner(name string) runner.CLI {
	p, settings := r.project, r.state().Settings
	command := slices.Clone(settings.Runners[name])
	if len(command) > 0 {
		command[0] = programIn(p.origin, command[0])
	}
	return runner.CLI{
		Name: name, Command: command, Run: r.id, Getenv: p.env.Get, Price: r.setup.Price,
		DenyCommands: r.setup.Policy.DenyCommands, IdleTimeout: r.setup.RunnerIdleTimeout,
		Writable: func() []string { return slices.Concat(proc.ScratchFolders(p.env.Get), r.setup.Writable) },
		Bridge: func(model string) (*bridge.Bridge, error) {
			return r.newBridge(bridge.Rule{Requested: "*", Model: model})
		},
	}
}
