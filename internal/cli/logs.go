package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
)

func (a *app) logsCommand() *cobra.Command {
	var follow, asJSON bool
	cmd := &cobra.Command{
		Use:               "logs [RUN]",
		Short:             "Tell what has happened in a run",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeFirst(runIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, id, err := a.locate(cmd.Context(), (*driver.Project).Find, firstOf(args))
			if err != nil {
				return err
			}
			if asJSON {
				var printErr error
				err = project.Replay(cmd.Context(), id, follow, func(e engine.Event, _ engine.State) { printErr = a.printJSON(e) })
				return cmp.Or(err, printErr)
			}
			story := console.Story{Screen: a.out}
			if err := project.Replay(cmd.Context(), id, follow, story.TellStop); err != nil {
				return err
			}
			state, err := project.Inspect(id)
			if err == nil {
				advise(a.out, project, state)
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the run stops")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the events as JSON Lines")
	return cmd
}
