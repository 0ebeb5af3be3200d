package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
)

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "cancel [RUN]",
		Short:             "Stop a run for good, from any shell",
		Long:              "Stop a run's work and write its report. The files that it has changed stay as they are.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeFirst(unfinishedRunIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, id, err := a.findRun(cmd.Context(), (*driver.Project).FindUnfinished, firstOf(args))
			if err != nil {
				return err
			}
			state, err := project.Cancel(cmd.Context(), id)
			if err != nil {
				return err
			}
			if state.Status != engine.Cancelled {
				return fmt.Errorf("run %s is already %s. Read its report: %s", id, state.Status, reportPath(project, state))
			}
			a.out.Line(console.Plain, "Cancelled run %s at %s. The files that it changed are as it left them.", id, state.Attempt.Step)
			a.out.Advise(state, reportPath(project, state))
			return nil
		},
	}
}
