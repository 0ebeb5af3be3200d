package replay

import (
	"encoding/json"
	"maps"
	"reflect"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

// Differs reports whether a workflow is other than the one that a run was started with.
// What the start itself settled does not count: the values of vars, and who `agent: auto` stands for.
func Differs(start engine.Start, present *workflow.Workflow) bool {
	was, is := asStored(start.Definition), asStored(present)
	if was == nil || is == nil {
		return true
	}
	was.Vars, is.Vars = nil, nil
	for _, choice := range start.Routing {
		staffed := was.Children[choice.Workflow]
		if staffed == nil {
			staffed = was
		}
		for path, step := range staffed.Paths() {
			if path == choice.Step {
				step.Agent = workflow.AutoAgent
			}
		}
		if _, named := is.Agents[choice.Agent]; !named {
			delete(was.Agents, choice.Agent)
		}
	}
	sameAgents := maps.EqualFunc(was.Agents, is.Agents, func(a, b workflow.Agent) bool { return reflect.DeepEqual(a, b) })
	was.Agents, is.Agents = nil, nil
	return !sameAgents || !reflect.DeepEqual(was, is)
}

// asStored returns a deep copy, as a run's log would give it back.
func asStored(w *workflow.Workflow) (stored *workflow.Workflow) {
	if data, err := json.Marshal(w); err != nil || json.Unmarshal(data, &stored) != nil {
		return nil
	}
	return stored
}
