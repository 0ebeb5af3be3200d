package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Let Claude Code, Codex, OpenCode or another MCP client start and follow runs",
		Long: `Serve the Model Context Protocol on standard input and output. The client starts this;
"ralphflow init --host NAME" tells it to. The project is that of CLAUDE_PROJECT_DIR, or else of the current folder.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			if console.IsTerminal(a.In) {
				a.err.Line(console.Plain, "This is for an MCP client to start; see ralphflow mcp --help. Ctrl-C ends it.")
			}
			server := mcp.Server{Commands: mcpCommands{sharedCommands{a}, sync.OnceValue(a.enterHostsProject)}, Version: version(), Env: a.Env, Log: a.Err}
			return server.Serve(ctx, a.In, a.Out)
		},
	}
}

// enterHostsProject makes paths in arguments and results start from the project that the host has open.
func (a *app) enterHostsProject() error {
	if dir := a.Env.Get("CLAUDE_PROJECT_DIR"); dir != "" {
		if err := os.Chdir(dir); err != nil {
			return fmt.Errorf("CLAUDE_PROJECT_DIR must name the project's folder, or be unset: %w", err)
		}
	}
	return nil
}

// mcpCommands adds those that only the MCP server has.
type mcpCommands struct {
	sharedCommands
	enter func() error
}

func (c mcpCommands) Project(ctx context.Context) (*driver.Project, error) {
	if err := c.enter(); err != nil {
		return nil, err
	}
	return c.app.project(ctx)
}

func (c mcpCommands) Find(ctx context.Context, prefix string) (*driver.Project, engine.State, error) {
	return c.app.findRun(ctx, prefix)
}

func (c mcpCommands) Status(ctx context.Context, out io.Writer, project *driver.Project, state engine.State) artifacts.Status {
	screen := c.printingTo(out).out
	showStatus(ctx, screen, project, state)
	showTrouble(screen, project, state)
	showWorktree(screen, project, state)
	return statusOf(project, state)
}

func (c mcpCommands) List(ctx context.Context, out io.Writer) (map[string]any, error) {
	a := c.printingTo(out)
	found, err := a.findListing(ctx)
	if err != nil {
		return nil, err
	}
	a.showListing(found, false)
	return map[string]any{"workflows": found.Workflows, "runs": recentRuns(found.Runs)}, nil
}

func (c mcpCommands) Doctor(ctx context.Context, out io.Writer, workflows []string) error {
	printer := c.printingTo(out)
	err := printer.doctor(ctx, &checkup{screen: printer.out}, workflows, false)
	if _, said := errors.AsType[exitCode](err); said {
		return errors.New("put right what is marked ✗")
	}
	return err
}
