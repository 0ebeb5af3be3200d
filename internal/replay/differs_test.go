package replay

import (
	"testing"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

func TestAnAgentChosenAtTheStartIsNoEdit(t *testing.T) {
	calling := func(agent, prompt string) *workflow.Workflow {
		child := &workflow.Workflow{Steps: []workflow.Step{{ID: "b", Do: prompt, Agent: agent}}}
		return &workflow.Workflow{Steps: []workflow.Step{{ID: "a", Workflow: "child"}}, Children: map[string]*workflow.Workflow{"child": child}}
	}
	start := engine.Start{Workflow: "top", Definition: calling("coder", "Work."), Routing: []engine.AgentChoice{{Workflow: "child", Step: "b", Agent: "coder"}}}
	start.Definition.Agents = map[string]workflow.Agent{"coder": {Instructions: "Code."}}
	if Differs(start, calling(workflow.AutoAgent, "Work.")) {
		t.Error("the same workflow differs")
	}
	if !Differs(start, calling(workflow.AutoAgent, "Work harder.")) {
		t.Error("an edit to a child was missed")
	}
}
