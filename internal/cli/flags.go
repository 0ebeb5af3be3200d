package cli

import (
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/workflow"
)

// driveOptions are the flags of the commands that drive a run.
type driveOptions struct {
	driver.Choices
	json, detach bool
}

func (o *driveOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.Model, "model", "", "the `MODEL` that works: provider/model, or a name from model_map")
	flags.StringVar(&o.CheckModel, "check-model", "", "the `MODEL` that verifies (default: the one that works)")
	flags.StringVar(&o.Runner, "runner", "", "the `AGENT` that works: builtin, claude, codex, opencode, or a name under runners")
	flags.StringVar(&o.CheckRunner, "check-runner", "", "the `AGENT` that verifies (default: the one that works)")
	flags.StringVar(&o.Test, "test", "", "the `COMMAND` that runs the project's tests (default: detected)")
	addBudgetFlags(cmd, &o.Budget)
	flags.BoolVar(&o.detach, "detach", false, "return at once, and go on in the background")
	flags.BoolVar(&o.json, "json", false, "print the final status as JSON, and progress on standard error")
}

func addBudgetFlags(cmd *cobra.Command, budget *workflow.Budget) {
	flags := cmd.Flags()
	flags.Func("max-attempts", "pause after `N` attempts in all (default: the workflow's budget)", wholeNumber(&budget.Attempts))
	flags.Func("max-tokens", "pause after `N` tokens, in and out", wholeNumber(&budget.Tokens))
	flags.Func("max-cost", "pause after spending `USD`", func(text string) (err error) {
		if budget.Cost, err = strconv.ParseFloat(text, 64); err != nil || !(budget.Cost > 0) || math.IsInf(budget.Cost, 0) {
			return errors.New("give US dollars above 0, as in 2.50")
		}
		return nil
	})
	flags.Func("max-time", "pause after running for `TIME`, as in 90m", func(text string) error {
		limit, err := time.ParseDuration(text)
		if budget.Time = workflow.Duration(limit); err != nil || limit <= 0 {
			return errors.New("give a time with its unit, as in 90m or 8h")
		}
		return nil
	})
}

func wholeNumber(into *int) func(string) error {
	return func(text string) (err error) {
		if *into, err = strconv.Atoi(text); err != nil || *into < 1 {
			return errors.New("give a whole number above 0")
		}
		return nil
	}
}
