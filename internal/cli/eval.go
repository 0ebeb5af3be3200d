package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/eval"
	"github.com/ralphflow/ralphflow/internal/words"
)

const maxRepeat = 1000

type evalOptions struct {
	eval.Flags
	tasks, contenders []string
	results           string
	repeat            int
	json, keep, check bool
}

func (a *app) evalCommand() *cobra.Command {
	opts := evalOptions{repeat: 1}
	cmd := &cobra.Command{
		Use:   "eval SUITE",
		Short: "Compare workflows, runners or models on tasks with hidden tests",
		Long: `Run each task of a suite under each contender, in a repository of its own, and grade the result
with tests that the agent has not seen. The same command carries on where it was stopped.
Exits 0 when every trial is decided, 3 when some are not, and 130 when interrupted.`,
		Example: `  ralphflow eval evals/small
  ralphflow eval evals/small --workflow tdd --model cheap --model strong --repeat 3`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			if opts.check {
				return a.checkSuite(ctx, args[0], opts)
			}
			return a.eval(ctx, args[0], opts)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.Workflows, "workflow", nil, "try this `WORKFLOW` in place of the suite's contenders; can be repeated")
	flags.StringArrayVar(&opts.Models, "model", nil, "try each contender with this `MODEL`; can be repeated")
	flags.StringArrayVar(&opts.Runners, "runner", nil, "try each contender with this `AGENT`; can be repeated")
	flags.StringVar(&opts.CheckModel, "check-model", "", "the `MODEL` that verifies (default: the one that works)")
	flags.StringVar(&opts.CheckRunner, "check-runner", "", "the `AGENT` that verifies (default: the one that works)")
	addBudgetFlags(cmd, &opts.Budget)
	flags.StringArrayVar(&opts.tasks, "task", nil, "run only the task of this `NAME`; can be repeated")
	flags.StringArrayVar(&opts.contenders, "contender", nil, "run only the suite's contender of this `NAME`; can be repeated")
	flags.Func("repeat", "run each trial `N` times (default 1)", wholeNumber(&opts.repeat))
	flags.StringVar(&opts.results, "results", "", "record in, and resume from, `FILE` (default: eval-SUITE.jsonl)")
	flags.BoolVar(&opts.keep, "keep", false, "keep each trial's folder")
	flags.BoolVar(&opts.check, "check", false, "run no model: check the contenders' workflows, and that each task's starting files fail and its solution passes")
	flags.BoolVar(&opts.json, "json", false, "print the scores and every trial, or what --check finds, as JSON")
	cmd.MarkFlagsMutuallyExclusive("workflow", "contender")
	return cmd
}

func (a *app) eval(ctx context.Context, dir string, opts evalOptions) error {
	suite, lab, err := a.openSuite(ctx, dir, opts)
	if err != nil {
		return err
	}
	defer lab.Close()
	lab.Keep = opts.keep
	opts.results = cmp.Or(opts.results, "eval-"+filepath.Base(suite.Dir)+".jsonl")
	return a.runTrials(ctx, lab, opts)
}

// openSuite returns a suite as the flags have it, and its lab, which must be closed.
func (a *app) openSuite(ctx context.Context, dir string, opts evalOptions) (*eval.Suite, *eval.Lab, error) {
	if opts.repeat > maxRepeat {
		return nil, nil, driver.Usagef("--repeat is at most %d", maxRepeat)
	}
	suite, err := eval.Load(dir)
	if err == nil {
		err = suite.Narrow(opts.tasks, opts.contenders)
	}
	// Tasks can be checked before there is any contender.
	if err == nil && (!opts.check || len(suite.Contenders)+len(opts.Workflows) > 0) {
		err = suite.Apply(opts.Flags)
	}
	if err != nil {
		return nil, nil, err
	}
	lab, err := eval.Open(ctx, suite, a.Env)
	return suite, lab, err
}

func (a *app) runTrials(ctx context.Context, lab *eval.Lab, opts evalOptions) error {
	results, err := eval.OpenResults(opts.results)
	if err != nil {
		return err
	}
	defer results.Close()
	plan, err := lab.Plan(results, opts.repeat)
	if err != nil {
		return err
	}
	if len(plan.Changed) > 0 {
		a.err.Line(console.Yellow, "Changed since their earlier results, which do not count: %s.", strings.Join(plan.Changed, ", "))
	}
	if settled, total := plan.Settled(); settled > 0 {
		a.err.Line(console.Plain, "%s has %d of %s already.", opts.results, settled, words.Count(total, "trial"))
	}
	progress := newEvalProgress(a.err, console.IsTerminal(a.Err), opts.repeat > 1)
	err = plan.Run(ctx, progress)
	progress.clear()
	if _, refused := errors.AsType[driver.UsageError](err); refused {
		return err
	}
	if opts.json {
		err = cmp.Or(err, a.printJSON(plan.Report()))
	} else {
		a.out.Line(console.Plain, "")
		a.out.Table(scoreRows(plan.Report().Contenders))
	}
	if settled, total := plan.Settled(); settled < total {
		a.err.Line(console.Yellow, "Not decided yet: %d of %s. The same command carries on from %s.", total-settled, words.Count(total, "trial"), opts.results)
		return cmp.Or[error](err, exitCode(exitPaused))
	}
	return err
}
