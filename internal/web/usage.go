package web

import (
	"net/http"
	"strings"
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

// reportUsage counts this project's runs only, though the ledger has every project's.
func (s *Server) reportUsage(r *http.Request) (any, error) {
	year, month, today := time.Now().Date()
	days := make([]string, min(max(number(r.FormValue("days")), 1), maxDays))
	since := time.Date(year, month, today+1-len(days), 0, 0, 0, 0, time.Local)
	for i := range days {
		days[i] = since.AddDate(0, 0, i).Format(time.DateOnly)
	}
	runs, _ := outcomes.Load(r.Context(), s.project.Runs.Store) // The list of runs names those that cannot be read.
	ours := map[string]bool{}
	for _, run := range runs {
		ours[run.ID] = true
	}
	byDay := ledger.Groupings["day"]
	report, err := s.project.Ledger().Report(func(e ledger.Entry) string {
		if !ours[e.Run] {
			return ""
		}
		return byDay(e) + " " + e.Model
	}, since)
	uses := make([]dailyUse, len(report.Groups))
	for i, group := range report.Groups {
		day, model, _ := strings.Cut(group.Name, " ")
		uses[i] = dailyUse{day, model, group.Sum}
	}
	return map[string]any{"days": days, "uses": uses, "total": report.Total, "steps": outcomes.Summarise(runs, since).Steps}, err
}
