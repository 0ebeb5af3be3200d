package web

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/ralphflow/ralphflow/internal/ledger"
	"github.com/ralphflow/ralphflow/internal/outcomes"
)

const maxDays = 366

// dailyUse is one model's calls on one day.
type dailyUse struct {
	Day   string `json:"day"`
	Model string `json:"model"`
	ledger.Sum
}

// reportUsage goes by the runs' logs, since this machine's ledger lacks the calls of a cluster's workers.
func (s *Server) reportUsage(r *http.Request) (any, error) {
	year, month, today := time.Now().Date()
	days := make([]string, min(max(number(r.FormValue("days")), 1), maxDays))
	since := time.Date(year, month, today+1-len(days), 0, 0, 0, 0, time.Local)
	for i := range days {
		days[i] = since.AddDate(0, 0, i).Format(time.DateOnly)
	}
	runs, _ := outcomes.Load(r.Context(), s.project.Runs.Store) // The list of runs names those that cannot be read.
	uses, total := usesOf(runs, since)
	return map[string]any{"days": days, "uses": uses, "total": total, "steps": outcomes.Summarise(runs, since).Steps}, r.Context().Err()
}

// usesOf sums up the calls from a midnight on, in order of day and model. Days are those of since's time zone.
func usesOf(runs []outcomes.Run, since time.Time) (uses []dailyUse, total ledger.Sum) {
	total.CostUSD = new(0.0)
	sums := map[[2]string]ledger.Sum{}
	for _, run := range runs {
		for _, spent := range run.Spent {
			if !spent.From.Before(since) {
				key := [2]string{spent.From.In(since.Location()).Format(time.DateOnly), spent.Model}
				sums[key], total = sums[key].Plus(spent.Sum), total.Plus(spent.Sum)
			}
		}
	}
	uses = make([]dailyUse, 0, len(sums))
	for key, sum := range sums {
		uses = append(uses, dailyUse{key[0], key[1], sum})
	}
	slices.SortFunc(uses, func(a, b dailyUse) int { return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Model, b.Model)) })
	return uses, total
}
