package workflow

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

// Link is a Step and the Workflow that it is in.
type Link struct {
	Workflow *Workflow
	Step     *Step
}

// Follow returns the steps along a path such as "build/test": ids from the top
// workflow down, each but the last calling the next one's workflow or having it
// as a parallel branch. It is nil if there is no such step.
func (w *Workflow) Follow(path string) []Link {
	var chain []Link
	current, steps := w, w.Steps
	for id := range strings.SplitSeq(path, "/") {
		step := stepAmong(steps, id)
		if step == nil {
			return nil
		}
		chain, steps = append(chain, Link{current, step}), step.Parallel
		if child := w.Children[step.Workflow]; child != nil {
			current, steps = child, child.Steps
		}
	}
	return chain
}

// Paths yields the workflow's own steps, each followed by its parallel branches, with their paths.
func (w *Workflow) Paths() iter.Seq2[string, *Step] {
	return func(yield func(string, *Step) bool) { walk(w.Steps, "", yield) }
}

func walk(steps []Step, prefix string, yield func(string, *Step) bool) bool {
	for i := range steps {
		if path := prefix + steps[i].ID; !yield(path, &steps[i]) || !walk(steps[i].Parallel, path+"/", yield) {
			return false
		}
	}
	return true
}

// AllSteps yields a copy of each step of the workflow, parallel branches too, and
// then those of each child, in order of name.
func (w *Workflow) AllSteps() iter.Seq[Step] {
	workflows := []*Workflow{w}
	for _, name := range slices.Sorted(maps.Keys(w.Children)) {
		workflows = append(workflows, w.Children[name])
	}
	var steps []Step
	for _, each := range workflows {
		for _, step := range each.Paths() {
			steps = append(steps, *step)
		}
	}
	return slices.Values(steps)
}
