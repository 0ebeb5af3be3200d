package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/memory"
	"github.com/ralphflow/ralphflow/internal/render"
)

const notesPage = 50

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
