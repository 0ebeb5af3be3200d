package engine

import (
	"cmp"
	"slices"

	"github.com/ralphflow/ralphflow/workflow"
)

// Models lists every name that a task's Model can be in a run of definition.
// The empty name is among them if one is needed and none is chosen.
func Models(definition *workflow.Workflow, settings Settings) []string {
	type use struct {
		workflow *workflow.Workflow
		defaults workflow.Verifier
	}
	var names []string
	seen := map[use]bool{}
	var visit func(use)
	visit = func(u use) {
		if u.workflow == nil || seen[u] {
			return
		}
		seen[u] = true
		defaults := u.workflow.Verifier.Or(u.defaults)
		for i := range u.workflow.Steps {
			step := &u.workflow.Steps[i]
			for failures := range max(len(step.Models), 1) {
				if step.Do != "" {
					names = append(names, settings.doModel(step, failures))
				}
				for _, voter := range step.Jury(defaults) {
					names = append(names, settings.checkModel(voter, step, failures))
				}
			}
			visit(use{definition.Children[step.Workflow], defaults})
		}
	}
	visit(use{workflow: definition})
	slices.Sort(names)
	return slices.Compact(names)
}

func (s Settings) doModel(step *workflow.Step, failures int) string {
	if len(step.Models) == 0 {
		return s.Model
	}
	return step.Models[min(failures, len(step.Models)-1)]
}

func (s Settings) checkModel(voter workflow.Voter, step *workflow.Step, failures int) string {
	return cmp.Or(voter.Model, s.CheckModel, s.doModel(step, failures))
}

// jury returns the present step's verifiers. Each setting comes from the
// nearest workflow that has it.
func (s State) jury() []workflow.Voter {
	var defaults workflow.Verifier
	for _, link := range s.chain() {
		defaults = link.Workflow.Verifier.Or(defaults)
	}
	return s.Step().Jury(defaults)
}
