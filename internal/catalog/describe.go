package catalog

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ralphflow/ralphflow/workflow"
)

// summary has an entry for each thing that a file would run.
type summary []entry

type entry struct{ label, text string }

func (s *summary) add(label, text string) {
	if strings.Trim(text, " \t\n") != "" {
		*s = append(*s, entry{label, text})
	}
}

// lines shows all of the text. What a terminal would hide or obey is spelt out, and not
// removed, since a shell still reads it. No line can pass for another label's.
func (e entry) lines() (lines []string) {
	label := e.label
	for line := range strings.Lines(e.text) {
		if strings.Trim(line, " \t\n") == "" {
			continue
		}
		var shown strings.Builder
		for _, r := range label + " " + strings.TrimSuffix(line, "\n") {
			if strconv.IsPrint(r) {
				shown.WriteRune(r)
			} else {
				shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
			}
		}
		lines, label = append(lines, shown.String()), "    |"
	}
	return lines
}

func (s *summary) commands(label string, commands []workflow.Command) {
	for _, command := range commands {
		s.add(label+" $", command.Run)
		s.add(label+" the project's command", command.Use)
	}
}

// describeWorkflow has the commands, and the values that they can read.
func describeWorkflow(w *workflow.Workflow) summary {
	var s summary
	for _, name := range slices.Sorted(maps.Keys(w.Vars)) {
		s.add("var "+name+" =", w.Vars[name])
	}
	// The workflows that it calls inherit these, and cannot show them.
	s.add("verifiers default to", describeVerifier(w.Verifier))
	for id, step := range w.Paths() {
		s.add(id+": in the folder", step.Dir)
		if step.ForEach != nil {
			s.add(id+": for each of", strings.Join(step.ForEach.Items, "\n"))
		}
		s.commands(id+": require", step.Require)
		if step.Do != "" {
			s.add(id+": prompts", strings.TrimSpace("an agent "+step.Agent))
		}
		s.add(id+": on the runner", step.Runner)
		s.add(id+": with the model", strings.Join(step.Models, ", "))
		s.add(id+": run $", step.Run)
		s.add(id+": calls the workflow", step.Workflow)
		for _, name := range slices.Sorted(maps.Keys(step.Inputs)) {
			s.add(id+": with the input", name+": "+step.Inputs[name])
		}
		s.commands(id+": verify", step.Verify)
		for _, voter := range step.Jury(w.Verifier) {
			s.add(id+": prompts", strings.TrimSpace("a verifier "+describeVerifier(voter.Verifier)))
		}
	}
	return s
}

func describeVerifier(v workflow.Verifier) string {
	return strings.Join(strings.Fields(v.Agent+" "+v.Runner+" "+v.Model), " ")
}

func describeAgent(agent workflow.Agent) summary {
	var s summary
	s.add("description:", agent.Description)
	s.add("runner:", agent.Runner)
	s.add("model:", agent.Model)
	return s
}
