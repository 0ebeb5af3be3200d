package cli

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// presentStep is the value of a bare --step. No step can have this id.
const presentStep = "."

func (a *app) diffCommand() *cobra.Command {
	var step string
	cmd := &cobra.Command{
		Use:   "diff [RUN]",
		Short: "Show what a run has changed",
		Long:  "Show what a run has changed, up to its last checkpoint. In a pipe, the output is a patch that git apply takes.",
		Example: `  ralphflow diff
  ralphflow diff --step        the step that the run is at
  ralphflow diff --step red`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: a.completeFirst(runIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			// A flag whose value is optional leaves "--step red" as an argument.
			if last := len(args) - 1; step == presentStep && last >= 0 {
				if _, _, err := a.findRun(cmd.Context(), args[last]); err != nil || last > 0 {
					step, args = args[last], args[:last]
				}
			}
			if len(args) > 1 {
				return driver.Usagef("diff takes one run. To name a step, write --step %s", args[1])
			}
			return a.diff(cmd.Context(), firstOf(args), step)
		},
	}
	cmd.Flags().StringVar(&step, "step", "", "only what one `STEP` changed")
	cmd.Flags().Lookup("step").NoOptDefVal = presentStep
	return cmd
}

func (a *app) diff(ctx context.Context, prefix, step string) error {
	project, state, err := a.findRun(ctx, prefix)
	if err != nil {
		return err
	}
	if step == presentStep {
		step = state.Focus().Attempt.Step
	}
	if !console.IsTerminal(a.Out) {
		return project.WriteDiff(ctx, a.Out, state, step)
	}
	patch, w := io.Pipe()
	go func() { w.CloseWithError(project.WriteDiff(ctx, w, state, step)) }()
	for lines := bufio.NewReader(patch); ; {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		a.out.Line(map[byte]console.Style{'+': console.Green, '-': console.Red, '@': console.Cyan, 'd': console.Bold}[line[0]], "%s", line[:len(line)-1])
	}
}
