package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/replay"
	"github.com/ralphflow/ralphflow/internal/words"
)

type replayOptions struct {
	replay.Options
	workflow string
	json     bool
}

func (a *app) replayCommand() *cobra.Command {
	var opts replayOptions
	cmd := &cobra.Command{
		Use:   "replay [RUN]",
		Short: "Run a finished run again from its recorded replies, with no model",
		Long: `Rerun a finished run of the built-in agent in a scratch copy of its first checkpoint.
The replies and the answers at gates are the recorded ones; tools and commands really run.
Exits 1 at the first divergence.`,
		Example: `  ralphflow replay
  ralphflow replay k3x9 --workflow .ralph-flow/workflows/fix.yaml`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeFirst(runIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.replay(ctx, firstOf(args), opts)
		},
	}
	cmd.Flags().StringVar(&opts.workflow, "workflow", "", "use the workflow in `FILE`, or by that name, in place of the run's own")
	cmd.Flags().BoolVar(&opts.OutcomesOnly, "outcomes-only", false, "compare steps and verdicts, but not tools' output or files")
	cmd.Flags().BoolVar(&opts.Keep, "keep", false, "keep the copy, as it is where the replay stops")
	cmd.Flags().BoolVar(&opts.json, "json", false, "print the result as JSON, and progress on standard error")
	return cmd
}

func (a *app) replay(ctx context.Context, prefix string, opts replayOptions) error {
	project, state, err := a.findRun(ctx, prefix)
	if err == nil && opts.workflow != "" {
		_, opts.Edited, err = loadWorkflow(project, opts.workflow)
	}
	if err != nil {
		return err
	}
	screen := a.out
	if opts.json {
		screen = a.err
	}
	opts.Progress = func(e engine.Event) { screen.Line(console.Dim, "Attempt %d: %s", e.Attempt, words.Step(e)) }
	result, err := replay.Run(ctx, project, state.Start.Run, opts.Options)
	if err != nil {
		return err
	}
	showReplay(screen, result, state.Status)
	if opts.json {
		err = a.printJSON(result)
	}
	if err == nil && !result.Same {
		err = exitCode(exitError)
	}
	return err
}

func showReplay(screen *console.Screen, result replay.Result, status engine.Status) {
	const mostLines = 24
	if d := result.Divergence; d != nil {
		screen.Line(console.Red, "Run %s diverges at attempt %d, step %s, in %s.", result.Run, d.Attempt, d.Step, d.What)
		screen.Line(console.Bold, "Recorded:")
		screen.Quote(console.Plain, d.Recorded, mostLines)
		screen.Line(console.Bold, "Replayed:")
		screen.Quote(console.Plain, d.Replayed, mostLines)
		if d.Kind == "tool" || d.Kind == "file" {
			screen.Line(console.Plain, "To see whether the outcome changes, add --outcomes-only.")
		}
	} else {
		screen.Line(console.Green, "No divergence in run %s (%s): %s, %s.", result.Run, status, words.Count(result.Attempts, "attempt"), words.Count(result.Replies, "model turn"))
	}
	if len(result.Untried) > 0 {
		screen.Line(console.Yellow, "Not tried, since the replies and vars are the recorded ones: %s.", strings.Join(result.Untried, ", "))
	}
	if result.Folder != "" {
		screen.Line(console.Plain, "The copy is in %s", result.Folder)
	}
}
