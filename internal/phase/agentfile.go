package phase

import (
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/workflow"
)

// agentFile returns the agent that the task's step or voter names, as the run froze it, if any.
func (j *job) agentFile() workflow.Agent {
	if j.ID.Kind == engine.Vote {
		return j.state.Start.Definition.Agents[j.Voter.Agent]
	}
	return j.state.Start.Definition.Agents[j.Step.Agent]
}

// instruct puts the agent's instructions between a role and the protocol, which has the last word.
func (j *job) instruct(role, protocol string) string {
	file := j.agentFile()
	parts := []string{role, file.Instructions, j.toolRequest(), protocol}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// toolRequest asks for what cannot be enforced.
func (j *job) toolRequest() string {
	task := runner.Task{Tools: j.agentFile().Tools, ReadOnly: j.ID.Kind == engine.Vote}
	if len(task.Tools) == 0 || runner.RestrictsTools(j.Runner) {
		return ""
	}
	return "Whatever tools you have, use them only for what these would do: [" + strings.Join(task.Offered(), ", ") + "]."
}

// noteUnrestricted says so when a conversation begins with a runner that cannot be held to the agent's tools.
func (j *job) noteUnrestricted(transcript string) error {
	if j.toolRequest() == "" || exists(j.transcriptOf(transcript)) {
		return nil
	}
	return j.notice("Runner %s is asked to keep to the agent's tools, but cannot be held to them.", j.Runner)
}
