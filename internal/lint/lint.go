// Package lint finds what is allowed in a workflow but is unlikely to be meant.
package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
	"github.com/ralphflow/ralphflow/workflow"
)

// Warning is one such thing. Scripts depend on its Code.
type Warning struct {
	Code     string `json:"code,omitempty"`
	Workflow string `json:"workflow,omitempty"`
	Step     string `json:"step,omitempty"`
	text     string
}

func (w Warning) Error() string {
	return fmt.Sprintf("workflow %s, step %s: %s", w.Workflow, w.Step, w.text)
}

// MissingCommand is the warning for a `use` that only the project's configuration shows to be wrong.
func MissingCommand(workflow, step, name string) Warning {
	return Warning{"missing_command", workflow, step,
		fmt.Sprintf("the project has no %q command. Correct the name, or add commands.%[1]s to .ralph-flow/config.yaml", name)}
}

// Check looks at loaded workflows, by name, and at their children. A child may use
// the vars and the item of any of them that calls it.
func Check(tops map[string]*workflow.Workflow) (warnings []Warning) {
	all, inherited := map[string]*workflow.Workflow{}, map[string][]string{}
	for _, top := range tops {
		offered := namesForChildren(top)
		for name, child := range top.Children {
			all[name], inherited[name] = child, append(inherited[name], offered...)
		}
	}
	maps.Copy(all, tops)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		l := linter{name: name, known: map[string]bool{}}
		for _, known := range slices.Concat([]string{"task", "artifacts_dir"}, varsOf(all[name]), inherited[name]) {
			l.known[known] = true
		}
		l.routes(all[name])
		l.steps(all[name].Steps, false, l.known["item"])
		warnings = append(warnings, l.warnings...)
	}
	return warnings
}

func varsOf(w *workflow.Workflow) (names []string) {
	for name := range w.Vars {
		names = append(names, "vars."+name)
	}
	return names
}

func namesForChildren(top *workflow.Workflow) []string {
	names := varsOf(top)
	for _, child := range top.Children {
		names = append(names, varsOf(child)...)
	}
	for step := range top.AllSteps() {
		if step.ForEach != nil && step.Workflow != "" {
			return append(names, "item")
		}
	}
	return names
}

type linter struct {
	name     string
	known    map[string]bool
	warnings []Warning
}

func (l *linter) warn(code, step, format string, args ...any) {
	l.warnings = append(l.warnings, Warning{code, l.name, step, fmt.Sprintf(format, args...)})
}

func (l *linter) routes(w *workflow.Workflow) {
	forward, backward := map[string][]string{}, map[string][]string{}
	for _, step := range w.Steps {
		for _, route := range slices.Concat(step.OnPass, step.OnFail) {
			forward[step.ID] = append(forward[step.ID], route.To)
			backward[route.To] = append(backward[route.To], step.ID)
		}
	}
	reached, finishes := reach(forward, w.Steps[0].ID), reach(backward, workflow.Done)
	trapped := false
	for _, step := range w.Steps {
		switch {
		case !reached[step.ID]:
			l.warn("unreachable", step.ID, "it is unreachable. Name it in an on_pass or on_fail, or remove it")
		case !finishes[step.ID] && !trapped: // The steps after it share its cause.
			trapped = true
			l.warn("no_path_to_done", step.ID, "there is no path to done, so a run that gets here never completes. Give it or a later step `on_pass: done`")
		}
	}
}

func reach(edges map[string][]string, from string) map[string]bool {
	seen := map[string]bool{from: true}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range edges[queue[0]] {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return seen
}

// steps takes the top steps, or the branches of one that may judge them merged.
func (l *linter) steps(steps []workflow.Step, judgedAbove, hasItem bool) {
	for _, step := range steps {
		jury := step.Jury(workflow.Verifier{})
		judged := judgedAbove || len(step.Verify) > 0 || len(jury) > 0
		// A command has its exit code, and a child or a branch is looked at by itself.
		if step.Do != "" && !judged {
			l.warn("unverified", step.ID, "it passes unverified, on the agent's word. Add verify or check")
		}
		prompts := slices.AppendSeq([]string{step.Do, step.Input, step.Output}, maps.Values(step.Inputs))
		for _, voter := range jury {
			prompts = append(prompts, voter.Check)
		}
		for _, name := range placeholders(prompts...) {
			l.checkName(step.ID, name, hasItem || step.ForEach != nil)
		}
		l.commands(step)
		l.steps(step.Parallel, judged, hasItem)
	}
}

func (l *linter) checkName(step, name string, hasItem bool) {
	switch {
	case name == "item" && !hasItem:
		l.warn("unknown_name", step, "{{item}} stays as written, since the step has no for_each")
	case name == "item" || l.known[name] || isOutput(name):
	default:
		l.warn("unknown_name", step, "{{%s}} is unknown and stays as written; %s", name,
			yamlfile.Suggest(name, "known", slices.Sorted(maps.Keys(l.known))))
	}
}

func (l *linter) commands(step workflow.Step) {
	texts := []string{step.Run}
	for _, command := range slices.Concat(step.Require, step.Verify) {
		texts = append(texts, command.Run)
	}
	for _, name := range placeholders(texts...) {
		if l.known[name] || name == "item" || isOutput(name) {
			l.warn("name_in_command", step.ID, "{{%s}} is not expanded in a command. Read a variable, such as $RALPHFLOW_TASK, $RALPHFLOW_ARTIFACTS, $RALPHFLOW_ITEM or $RALPHFLOW_VAR_NAME", name)
		}
	}
}

// isOutput needs only the form: a workflow that names an unknown output does not load.
func isOutput(name string) bool {
	return strings.HasPrefix(name, "steps.") && strings.Count(name, ".") == 2
}

// placeholder leaves out other tools' templates, such as ${{ github.sha }} and {{.Name}}.
var placeholder = lazy.Regexp(`(\$?)\{\{\s*([\pL_][\pL\pM\p{Nd}_.-]{0,200})\s*\}\}`)

func placeholders(texts ...string) (names []string) {
	for _, text := range texts {
		for _, match := range placeholder().FindAllStringSubmatch(text, -1) {
			if match[1] == "" {
				names = append(names, match[2])
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
