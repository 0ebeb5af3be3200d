package driver

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/memory"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/workflow"
)

// probeSandbox returns why agents will go without the sandbox that they could
// have had, and an error if that stops the run.
func probeSandbox(ctx context.Context, setup Setup, definition *workflow.Workflow) (missing, err error) {
	if setup.Sandbox == config.SandboxOff || len(engine.Workers(definition, engine.Settings{})) == 0 {
		return nil, nil
	}
	if missing = proc.ProbeSandbox(ctx); missing != nil && setup.Sandbox == config.SandboxRequired {
		return nil, Usagef("the config requires a sandbox: %w", missing)
	}
	return missing, nil
}

func (r *Run) sandbox(repo *checkpoint.Repo) *proc.Sandbox {
	if state := r.state(); !r.sandboxed || len(engine.Workers(state.Start.Definition, state.Settings)) == 0 {
		return nil
	}
	p := r.project
	writable, readOnly := repo.Confinement()
	readOnly = append(readOnly, p.Runs.Copy, filepath.Join(p.origin, memory.Folder), config.UserDir(p.env.Get))
	for _, file := range checkpoint.ConfigFiles {
		readOnly = append(readOnly, filepath.Join(p.origin, file))
	}
	if p.standIn != nil {
		readOnly = append(readOnly, p.standIn.original)
	}
	return &proc.Sandbox{Writable: slices.Concat(writable, proc.ScratchFolders(p.env.Get), r.setup.Writable), ReadOnly: readOnly}
}
