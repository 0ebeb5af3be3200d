package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/host"
)

func (a *app) continueCommand() *cobra.Command {
	var opts driveOptions
	var reject string
	var adopt bool
	cmd := &cobra.Command{
		Use:   "continue [RUN]",
		Short: "Approve a gate, or resume a run that has stopped",
		Long: `Approve the gate that a run waits at, or resume a run that paused or was interrupted.
RUN is an id or a unique prefix, and may be left out when one run is unfinished.
Exits as start does.`,
		Example: `  ralphflow continue
  ralphflow continue --reject "handle the empty title too"`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeFirst(unfinishedRunIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("reject") && strings.TrimSpace(reject) == "" {
				return driver.Usagef(`--reject needs a reason for the agent: --reject "what to change"`)
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.resume(ctx, firstOf(args), reject, adopt, opts)
		},
	}
	opts.addFlags(cmd)
	a.completeRunners(cmd)
	cmd.Flags().StringVar(&reject, "reject", "", "at a gate, send the step back with this `REASON`; it counts as no failure")
	cmd.Flags().BoolVar(&adopt, "adopt", false, "go on from the run's files in the project, which were carried on elsewhere")
	return cmd
}

func (a *app) resume(ctx context.Context, prefix, reject string, adopt bool, opts driveOptions) error {
	project, id, err := a.findRunToChange(ctx, prefix)
	if err == nil && adopt {
		err = project.Adopt(ctx, id)
	}
	if err != nil {
		return err
	}
	state, err := project.Inspect(id)
	if err != nil {
		return err
	}
	if err := a.refuseAgent(host.Request{Action: "continue", Rejects: reject != "", Run: state}); err != nil {
		return err
	}
	if adopt && state.Status.Finished() {
		a.out.Line(console.Plain, "Adopted run %s, which was %s elsewhere.", id, state.Status)
		return a.finish(state, opts)
	}
	return a.carryOut(ctx, project, errand{Answer: &driver.Answer{Seen: state, Reject: reject, Choices: opts.Choices}}, opts)
}
