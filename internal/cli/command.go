package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/host"
)

// These commands change a run's course, from any shell.

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "cancel [RUN]",
		Short:             "Stop a run for good, from any shell",
		Long:              "Stop a run's work and write its report. The files that it has changed stay as they are.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeFirst(unfinishedRunIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.command(cmd, firstOf(args), driver.Command{Type: engine.WorkflowCancelled})
		},
	}
}

func (a *app) steerCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "steer [RUN] NOTE",
		Short:   "Tell the agent something, without stopping it",
		Long:    "Add a note to the agent's next request. It is repeated until that step passes. Verifiers never see it.",
		Example: `  ralphflow steer "the bug is in parser.go, not lexer.go"`,
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.command(cmd, firstOf(args[:len(args)-1]), driver.Command{Type: engine.Steer, Text: args[len(args)-1]})
		},
	}
}

func (a *app) resetCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "reset [RUN]",
		Short:             "Redo the present step in a fresh context",
		Long:              "Redo the present step in a fresh context. The files and the step's fail count are kept.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeFirst(unfinishedRunIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.command(cmd, firstOf(args), driver.Command{Type: engine.StepReset})
		},
	}
}

func (a *app) rewindCommand() *cobra.Command {
	command := driver.Command{Type: engine.Rewind}
	cmd := &cobra.Command{
		Use:   "rewind [RUN] STEP --reason REASON",
		Short: "Go back to where a step was entered, files too",
		Long: `Go back to where a step that has run was last entered. The project's files go back too,
and what that undoes is checkpointed first. STEP is an id, or a path such as build/test.`,
		Example: `  ralphflow rewind red --reason "the test expects the wrong format"`,
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			command.Step = args[len(args)-1]
			return a.command(cmd, firstOf(args[:len(args)-1]), command)
		},
	}
	cmd.Flags().StringVar(&command.Text, "reason", "", "why, for the agent and the report")
	cmd.Flags().BoolVar(&command.KeepFiles, "keep-files", false, "leave the files as they are")
	return cmd
}

func (a *app) command(cmd *cobra.Command, prefix string, command driver.Command) error {
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	err := a.give(ctx, prefix, command)
	switch {
	case !errors.Is(err, driver.ErrBehind):
		return err
	case command.Type == engine.WorkflowCancelled:
		a.out.Line(console.Plain, "Cancelled the run. It will show here once the remote can be reached.")
	default:
		a.out.Line(console.Plain, "The run has taken that. It will show here once the remote can be reached.")
	}
	return nil
}

func (a *app) give(ctx context.Context, prefix string, command driver.Command) error {
	if a.Cluster != nil && (command.Type == engine.WorkflowCancelled || command.Type == engine.Steer) {
		if err := a.hasten(ctx, prefix, command); err != nil {
			return err
		}
	}
	if err := a.refuseAgentsCommand(ctx, prefix, command); err != nil {
		return err
	}
	project, state, err := a.deliver(ctx, prefix, command)
	if err == nil {
		advise(a.out, project, state)
	}
	return err
}

// refuseAgentsCommand leaves it to deliver to report what is wrong with the run.
func (a *app) refuseAgentsCommand(ctx context.Context, prefix string, command driver.Command) error {
	if project, id, err := a.findRunToChange(ctx, prefix); err == nil && host.Enclosing(a.Env) != "" {
		state, _ := project.Inspect(id)
		actions := map[engine.EventType]string{engine.WorkflowCancelled: "cancel", engine.Steer: "steer", engine.StepReset: "reset", engine.Rewind: "rewind"}
		return a.refuseAgent(host.Request{Action: actions[command.Type], Run: state})
	}
	return nil
}

// deliver has a command take effect, and tells what it did.
func (a *app) deliver(ctx context.Context, prefix string, command driver.Command) (project *driver.Project, state engine.State, err error) {
	command.Text = strings.TrimSpace(command.Text)
	if err := command.Check(); err != nil {
		return nil, state, err
	}
	project, id, err := a.findRunToChange(ctx, prefix)
	if err != nil {
		return nil, state, err
	}
	var send func(driver.Command) error
	if a.Cluster != nil {
		send = func(command driver.Command) error { return a.Cluster.Send(ctx, project, id, command) }
	}
	events, err := project.Command(ctx, id, command, send)
	if err != nil {
		return nil, state, err
	}
	if state, err = project.Inspect(id); err != nil {
		return nil, state, err
	}
	story := console.Story{Screen: a.out}
	for _, event := range events {
		story.Tell(event, state)
	}
	// A command of one's own is no news.
	if project.Shown(id) == state.Seq-1 {
		project.MarkShown(state)
	}
	if command.Type == engine.WorkflowCancelled && state.Start.Cluster {
		a.out.Line(console.Plain, "Cancelled run %s at %s. What it had changed by its last checkpoint: ralphflow diff %[1]s", id, state.Attempt.Step)
	} else if command.Type == engine.WorkflowCancelled {
		a.out.Line(console.Plain, "Cancelled run %s at %s. The files that it changed are as it left them.", id, state.Attempt.Step)
	}
	return project, state, nil
}
