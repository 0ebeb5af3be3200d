package cli

import (
	"context"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/host"
)

// findRun returns a run, by default the newest, and the project that it works in.
func (a *app) findRun(ctx context.Context, prefix string) (*driver.Project, engine.State, error) {
	project, id, err := a.locate(ctx, (*driver.Project).Find, prefix)
	if err != nil {
		return nil, engine.State{}, err
	}
	state, err := project.Inspect(id)
	return project, state, err
}

// findRunToChange defaults to the only unfinished run.
func (a *app) findRunToChange(ctx context.Context, prefix string) (*driver.Project, string, error) {
	project, id, err := a.locate(ctx, (*driver.Project).FindUnfinished, prefix)
	if err == nil {
		err = project.RefuseInsider(id)
	}
	return project, id, err
}

// refuseAgent keeps what is for a person to decide from the shell of a host's agent.
func (a *app) refuseAgent(request host.Request) error {
	if err := (host.Caller{Host: host.Enclosing(a.Env)}).Permit(request); err != nil {
		return driver.Usagef("%w", err)
	}
	return nil
}

func (a *app) locate(ctx context.Context, find func(*driver.Project, string) (string, error), prefix string) (*driver.Project, string, error) {
	project, err := a.project(ctx)
	if err == nil && a.Cluster != nil && !a.caughtUp {
		err = a.catchUp(ctx, project, prefix, a.Cluster.Sync)
	}
	if err != nil {
		return nil, "", err
	}
	id, err := find(project, prefix)
	if err == nil {
		project, err = project.Of(ctx, id)
	}
	return project, id, err
}
