package web

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/ledger"
	"github.com/ralphflow/ralphflow/internal/memory"
	"github.com/ralphflow/ralphflow/internal/outcomes"
	"github.com/ralphflow/ralphflow/internal/render"
)

const (
	maxDays   = 366
	notesPage = 50
)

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
	runs, _ := outcomes.Load(r.Context(), s.project.Runs) // The list of runs names those that cannot be read.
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

type note struct {
	memory.Note
	// Body is the text after the title.
	Body render.HTML `json:"body"`
}

type notesFound struct {
	Off      bool     `json:"off"`
	Notes    []note   `json:"notes"`
	More     int      `json:"more"`
	Problems []string `json:"problems"`
}

func (s *Server) listNotes(r *http.Request) (any, error) {
	found := notesFound{Notes: []note{}, Problems: []string{}}
	store, err := s.project.Memory()
	if found.Off = errors.Is(err, driver.ErrNoMemory); found.Off || err == nil && store.Empty() {
		return found, nil
	} else if err != nil {
		return nil, err
	}
	limit := max(number(r.FormValue("limit")), notesPage)
	var notes []memory.Note
	var problems []error
	if words := strings.TrimSpace(r.FormValue("words")); words == "" {
		notes, problems, err = store.List(r.Context())
	} else {
		var matches memory.Found
		matches, err = store.Offline().Search(r.Context(), words, notesPage)
		for _, hit := range matches.Hits {
			notes = append(notes, hit.Note)
		}
	}
	for _, problem := range problems {
		found.Problems = append(found.Problems, problem.Error())
	}
	found.More = max(len(notes)-limit, 0)
	for _, n := range notes[:len(notes)-found.More] {
		first, rest, _ := strings.Cut(strings.TrimSpace(n.Text), "\n")
		n.Title, n.Text = strings.TrimLeft(first, "# "), ""
		found.Notes = append(found.Notes, note{n, render.Markdown(rest)})
	}
	return found, err
}
