package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/workflow"
)

func (a *app) agentsCommand() *cobra.Command {
	var asJSON bool
	list := func(cmd *cobra.Command, _ []string) error { return a.listAgents(cmd.Context(), asJSON) }
	cmd := &cobra.Command{Use: "agents", Short: "List the agents, or choose one for a task", Args: cobra.NoArgs, RunE: list}
	cmd.PersistentFlags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the agents that a step or a voter can name", Args: cobra.NoArgs, RunE: list}, &cobra.Command{
		Use:   "route TASK...",
		Short: "Choose an agent for a task, and say why",
		Long: `Choose by verified results on similar tasks, else by the embedding model if one is configured,
else by keywords. Also name the cheapest model with a good record on such tasks.`,
		Example:           `  ralphflow agents route "add tests for the parser"`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.routeTask(cmd.Context(), strings.Join(args, " "), asJSON)
		},
	})
	return cmd
}

type agentEntry struct {
	Name string `json:"name"`
	// File is empty for a built-in.
	File  string `json:"file"`
	Valid bool   `json:"valid"`
	workflow.Agent
}

func (a *app) listAgents(ctx context.Context, asJSON bool) error {
	project, err := a.project(ctx)
	if err != nil {
		return err
	}
	sources, err := project.Library().ListAgents()
	if err != nil {
		return err
	}
	var entries []agentEntry
	var rows [][]string
	for _, source := range sources {
		agent, err := project.Library().LoadAgent(source)
		entry, summary := agentEntry{Name: source.Name, Valid: err == nil, Agent: agent}, clip.Line(agent.Description, 100)
		if !source.Builtin {
			entry.File = relative(source.File)
		}
		if err != nil {
			summary = "has mistakes; see them: ralphflow doctor"
		}
		entries, rows = append(entries, entry), append(rows, []string{entry.Name, cmp.Or(entry.File, "built in"), summary})
	}
	if asJSON {
		return a.printJSON(map[string][]agentEntry{"agents": entries})
	}
	a.out.Table(rows)
	return nil
}

func (a *app) routeTask(ctx context.Context, task string, asJSON bool) error {
	project, err := a.project(ctx)
	if err != nil {
		return err
	}
	choice, err := project.RouteTask(ctx, task)
	if err != nil {
		return err
	}
	if asJSON {
		return a.printJSON(choice)
	}
	lines := choice.Lines()
	a.out.Line(console.Bold, "%s", lines[0])
	for _, line := range lines[1:] {
		a.out.Line(console.Plain, "  %s", line)
	}
	return nil
}
