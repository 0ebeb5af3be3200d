package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/workflow"
)

// The marks of a Line.
const (
	Unmarked = " "
	Fresh    = "+"
	Gone     = "-"
)

// Line tells of something that a file would run. It is safe to print.
type Line struct{ Mark, Text string }

// Review returns all that a file would run after a change. For an update it marks
// what is new or changed, and ends with what is gone.
func (p Project) Review(offer *Offer, change Change) (lines []Line) {
	show := func(mark string, e entry) {
		for _, text := range e.lines() {
			lines = append(lines, Line{mark, text})
		}
	}
	var old summary
	if change.Action == Update {
		old = p.describeCopy(change.File)
	}
	for _, e := range offer.Files[change.File].summary {
		mark := Unmarked
		if i := slices.Index(old, e); i >= 0 {
			old = slices.Delete(old, i, i+1)
		} else if change.Action == Update {
			mark = Fresh
		}
		show(mark, e)
	}
	for _, e := range old {
		show(Gone, e)
	}
	return lines
}

// IsWorkflow is false for an agent, and for cases.
func (c Change) IsWorkflow() bool { return path.Dir(c.File)+"/" == workflowsKind }

// describeCopy is empty for a file that cannot be read, so that all of its update counts as new.
func (p Project) describeCopy(file string) summary {
	source := workflow.Source{Name: stem(file), File: p.path(file)}
	switch {
	case strings.HasPrefix(file, casesKind):
	case strings.HasPrefix(file, agentsKind):
		if agent, err := (workflow.Library{}).LoadAgent(source); err == nil {
			return describeAgent(agent)
		}
	default:
		if text, err := source.Read(); err == nil {
			if w, err := workflow.Parse(source.File, text); err == nil {
				return describeWorkflow(w)
			}
		}
	}
	return nil
}
