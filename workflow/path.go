package workflow

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Link is a step and the workflow that it is in.
type Link struct {
	Workflow *Workflow
	Step     *Step
}

// Follow returns the steps along a path such as "build/test": ids from the top
// workflow down, each but the last calling the next one's workflow. It is nil
// if there is no such step.
func (w *Workflow) Follow(path string) []Link {
	var chain []Link
	current := w
	for id := range strings.SplitSeq(path, "/") {
		if current == nil || current.Step(id) == nil {
			return nil
		}
		chain = append(chain, Link{current, current.Step(id)})
		current = w.Children[current.Step(id).Workflow]
	}
	return chain
}

// AllSteps yields the steps of the workflow, and then those of each child.
func (w *Workflow) AllSteps() iter.Seq[Step] {
	steps := w.Steps
	for _, name := range slices.Sorted(maps.Keys(w.Children)) {
		steps = slices.Concat(steps, w.Children[name].Steps)
	}
	return slices.Values(steps)
}

// Or fills in what v leaves empty.
func (v Verifier) Or(defaults Verifier) Verifier {
	return Verifier{
		Model: cmp.Or(v.Model, defaults.Model), Runner: cmp.Or(v.Runner, defaults.Runner), Agent: cmp.Or(v.Agent, defaults.Agent),
		SystemPrompt: cmp.Or(v.SystemPrompt, defaults.SystemPrompt), TimeoutMS: cmp.Or(v.TimeoutMS, defaults.TimeoutMS),
	}
}

// Jury returns the step's verifiers, with what they inherit from the step and
// then from defaults.
func (s *Step) Jury(defaults Verifier) []Voter {
	voters := slices.Clone(s.Voters)
	if s.Check != "" {
		voters = []Voter{{Check: s.Check}}
	}
	for i := range voters {
		voters[i].Verifier = voters[i].Or(Verifier{Model: s.CheckModel, Runner: s.CheckRunner}).Or(defaults)
	}
	return voters
}
