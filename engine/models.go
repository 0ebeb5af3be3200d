package engine

import (
	"cmp"
	"slices"

	"github.com/ralphflow/ralphflow/workflow"
)

// Models lists every name that a task's Model can be in a run of definition.
// The empty name is among them if one is needed and none is chosen.
func Models(definition *workflow.Workflow, settings Settings) []string {
	var names []string
	for i := range definition.Steps {
		step := &definition.Steps[i]
		for failures := range max(len(step.Models), 1) {
			if step.Do != "" {
				names = append(names, settings.doModel(step, failures))
			}
			if step.Check != "" {
				names = append(names, settings.checkModel(step, failures))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s Settings) doModel(step *workflow.Step, failures int) string {
	if len(step.Models) == 0 {
		return s.Model
	}
	return step.Models[min(failures, len(step.Models)-1)]
}

func (s Settings) checkModel(step *workflow.Step, failures int) string {
	return cmp.Or(step.CheckModel, s.CheckModel, s.doModel(step, failures))
}
