package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// sharedCommands gives the MCP server and the web view the commands' own code, with their output captured.
type sharedCommands struct{ app *app }

func (c sharedCommands) printingTo(out io.Writer) *app {
	screen := console.NewScreen(out, c.app.Env.Get)
	return &app{Process: Process{Out: out, Err: out, Env: c.app.Env}, out: screen, err: screen}
}

func (c sharedCommands) Start(ctx context.Context, order driver.Order) (string, error) {
	project, err := c.app.project(ctx)
	if err == nil && order.Definition == nil {
		order.Name, order.Definition, err = loadWorkflow(project, order.Name)
	}
	if err != nil {
		return "", err
	}
	return c.app.spawn(ctx, errand{Order: &order, Relay: true})
}

func (c sharedCommands) Continue(ctx context.Context, prefix string, answer driver.Answer) (string, error) {
	_, id, err := c.app.findRunToChange(ctx, prefix)
	if err != nil {
		return "", err
	}
	if answer.Seen.Start.Run != id {
		return "", fmt.Errorf("run %s has only just begun. See where it is with ralphflow_status", id)
	}
	if answer.Seen.Status == engine.Running {
		return "", fmt.Errorf("run %s is running, so there is nothing to continue. Wait for it with ralphflow_status", id)
	}
	return c.app.spawn(ctx, errand{Answer: &answer, Relay: true})
}

func (c sharedCommands) Send(ctx context.Context, out io.Writer, prefix string, command driver.Command) (string, error) {
	_, state, err := c.printingTo(out).deliver(ctx, prefix, command)
	if err != nil {
		return "", err
	}
	return state.Start.Run, nil
}
