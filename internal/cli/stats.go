package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/ledger"
	"github.com/ralphflow/ralphflow/internal/outcomes"
	"github.com/ralphflow/ralphflow/internal/words"
)

type statsOptions struct {
	by    string
	since time.Time
	json  bool
}

func (a *app) statsCommand() *cobra.Command {
	var opts statsOptions
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show tokens, cost, and how often work passes first time",
		Long: `Sum up your model calls on this machine: those of every project's runs, and those of serve.
Then sum up this project's results: first-time passes, attempts and cost by workflow, step, agent and model.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.stats(cmd.Context(), opts) },
	}
	cmd.Flags().StringVar(&opts.by, "by", "", "only by `GROUP`: day, model, run, conversation, workflow, step or agent")
	cmd.Flags().Func("since", "count only calls and work since `WHEN`, as in 12h, 7d or 2026-01-31", func(text string) (err error) {
		opts.since, err = parseSince(text, time.Now())
		return err
	})
	cmd.Flags().BoolVar(&opts.json, "json", false, "print the figures as JSON")
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(statsGroups, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func parseSince(text string, now time.Time) (time.Time, error) {
	if day, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		return day, nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago > 0 {
		return now.Add(-ago), nil
	}
	number, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(number, 10, 16); inDays && err == nil && days > 0 {
		return now.AddDate(0, 0, -int(days)), nil
	}
	return time.Time{}, errors.New("give a length of time or a date, as in 12h, 7d or 2026-01-31")
}

// statsGroups are the values of --by.
var statsGroups = []string{"day", "model", "run", "conversation", "workflow", "step", "agent"}

func (a *app) stats(ctx context.Context, opts statsOptions) error {
	if opts.by != "" && !slices.Contains(statsGroups, opts.by) {
		return driver.Usagef("--by takes day, model, run or conversation, or workflow, step or agent, and not %q", opts.by)
	}
	by, inLedger := ledger.Groupings[cmp.Or(opts.by, "day")]
	groups := slices.DeleteFunc(slices.Clone(resultGroups), func(group string) bool { return opts.by != "" && opts.by != group })
	var all struct {
		*ledger.Report
		Results *outcomes.Report `json:"results,omitempty"`
	}
	if inLedger {
		report, err := ledger.Open(a.Env.Get).Report(by, opts.since)
		if all.Report = &report; err != nil {
			return err
		}
	}
	if len(groups) > 0 {
		all.Results = new(a.results(ctx, opts.since))
	}
	if opts.json {
		return a.printJSON(all)
	}
	if inLedger {
		a.showCalls(cmp.Or(opts.by, "day"), *all.Report)
	}
	for _, group := range groups {
		switch rows := rowsBy(group, *all.Results); {
		case len(rows) > 0 && inLedger:
			a.out.Line(console.Bold, "\nThis project, by %s", group)
			a.showResults(group, rows)
		case len(rows) > 0:
			a.showResults(group, rows)
		case !inLedger:
			a.out.Line(console.Plain, "No results to show by %s.", group)
		}
	}
	return nil
}

func (a *app) showCalls(by string, report ledger.Report) {
	if report.Skipped > 0 {
		a.err.Line(console.Yellow, "Left out %s of the ledger that cannot be read.", words.Count(report.Skipped, "line"))
	}
	if len(report.Groups) == 0 {
		a.out.Line(console.Plain, "No model calls to show by %s.", by)
		return
	}
	count := strconv.Itoa
	if console.IsTerminal(a.Out) {
		count = words.Tokens
	}
	rows := [][]string{{strings.ToUpper(by), "CALLS", "INPUT", "CACHED", "OUTPUT", "COST"}}
	for _, g := range append(report.Groups, ledger.Group{Name: "total", Sum: report.Total}) {
		rows = append(rows, []string{g.Name, strconv.Itoa(g.Calls), count(g.InputTokens), count(g.CachedTokens), count(g.OutputTokens), costOf(g.Sum)})
	}
	a.out.Table(rows)
	if report.Total.Unpriced > 0 {
		a.err.Line(console.Dim, "A cost is unknown where the model had no price, or its server counted no tokens. Add prices to the config for later calls.")
	}
}

func costOf(sum ledger.Sum) string {
	if sum.Unpriced > 0 && sum.KnownCost > 0 {
		return words.Cost(engine.Usage{Calls: sum.Calls, CostUSD: &sum.KnownCost}) + " + unknown"
	}
	return words.Cost(sum.Usage)
}
