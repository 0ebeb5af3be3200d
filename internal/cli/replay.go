package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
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
  ralphflow replay k3x9 --workflow fix`,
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
	if !opts.json {
		_, err := a.replayOn(ctx, a.out, prefix, opts)
		return err
	}
	result, err := a.replayOn(ctx, a.err, prefix, opts)
	result.Untried = append([]string{}, result.Untried...)
	return cmp.Or(a.printJSON(struct {
		verdict
		replay.Result
	}{verdictOf(err), result}), err)
}

func (a *app) replayOn(ctx context.Context, screen *console.Screen, prefix string, opts replayOptions) (result replay.Result, err error) {
	project, state, err := a.findRun(ctx, prefix)
	if err == nil && opts.workflow != "" {
		_, opts.Edited, err = loadWorkflow(project, opts.workflow)
	}
	if err != nil {
		return result, err
	}
	opts.Progress = func(place string) { screen.Line(console.Dim, "▶ %s", place) }
	if result, err = replay.Run(ctx, project, state.Start.Run, opts.Options); err != nil {
		return result, err
	}
	showReplay(screen, result, state.Status)
	if opts.workflow == "" && editedSince(project, state.Start) {
		screen.Line(console.Yellow, "This used the workflow as the run froze it, and %s differs now. To try that: ralphflow replay %s --workflow %[1]s", state.Start.Workflow, result.Run)
	}
	if result.Divergence != nil {
		err = exitCode(exitError)
	}
	return result, err
}

// editedSince is false if the name stands for nothing, as when the run was started from a file elsewhere.
func editedSince(project *driver.Project, start engine.Start) bool {
	_, present, err := loadWorkflow(project, start.Workflow)
	_, broken := mistakesIn(err)
	return broken || err == nil && replay.Differs(start, present)
}

func showReplay(screen *console.Screen, result replay.Result, status engine.Status) {
	const mostLines = 24
	if d := result.Divergence; d != nil {
		screen.Line(console.Red, "Run %s diverges at %s, in %s.", result.Run, d.Place, d.What)
		screen.Line(console.Bold, "Recorded:")
		screen.Quote(console.Plain, d.Recorded, mostLines)
		screen.Line(console.Bold, "Replayed:")
		screen.Quote(console.Plain, d.Replayed, mostLines)
		if d.Kind == "tool" || d.Kind == "file" {
			screen.Line(console.Plain, "To see whether the outcome changes, add --outcomes-only.")
		}
	} else {
		screen.Line(console.Green, "No divergence in run %s (%s): %s, %s.", result.Run, status, words.Count(result.Attempts, "attempt"), words.Count(result.Calls, "model turn"))
	}
	if len(result.Untried) > 0 {
		screen.Line(console.Yellow, "Not tried, since the replies and vars are the recorded ones: %s.", strings.Join(result.Untried, ", "))
	}
	if result.Folder != "" {
		screen.Line(console.Plain, "The copy is in %s", result.Folder)
	}
}
