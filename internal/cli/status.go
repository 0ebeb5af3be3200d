package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
)

func (a *app) statusCommand() *cobra.Command {
	var asJSON, watch bool
	cmd := &cobra.Command{
		Use:               "status [RUN]",
		Short:             "Show where a run is, why, and what to type next",
		Long:              "Show where a run is, why, and what to type next. RUN is an id or a unique prefix, and defaults to the newest run.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeFirst(runIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.status(cmd.Context(), firstOf(args), asJSON, watch)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON")
	cmd.Flags().BoolVar(&watch, "watch", false, "print again at each change, until the run stops")
	return cmd
}

func (a *app) status(ctx context.Context, prefix string, asJSON, watch bool) error {
	project, shown, err := a.findRun(ctx, prefix)
	if err != nil {
		return err
	}
	id := shown.Start.Run
	show := func(state engine.State) error {
		if asJSON {
			return a.printJSON(artifacts.StatusOf(state))
		}
		showStatus(ctx, a.out, project, state)
		if !watch || state.Status != engine.Running {
			advise(a.out, project, state)
		}
		if trouble := project.PRTrouble(id); trouble != "" {
			a.out.Line(console.Yellow, "The run could not open its pull request:")
			a.out.Quote(console.Plain, trouble, 40)
		}
		if project.Runs.Overtaken(state) {
			a.out.Line(console.Yellow, "It has been carried on elsewhere since. To take it from there: ralphflow continue %s --adopt", id)
		}
		return nil
	}
	if err := show(shown); err != nil || !watch || shown.Status != engine.Running {
		return err
	}
	var showErr error
	showChange := func(_ engine.Event, state engine.State) {
		moved := state.Attempt.ID != shown.Attempt.ID || artifacts.HeaderOf(state) != artifacts.HeaderOf(shown)
		if moved && state.Seq >= shown.Seq {
			shown, showErr = state, errors.Join(showErr, show(state))
		}
	}
	if err := project.Replay(ctx, id, true, showChange); err != nil {
		return err
	}
	last, err := project.Inspect(id)
	if err == nil {
		showChange(engine.Event{}, last)
	}
	return errors.Join(err, showErr)
}

// showStatus adds, at a gate, the files that there are to review.
func showStatus(ctx context.Context, screen *console.Screen, project *driver.Project, state engine.State) {
	screen.Status(state)
	if state.Status != engine.Paused || state.Hold.Reason != engine.PauseGate {
		return
	}
	// A run from another clone has no checkpoints here; its report has the list.
	changes, err := project.StepChanges(ctx, state)
	if err != nil {
		return
	}
	if len(changes) == 0 {
		screen.Line(console.Plain, "The step changed no files.")
		return
	}
	screen.Line(console.Plain, "The step changed:")
	screen.Quote(console.Plain, listChanges(changes), 40)
}

func listChanges(changes []checkpoint.Change) string {
	var files strings.Builder
	for _, change := range changes {
		files.WriteString(change.Status + " " + change.Path + "\n")
	}
	return files.String()
}
