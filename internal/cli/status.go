package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
)

func (a *app) statusCommand() *cobra.Command {
	var asJSON, watch, line bool
	cmd := &cobra.Command{
		Use:               "status [RUN]",
		Short:             "Show where a run is, why, and what to type next",
		Long:              "Show where a run is, why, and what to type next. RUN is an id or a unique prefix, and defaults to the newest run.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeFirst(runIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			if line {
				return a.statusLine(cmd.Context(), firstOf(args))
			}
			return a.status(cmd.Context(), firstOf(args), asJSON, watch)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON")
	cmd.Flags().BoolVar(&watch, "watch", false, "show each change, until the run stops")
	cmd.Flags().BoolVar(&line, "line", false, "print one short line for a status bar, or nothing if there is no run")
	cmd.MarkFlagsMutuallyExclusive("line", "json")
	cmd.MarkFlagsMutuallyExclusive("line", "watch")
	return cmd
}

// statusLine is run in any folder, so it fails only over a run that was named.
func (a *app) statusLine(ctx context.Context, prefix string) error {
	project, id, err := a.locate(ctx, (*driver.Project).FindCurrent, prefix)
	var state engine.State
	if err == nil {
		state, err = project.Inspect(id)
	}
	if err == nil {
		a.out.StatusLine(state, project.Activity(state))
	} else if prefix != "" {
		return err
	}
	return nil
}

func statusOf(project *driver.Project, state engine.State) artifacts.Status {
	status := artifacts.StatusOf(state)
	status.Activity = project.Activity(state)
	return status
}

func (a *app) status(ctx context.Context, prefix string, asJSON, watch bool) error {
	project, shown, err := a.findRun(ctx, prefix)
	if err != nil {
		return err
	}
	id := shown.Start.Run
	board := &console.Board{Screen: a.out}
	defer board.Close()
	show := func(state engine.State) error {
		if project.MarkShown(state); asJSON {
			return a.printJSON(statusOf(project, state))
		}
		last := !watch || state.Status != engine.Running
		board.Show(last, func(screen *console.Screen) {
			if showStatus(ctx, screen, project, state); last {
				advise(screen, project, state)
			}
			if showTrouble(screen, project, state); state.Seq > shown.Seq {
				screen.RingAtGate(state)
			}
		})
		return nil
	}
	if err := show(shown); err != nil || !watch || shown.Status != engine.Running {
		return err
	}
	// The cursor is put below the status before Ctrl-C ends the command.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	var showErr error
	showChange := func(_ engine.Event, state engine.State) {
		if driver.Moved(shown, state) {
			showErr = errors.Join(showErr, show(state))
			shown = state
		}
	}
	if err := project.ReadLog(ctx, id, true, showChange); err != nil {
		return err
	}
	last, err := project.Inspect(id)
	if err == nil {
		showChange(engine.Event{}, last)
	}
	return errors.Join(err, showErr)
}

func showTrouble(screen *console.Screen, project *driver.Project, state engine.State) {
	warnOf(screen, project.NotifyTrouble(state.Start.Run))
	if trouble := project.PRTrouble(state.Start.Run); trouble != "" {
		screen.Line(console.Yellow, "The run could not open its pull request:")
		screen.Quote(console.Plain, trouble, 40)
	}
	if project.Runs.Overtaken(state) {
		screen.Line(console.Yellow, "It has been carried on elsewhere since. To take it from there: ralphflow continue %s --adopt", state.Start.Run)
	}
}

// showStatus adds what a running run is doing and, at a gate, the files that there are to review.
func showStatus(ctx context.Context, screen *console.Screen, project *driver.Project, state engine.State) {
	screen.Status(state)
	if activity := project.Activity(state); activity != "" {
		screen.Line(console.Plain, "Now: %s", activity)
	}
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
		files.WriteString(change.Status + " " + strings.ReplaceAll(change.Path, "\n", " ") + "\n")
	}
	return files.String()
}
