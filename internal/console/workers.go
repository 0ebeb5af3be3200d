package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

// workers says who works and who verifies, with which model, and on whose account.
func (s *Story) workers(state engine.State) {
	settings, definition := state.Settings, state.Start.Definition
	label, describe := "Models", func(w engine.Worker, settings engine.Settings) string {
		return settings.Routes[w.Model].Provider + "/" + settings.Routes[w.Model].Model
	}
	if slices.ContainsFunc(engine.Workers(definition, settings), func(w engine.Worker) bool { return w.Runner != workflow.BuiltinRunner }) {
		label, describe = "Agents", describeWorker
	}
	without := func(remove func(*workflow.Step)) string {
		var names []string
		for _, worker := range engine.Workers(changed(definition, remove), settings) {
			names = append(names, describe(worker, settings))
		}
		return strings.Join(names, ", ")
	}
	doers := without(func(step *workflow.Step) { step.Check, step.Voters = "", nil })
	switch verifiers := without(func(step *workflow.Step) { step.Do = "" }); {
	case doers == "" && verifiers == "":
	case verifiers == "" || verifiers == doers:
		s.Line(Dim, "%s: %s", label, doers)
	case doers == "":
		s.Line(Dim, "%s: %s to verify", label, verifiers)
	default:
		s.Line(Dim, "%s: %s to work; %s to verify", label, doers, verifiers)
	}
	if settings.DefaultRunner != "" {
		s.Line(Plain, "No provider is set up, so %s, found on PATH, is the runner. --runner or --model chooses otherwise.", settings.DefaultRunner)
	}
}

// changed returns a copy of a workflow and its children with a change made to every step.
func changed(w *workflow.Workflow, change func(*workflow.Step)) *workflow.Workflow {
	var steps func([]workflow.Step) []workflow.Step
	steps = func(list []workflow.Step) []workflow.Step {
		list = slices.Clone(list)
		for i := range list {
			change(&list[i])
			list[i].Parallel = steps(list[i].Parallel)
		}
		return list
	}
	copied := *w
	copied.Steps, copied.Children = steps(w.Steps), map[string]*workflow.Workflow{}
	for name, child := range w.Children {
		copied.Children[name] = changed(child, change)
	}
	return &copied
}

// describeWorker names a runner and where its calls go.
func describeWorker(w engine.Worker, settings engine.Settings) string {
	route := settings.Routes[w.Model]
	switch {
	case w.Runner == workflow.HostRunner:
		return fmt.Sprintf("host (your %s conversation)", settings.Host)
	case settings.Routed(w):
		return fmt.Sprintf("%s (%s/%s)", w.Runner, route.Provider, route.Model)
	case w.Model != "" && w.Model != "default":
		return fmt.Sprintf("%s (%s, on its own login)", w.Runner, w.Model)
	case settings.Runners[w.Runner] != nil:
		return w.Runner
	}
	return w.Runner + " (its own model and login)"
}
