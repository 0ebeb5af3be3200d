package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/outcomes"
)

// resultGroups are the values of stats --by that have a table of results.
var resultGroups = []string{"workflow", "step", "agent", "model"}

// results sums up this project's runs. Where there can be no project there are none, since serve needs none.
func (a *app) results(ctx context.Context, since time.Time) outcomes.Report {
	var runs []outcomes.Run
	if project, err := a.project(ctx); err == nil {
		if runs, err = outcomes.Load(ctx, project.Runs.Store); err != nil {
			a.err.Line(console.Yellow, "Left out runs that cannot be read:\n%s", err)
		}
	}
	return outcomes.Summarise(runs, since)
}

func rowsBy(group string, report outcomes.Report) []outcomes.Row {
	return map[string][]outcomes.Row{"workflow": report.Workflows, "step": report.Steps, "agent": report.Agents, "model": report.Models}[group]
}

func (a *app) showResults(group string, rows []outcomes.Row) {
	table := [][]string{{strings.ToUpper(group), "PASSED FIRST TIME", "REJECTED", "UNVERIFIED", "ATTEMPTS", "COST"}}
	for _, row := range rows {
		rate := "-"
		if row.Judged > 0 {
			rate = fmt.Sprintf("%d of %d (%d%%)", row.FirstTime, row.Judged, 100*row.FirstTime/row.Judged)
		}
		table = append(table, []string{row.Name, rate, strconv.Itoa(row.Rejected), strconv.Itoa(row.Unverified), strconv.Itoa(row.Attempts), costOf(row.Sum)})
	}
	a.out.Table(table)
}
