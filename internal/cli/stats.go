package cli

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/ledger"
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
		Short: "Show the tokens and cost of runs and of serve",
		Long:  "Sum up your model calls on this machine: those of every project's runs, and those of serve.",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.stats(opts) },
	}
	cmd.Flags().StringVar(&opts.by, "by", "day", "a row for each `GROUP`: day, model, run or conversation")
	cmd.Flags().Func("since", "count only calls since `WHEN`, as in 12h, 7d or 2026-01-31", func(text string) (err error) {
		opts.since, err = parseSince(text, time.Now())
		return err
	})
	cmd.Flags().BoolVar(&opts.json, "json", false, "print the figures as JSON")
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(slices.Sorted(maps.Keys(ledger.Groupings)), cobra.ShellCompDirectiveNoFileComp))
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

func (a *app) stats(opts statsOptions) error {
	by, known := ledger.Groupings[opts.by]
	if !known {
		return driver.Usagef("--by takes day, model, run or conversation, and not %q", opts.by)
	}
	report, err := ledger.Open(a.Env.Get).Report(by, opts.since)
	if err != nil {
		return err
	}
	if opts.json {
		return a.printJSON(report)
	}
	if report.Skipped > 0 {
		a.err.Line(console.Yellow, "Left out %s of the ledger that cannot be read.", words.Count(report.Skipped, "line"))
	}
	if len(report.Groups) == 0 {
		a.out.Line(console.Plain, "No model calls to show by %s.", opts.by)
		return nil
	}
	count := strconv.Itoa
	if console.IsTerminal(a.Out) {
		count = words.Tokens
	}
	rows := [][]string{{strings.ToUpper(opts.by), "CALLS", "INPUT", "CACHED", "OUTPUT", "COST"}}
	for _, g := range append(report.Groups, ledger.Group{Name: "total", Sum: report.Total}) {
		rows = append(rows, []string{g.Name, strconv.Itoa(g.Calls), count(g.InputTokens), count(g.CachedTokens), count(g.OutputTokens), costOf(g.Sum)})
	}
	a.out.Table(rows)
	if report.Total.Unpriced > 0 {
		a.err.Line(console.Dim, "A cost is unknown where the model had no price, or its server counted no tokens. Add prices to the config for later calls.")
	}
	return nil
}

func costOf(sum ledger.Sum) string {
	if sum.Unpriced > 0 && sum.KnownCost > 0 {
		return words.Cost(engine.Usage{Calls: sum.Calls, CostUSD: &sum.KnownCost}) + " + unknown"
	}
	return words.Cost(sum.Usage)
}
