package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/graph"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/workflow"
)

func (a *app) dryRun(ctx context.Context, project *driver.Project, order driver.Order, asJSON bool) error {
	plan, err := project.Plan(ctx, order, a.Cluster != nil)
	if err != nil {
		return err
	}
	if asJSON {
		return a.printJSON(plan)
	}
	a.out.Line(console.Bold, "Plan of %s", plan.Workflow)
	a.out.Graph(graph.Of(plan.Start.Definition))
	for _, name := range slices.Sorted(maps.Keys(plan.Vars)) {
		a.out.Line(console.Plain, "vars.%s: %s", name, clip.Line(plan.Vars[name], 200))
	}
	a.out.Line(console.Bold, "\nWho works and verifies")
	for _, step := range plan.Steps {
		a.showPlannedStep(step)
	}
	for _, choice := range plan.Start.Routing {
		a.out.Line(console.Plain, "%s", words.AgentChoice(choice))
	}
	a.out.Line(console.Bold, "\nLimits")
	a.out.Line(console.Plain, "%s", limits(plan.Settings.Budget))
	if prompt := plan.FirstPrompt; prompt != nil {
		a.out.Line(console.Bold, "\nInstructions for step %s", prompt.Step)
		a.out.Line(console.Plain, "%s", prompt.Instructions)
		a.out.Line(console.Bold, "\nFirst prompt")
		a.out.Line(console.Plain, "%s", prompt.Text)
	}
	a.out.Line(console.Plain, "")
	for _, note := range plan.Notes {
		a.out.Line(console.Yellow, "%s", strings.TrimSpace(note))
	}
	a.out.Line(console.Green, "Nothing was run or recorded. Leave out --dry-run to start.")
	return nil
}

func (a *app) showPlannedStep(step driver.PlannedStep) {
	row := func(label, text string) {
		for line := range strings.Lines(strings.TrimSpace(text)) {
			a.out.Line(console.Plain, "  %-9s %s", label, strings.TrimRight(line, "\r\n"))
			label = ""
		}
	}
	commands := func(label string, all []workflow.Command) {
		for _, c := range all {
			row(label, strings.TrimSpace(cmp.Or(c.Run, c.Use))+map[workflow.Expect]string{workflow.ExpectFail: " (must fail)"}[c.Expect])
		}
	}
	workers := func(label string, all []driver.PlannedWorker) {
		for _, w := range all {
			text := w.Runner + ", " + cmp.Or(w.Model, "its own model")
			if w.Agent != "" {
				text += ", as " + w.Agent
			}
			row(label, text)
		}
	}
	a.out.Line(console.Cyan, "%s, up to %s", step.Step, words.Count(step.MaxFailCount, "failure"))
	commands("require", step.Require)
	if step.Run != "" {
		row("run", step.Run)
	}
	first := min(len(step.Doers), 1)
	workers("worker", step.Doers[:first])
	workers("then", step.Doers[first:])
	commands("verify", step.Verify)
	workers("verifier", step.Verifiers)
}

func limits(b workflow.Budget) string {
	set, unset := []string{words.Count(b.Attempts, "attempt")}, []string{}
	if b.AttemptsPerItem > 0 {
		set[0] += fmt.Sprintf(" and %d more for each item", b.AttemptsPerItem)
	}
	add := func(isSet bool, name, limit string) {
		if isSet {
			set = append(set, limit)
		} else {
			unset = append(unset, name)
		}
	}
	add(b.Time > 0, "time", b.Time.String())
	add(b.Tokens > 0, "tokens", words.Count(b.Tokens, "token"))
	add(b.Cost > 0, "cost", fmt.Sprintf("$%g", b.Cost))
	if len(unset) > 0 {
		set = append(set, "no limit on "+strings.Join(unset, ", "))
	}
	return strings.Join(set, "; ")
}
