package draft

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ralphflow/ralphflow/workflow"
)

// Summary is a workflow in a list.
type Summary struct {
	Name        string   `json:"name"`
	Origin      string   `json:"origin"`
	Description string   `json:"description"`
	Steps       []string `json:"steps"`
	// Problem is the first thing that is wrong with it.
	Problem string `json:"problem,omitempty"`
}

// List sums up every workflow that has a name here.
func (s *Shelf) List() ([]Summary, error) {
	sources, err := s.Project.Library().List()
	var summaries []Summary
	for _, source := range sources {
		summaries = append(summaries, s.summarize(source))
	}
	return summaries, err
}

func (s *Shelf) summarize(source workflow.Source) Summary {
	file, err := s.read(source)
	summary := Summary{Name: file.Name, Origin: file.Origin, Steps: []string{}}
	var w *workflow.Workflow
	if err == nil {
		w, err = s.Project.Library().Load(source)
	}
	if mistakes, ok := errors.AsType[workflow.Diagnostics](err); ok {
		summary.Problem = fmt.Sprintf("%s:%d: %s", filepath.Base(mistakes[0].File), mistakes[0].Line, mistakes[0].Message)
	} else if err != nil {
		summary.Problem = err.Error()
	} else {
		summary.Description = w.Description
		for _, step := range w.Steps {
			summary.Steps = append(summary.Steps, step.ID)
		}
	}
	return summary
}
