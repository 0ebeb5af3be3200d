package draft

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/graph"
	"github.com/ralphflow/ralphflow/internal/lint"
	"github.com/ralphflow/ralphflow/internal/yamledit"
	"github.com/ralphflow/ralphflow/workflow"
)

// mostDrawn is how many steps a page can draw again at each keystroke.
const mostDrawn = 200

// Review is all that follows from a text.
type Review struct {
	Text string `json:"text"`
	// Outline is nil unless the text is YAML, and Graph unless each step has an id of its own too.
	Outline *yamledit.Outline `json:"outline"`
	Graph   *graph.Graph      `json:"graph"`
	// Problems keep it from being a workflow, and Warnings are what doctor says of a valid one.
	Problems []Problem `json:"problems"`
	Warnings []string  `json:"warnings"`
}

// Problem is a diagnostic and the step and field that it is about. File is empty for the text itself.
type Problem struct {
	workflow.Diagnostic
	Step  string `json:"step,omitempty"`
	Field string `json:"field,omitempty"`
}

// Review checks a text as doctor would if it were saved under a name.
func (s *Shelf) Review(name, text string) (Review, error) {
	r := Review{Text: text, Problems: []Problem{}, Warnings: []string{}}
	r.Outline, _ = yamledit.Read(text) // The problems say why not.
	w, mistakes, err := s.load(name, text)
	if err != nil {
		return r, err
	}
	for _, mistake := range mistakes {
		r.Problems = append(r.Problems, place(mistake, r.Outline))
	}
	if w != nil {
		r.Warnings = append(r.Warnings, slices.Concat(s.obstacles(w), s.lint(name, w))...)
	} else if r.Outline != nil {
		w = sketch(r.Outline)
	}
	if r.Outline != nil && len(r.Outline.Steps) > mostDrawn {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the editor draws at most %d steps. Edit this one in the YAML, or move steps into workflows that it calls", mostDrawn))
	} else if w != nil {
		r.Graph = graph.Of(w)
	}
	return r, nil
}

// load reads a text from a folder of its own, where it hides the saved file from its children too.
func (s *Shelf) load(name, text string) (*workflow.Workflow, workflow.Diagnostics, error) {
	if name != filepath.Base(name) {
		return nil, nil, driver.Usagef("%q is not a workflow's name", name)
	}
	dir, err := os.MkdirTemp("", "ralphflow-draft-")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, name+".yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return nil, nil, err
	}
	w, err := s.Project.Library().Load(workflow.Source{Name: name, File: file})
	mistakes, ok := errors.AsType[workflow.Diagnostics](err)
	if !ok {
		return w, nil, err
	}
	for i, mistake := range mistakes {
		if mistakes[i].Source, mistakes[i].File = "", filepath.Base(mistake.File); mistake.File == file {
			mistakes[i].File = ""
		}
	}
	return nil, mistakes, nil
}

// obstacles are what this project lacks for a workflow to run as it is written.
func (s *Shelf) obstacles(w *workflow.Workflow) (warnings []string) {
	setup, err := s.Project.Setup()
	if err != nil {
		return []string{fmt.Sprint("the configuration has mistakes: ", err)}
	}
	_, problems := setup.Settings(w, driver.Choices{})
	for _, problem := range slices.Concat(problems, driver.UnknownAgents(w)) {
		if !slices.Contains(warnings, problem.Error()) {
			warnings = append(warnings, problem.Error())
		}
	}
	return warnings
}

// lint looks at a workflow among the saved ones, since it may use the vars and the item of one that calls it.
func (s *Shelf) lint(name string, w *workflow.Workflow) (warnings []string) {
	all, library := map[string]*workflow.Workflow{}, s.Project.Library()
	sources, _ := library.List() // The list of workflows says what is wrong with the others.
	for _, source := range sources {
		if saved, err := library.Load(source); err == nil {
			all[source.Name] = saved
		}
	}
	all[name] = w
	for _, warning := range lint.Check(all) {
		if warning.Workflow == name || w.Children[warning.Workflow] != nil {
			warnings = append(warnings, warning.Error())
		}
	}
	return warnings
}

// place finds the innermost step around a mistake, and the key above it unless several share that line.
func place(mistake workflow.Diagnostic, outline *yamledit.Outline) Problem {
	p := Problem{Diagnostic: mistake}
	if outline == nil || mistake.File != "" {
		return p
	}
	keys, nearest := outline.Lines, 0
	for _, step := range outline.Steps {
		if p.Line <= step.Last && (p.Line > step.First || p.Line == step.First && p.Column >= step.Column) {
			p.Step, keys = step.ID, step.Lines
		}
	}
	for key, line := range keys {
		if line == nearest {
			p.Field = ""
		} else if line > nearest && line <= p.Line {
			p.Field, nearest = key, line
		}
	}
	return p
}
