package web

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/workflow"
)

type startable struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	NeedsTask   bool              `json:"needs_task"`
	Vars        map[string]string `json:"vars,omitempty"`
	Problem     string            `json:"problem,omitempty"`
}

// listChoices says what a run can be started with.
func (s *Server) listChoices(*http.Request) (any, error) {
	setup, err := s.project.Setup()
	if err != nil {
		return nil, err
	}
	sources, err := s.project.Library().List()
	workflows := make([]startable, len(sources))
	for i, source := range sources {
		if w, err := s.project.Library().Load(source); err != nil {
			workflows[i] = startable{Name: source.Name, Problem: err.Error()}
		} else {
			workflows[i] = startable{Name: source.Name, Description: w.Description, NeedsTask: w.NeedsTask, Vars: w.Vars}
		}
	}
	return map[string]any{
		"workflows": workflows, "runners": setup.RunnerNames(), "models": slices.AppendSeq([]string{}, maps.Keys(setup.Models)),
		"model": setup.Model, "runner": setup.Runner, "test": setup.Commands["test"],
	}, err
}

type startForm struct {
	Workflow, Task      string
	Vars                map[string]string
	Model, Runner, Test string
	Worktree, Commit    bool
}

func (s *Server) start(r *http.Request) (any, error) {
	form, err := readBody[startForm](r)
	if err != nil {
		return nil, err
	}
	// Only a name will do: Library.Find would also take a path.
	sources, err := s.project.Library().List()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(sources, func(source workflow.Source) bool { return source.Name == form.Workflow })
	if i < 0 {
		return nil, refuse(http.StatusNotFound, "no workflow is called %q. Reload the page for the list", form.Workflow)
	}
	definition, err := s.project.Library().Load(sources[i])
	if err != nil {
		return nil, refusal{http.StatusBadRequest, err}
	}
	return acted(s.commands.Start(r.Context(), driver.Order{
		Name: form.Workflow, Definition: definition, Task: form.Task, Vars: form.Vars, Worktree: form.Worktree, Commit: form.Commit,
		Choices: driver.Choices{Model: form.Model, Runner: form.Runner, Test: form.Test},
	}))
}

type answerForm struct {
	// Place is the stop that the page showed.
	Place place
	// Reject is present in a request for changes.
	Reject *string
	// Raise agrees to the higher limit that the stop proposed.
	Raise bool
}

func (s *Server) answer(r *http.Request) (any, error) {
	form, err := readBody[answerForm](r)
	if err != nil {
		return nil, err
	}
	var answer driver.Answer
	if form.Reject != nil {
		if answer.Reject = strings.TrimSpace(*form.Reject); answer.Reject == "" {
			return nil, refuse(http.StatusBadRequest, "say what should change, for the agent")
		}
	}
	err = s.folds.read(r.PathValue("run"), func(h *history) error {
		if answer.Seen = h.state; h.state.Next() == "" || h.place() != form.Place {
			return refuse(http.StatusConflict, "the run has moved on since this page showed it, so nothing was done. Look at where it is now")
		}
		return nil
	})
	if err == nil && form.Raise {
		answer.Budget, err = raised(answer.Seen.Hold.Flag)
	}
	if err != nil {
		return nil, err
	}
	return acted(s.commands.Continue(r.Context(), r.PathValue("run"), answer))
}

// raised is the budget that a Hold's flag asks for.
func raised(flag string) (budget workflow.Budget, err error) {
	switch name, value, _ := strings.Cut(flag, " "); name {
	case "--max-attempts":
		budget.Attempts, err = strconv.Atoi(value)
	case "--max-tokens":
		budget.Tokens, err = strconv.Atoi(value)
	case "--max-cost":
		budget.Cost, err = strconv.ParseFloat(value, 64)
	case "--max-time":
		var limit time.Duration
		limit, err = time.ParseDuration(value)
		budget.Time = workflow.Duration(limit)
	default:
		err = refuse(http.StatusBadRequest, "the run has reached no limit that could be raised")
	}
	return budget, err
}

type commandForm struct {
	Text, Step string
	KeepFiles  bool `json:"keep_files"`
}

func (s *Server) command(r *http.Request) (any, error) {
	kind, known := map[string]engine.EventType{
		"steer": engine.Steer, "reset": engine.StepReset, "rewind": engine.Rewind, "cancel": engine.WorkflowCancelled,
	}[r.PathValue("command")]
	if !known {
		return nil, refuse(http.StatusNotFound, "there is no command %q", r.PathValue("command"))
	}
	form, err := readBody[commandForm](r)
	if err == nil {
		_, err = s.folds.statLog(r.PathValue("run")) // The commands would take a prefix too.
	}
	if err != nil {
		return nil, err
	}
	return acted(s.commands.Send(r.Context(), io.Discard, r.PathValue("run"), driver.Command{Type: kind, Text: form.Text, Step: form.Step, KeepFiles: form.KeepFiles}))
}

func acted(run string, err error) (any, error) {
	if _, usage := errors.AsType[driver.UsageError](err); err != nil && !usage {
		return nil, refusal{http.StatusConflict, err}
	}
	return map[string]string{"run": run}, err
}
