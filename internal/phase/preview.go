package phase

import (
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/workflow"
)

// PreviewItems returns the result of a List task, and takes no checkpoint.
// Only a list that is in a file needs anything of p: its Repo and Redact.
func (p *Performer) PreviewItems(state engine.State, task engine.Task) engine.Event {
	return (&job{Performer: p, Task: task, state: state}).listItems()
}

// PreviewDo returns what a Do task that is the run's first work would send, before any notes from memory.
func (p *Performer) PreviewDo(state engine.State, task engine.Task) (instructions, prompt string) {
	j := &job{Performer: p, Task: task, state: state}
	instructions = j.instruct(doInstructions, doProtocol)
	if task.Runner == workflow.BuiltinRunner {
		instructions = runner.Task{Instructions: instructions, Guidance: state.Start.Guidance}.GuidedInstructions()
	}
	return instructions, j.doPrompt(true, "")
}
