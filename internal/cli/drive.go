package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// driveOptions are the flags of the commands that drive a run.
type driveOptions struct {
	driver.Choices
	json bool
}

func (o *driveOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.Model, "model", "", "the `MODEL` that works: provider/model, or a name from model_map")
	flags.StringVar(&o.CheckModel, "check-model", "", "the `MODEL` that verifies (default: the one that works)")
	flags.StringVar(&o.Test, "test", "", "the `COMMAND` that runs the project's tests (default: detected)")
	flags.Func("max-attempts", "pause after `N` attempts in all (default: the workflow's budget)", positive(&o.MaxAttempts))
	flags.BoolVar(&o.json, "json", false, "print the final status as JSON, and progress on standard error")
}

func positive(into *int) func(string) error {
	return func(text string) (err error) {
		if *into, err = strconv.Atoi(text); err != nil || *into < 1 {
			return errors.New("give a whole number above 0")
		}
		return nil
	}
}

func (a *app) mayAsk(opts driveOptions) bool { return a.interactive() && !opts.json }

// drive shows a run until it stops, and past each gate that a person opens.
func (a *app) drive(ctx context.Context, project *driver.Project, run *driver.Run, opts driveOptions) error {
	screen := a.out
	if opts.json {
		screen = a.err
	}
	for {
		live := screen.Live()
		state, err := run.Drive(ctx, live)
		live.Close()
		if err != nil && state.Status.Finished() {
			return fmt.Errorf("run %s is %s, but its files could not all be written: %w", state.Start.Run, state.Status, err)
		} else if err != nil {
			return fmt.Errorf("%w\nNothing that was recorded is lost. Put that right, then: ralphflow continue %s", err, state.Start.Run)
		}
		screen.Line(console.Plain, "")
		showStatus(ctx, screen, project, state)
		answer, answered := driver.Answer{}, false
		if state.Status == engine.Paused && state.Hold.Reason == engine.PauseGate && a.mayAsk(opts) {
			answer, answered = a.askAtGate(ctx, state)
		}
		if !answered {
			screen.Advise(state, reportPath(project, state))
			return a.finish(state, opts)
		}
		if run, err = project.Resume(ctx, answer); err != nil {
			return err
		}
	}
}

func (a *app) askAtGate(ctx context.Context, state engine.State) (answer driver.Answer, answered bool) {
	answer.Seen = state
	for {
		// There is no default, so that a key pressed while the run worked approves nothing.
		choice, err := a.ask(ctx, "[a]pprove, [r]equest changes or [l]eave?")
		if err != nil {
			return answer, false
		}
		switch strings.ToLower(choice) {
		case "a", "approve":
			return answer, true
		case "r", "request", "request changes":
			answer.Reject, err = a.ask(ctx, "What should change?")
			return answer, err == nil
		case "l", "leave":
			return answer, false
		}
	}
}

func (a *app) finish(state engine.State, opts driveOptions) error {
	if opts.json {
		if err := a.printJSON(artifacts.StatusOf(state)); err != nil {
			return err
		}
	}
	return map[engine.Status]error{
		engine.Paused: exitCode(exitPaused), engine.Cancelled: exitCode(exitCancelled), engine.Interrupted: exitCode(exitInterrupted),
	}[state.Status]
}

func reportPath(project *driver.Project, state engine.State) string {
	return relative(filepath.Join(project.Runs.Copy, state.Start.Run, "report.md"))
}

// relative shortens a path that is in or near the current folder.
func relative(path string) string {
	dir, _ := os.Getwd()
	if short, err := filepath.Rel(dir, path); err == nil && len(short) < len(path) {
		return short
	}
	return path
}
