package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify [RUN]",
		Short: "Check that this is the tree that passed, and that it still passes",
		Long: `Compare the project's files with those that a run completed on, and run its last step's
verify commands again. Exits 0 if both hold, and 1 if not or if that step was unverified.
It needs no model, and works in a clone that has the run's folder, so it suits CI.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeFirst(runIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.verify(ctx, firstOf(args))
		},
	}
}

func (a *app) verify(ctx context.Context, prefix string) error {
	project, state, err := a.findRun(ctx, prefix)
	if err != nil {
		return err
	}
	proof, err := project.Verify(ctx, state)
	if err != nil {
		return err
	}
	holds := proof.SameTree && proof.Unverified == ""
	switch {
	case holds:
		a.out.Line(console.Green, "✓ This is the tree that run %s passed on.", state.Start.Run)
	case proof.SameTree:
		a.out.Line(console.Red, "✗ Run %s ended on this tree, but nothing checked it: its last step, %s, is unverified. Give that step verify or check.", state.Start.Run, proof.Unverified)
	default:
		a.out.Line(console.Red, "✗ This is not the tree that run %s passed on. Undo the changes since, or start a run that checks them.", state.Start.Run)
		a.out.Quote(console.Plain, listChanges(proof.Differences), 40)
	}
	story := console.Story{Screen: a.out}
	for _, result := range proof.Results {
		story.Tell(result, state)
		if result.Outcome != engine.Passed {
			holds = false
			a.out.Quote(console.Plain, result.Reason, 40)
		}
	}
	if len(proof.Results) == 0 && holds {
		a.out.Line(console.Yellow, "~ Its last step has no verify commands to run again.")
	}
	if !holds {
		return exitCode(exitError)
	}
	return nil
}
