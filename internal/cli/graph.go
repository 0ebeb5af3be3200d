package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/graph"
)

func (a *app) graphCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "graph WORKFLOW",
		Short: "Draw a workflow's steps and routes",
		Example: `  ralphflow graph tdd
  ralphflow graph tdd --format svg > tdd.svg`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeFirst(workflowNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return driver.Usagef("name a workflow, as in: ralphflow graph tdd. See them all: ralphflow list")
			}
			project, err := a.project(cmd.Context())
			if err != nil {
				return err
			}
			name, definition, err := loadWorkflow(project, args[0])
			if err != nil {
				return err
			}
			switch g := graph.Of(definition); format {
			case "text":
				a.out.Graph(g)
			case "mermaid":
				_, err = io.WriteString(a.Out, g.Mermaid(nil))
			case "svg":
				_, err = io.WriteString(a.Out, g.SVG(name))
			default:
				err = driver.Usagef("--format is text, mermaid or svg, not %q", format)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "text, mermaid or svg")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"text", "mermaid", "svg"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}
