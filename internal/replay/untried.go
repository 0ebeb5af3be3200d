package replay

import (
	"maps"
	"slices"

	"github.com/ralphflow/ralphflow/workflow"
)

// untried names the edits that only a model could answer, and the vars that keep their recorded values.
func untried(recorded, edited *workflow.Workflow) (edits []string) {
	for _, name := range slices.Sorted(maps.Keys(edited.Vars)) {
		if was, kept := recorded.Vars[name]; kept && was != edited.Vars[name] {
			edits = append(edits, "the value of vars."+name)
		}
	}
	edits = append(edits, editedPrompts(recorded, edited, "")...)
	for _, name := range slices.Sorted(maps.Keys(edited.Children)) {
		if was := recorded.Children[name]; was != nil {
			edits = append(edits, editedPrompts(was, edited.Children[name], " in "+name)...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(edited.Agents)) {
		if was, used := recorded.Agents[name]; used && was.Instructions != edited.Agents[name].Instructions {
			edits = append(edits, "the instructions of agent "+name)
		}
	}
	return edits
}

func editedPrompts(recorded, edited *workflow.Workflow, where string) (edits []string) {
	before := maps.Collect(recorded.Paths())
	for path, is := range edited.Paths() {
		was := before[path]
		if was == nil {
			continue
		}
		samePrompt := was.Do == is.Do && was.Desc == is.Desc && was.Input == is.Input && was.Output == is.Output
		// A recording has the agent that `auto` chose.
		sameWorker := slices.Equal(was.Models, is.Models) && was.Runner == is.Runner && (was.Agent == is.Agent || is.Agent == workflow.AutoAgent)
		if is.Do != "" && (!samePrompt || !sameWorker) {
			edits = append(edits, "the prompt or model of step "+path+where)
		}
		if jury := is.Jury(edited.Verifier); len(jury) > 0 && !slices.Equal(was.Jury(recorded.Verifier), jury) {
			edits = append(edits, "the check of step "+path+where)
		}
	}
	return edits
}
