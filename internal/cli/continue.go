package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/driver"
)

func (a *app) continueCommand() *cobra.Command {
	var opts driveOptions
	var reject string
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
			return a.resume(ctx, firstOf(args), reject, opts)
		},
	}
	opts.addFlags(cmd)
	cmd.Flags().StringVar(&reject, "reject", "", "at a gate, send the step back with this `REASON`; it counts as no failure")
	return cmd
}

func (a *app) resume(ctx context.Context, prefix, reject string, opts driveOptions) error {
	project, id, err := a.findRun(ctx, (*driver.Project).FindUnfinished, prefix)
	if err != nil {
		return err
	}
	state, err := project.Inspect(id)
	if err != nil {
		return err
	}
	run, err := project.Resume(ctx, driver.Answer{Seen: state, Reject: reject, Choices: opts.Choices})
	if err != nil {
		return err
	}
	return a.drive(ctx, project, run, opts)
}

func (a *app) findRun(ctx context.Context, find func(*driver.Project, string) (string, error), prefix string) (*driver.Project, string, error) {
	project, err := a.project(ctx)
	if err != nil {
		return nil, "", err
	}
	id, err := find(project, prefix)
	return project, id, err
}
