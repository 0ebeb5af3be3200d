package workflow

import (
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const (
	defaultAttempts        = 200
	defaultAttemptsPerItem = 10
	defaultStallAfter      = 3
)

// Parse checks src and fills in its defaults. The error is Diagnostics, which
// name the source as file. It does not look for the workflows and agents that src names.
func Parse(file string, src []byte) (*Workflow, error) {
	f, err := yamlfile.Parse(file, src)
	if err != nil {
		return nil, diagnosticsOf(err)
	}
	w, _ := readWorkflow(f.Root())
	if err := f.Err(); err != nil {
		return nil, diagnosticsOf(err)
	}
	return w, nil
}

func readWorkflow(root yamlfile.Value) (*Workflow, references) {
	if root.Absent() {
		root.Fail("the file is empty", stepsHint)
		return nil, references{}
	}
	if !root.IsMap() {
		root.Mismatch("a map that has steps", stepsHint)
		return nil, references{}
	}
	top := root.Object(topSchema)
	ids := &stepIDs{lines: map[string]int{}}
	g := graph{ids: ids}
	steps := g.readSteps(top.Get("steps"), "the workflow has no steps", stepsHint)
	verifier := top.Get("adversarial_check").Object(verifierSchema)
	g.agents = append(g.agents, agentUse{at: verifier.Get("agent"), optional: true})
	w := &Workflow{
		Description: prose(top.Get("description")),
		NeedsTask:   top.Get("needs_task").Bool(),
		Vars:        readVars(top.Get("vars")),
		ManualPhase: readGates(top.Get("manual_phase"), ids.checkPhase),
		ManualStep:  readGates(top.Get("manual_step"), ids.checkStep),
		Budget:      readBudget(top.Get("budget"), steps),
		StallAfter:  readStallAfter(top.Get("stall_after")),
		Verifier:    readVerifier(verifier),
		Steps:       steps,
	}
	if w.Description == "" && len(steps) > 0 {
		w.Description = steps[0].Desc
	}
	if top.Get("auto_reset").Bool() {
		for _, step := range w.Paths() {
			step.Reset = true
		}
	}
	g.join(w)
	return w, g.references
}

// prose reads text as written, except that blank text counts as none.
func prose(v yamlfile.Value) string {
	if v.Blank() {
		return ""
	}
	return v.Text()
}

func readBudget(v yamlfile.Value, steps []Step) Budget {
	const noLimitHint = "leave it out for no limit"
	o := v.Object(budgetSchema)
	cost, hasCost := o.Get("cost").Dollars()
	if hasCost && cost == 0 {
		o.Get("cost").Fail("cost must be more than zero", noLimitHint)
	}
	const unset = -1
	limit := o.Get("time").Duration(unset)
	if limit == 0 {
		o.Get("time").Fail("time must be longer than zero", noLimitHint)
	}
	// Whoever sets a number of attempts means all of them.
	perItem := 0
	for _, step := range (&Workflow{Steps: steps}).Paths() {
		if o.Get("attempts").Absent() && (step.ForEach != nil || step.Workflow != "") {
			perItem = defaultAttemptsPerItem
		}
	}
	return Budget{
		AttemptsPerItem: o.Get("attempts_per_item").Int(perItem, 0, MaxItems),
		Attempts:        o.Get("attempts").Int(defaultAttempts, 1, yamlfile.Unbounded),
		Time:            Duration(max(limit, 0)),
		Tokens:          o.Get("tokens").Int(0, 1, yamlfile.Unbounded),
		Cost:            cost,
	}
}

func readStallAfter(v yamlfile.Value) int {
	if v.IsScalar() && !strings.ContainsAny(v.Text(), "0123456789") {
		v.Mismatch("a number of failures", "0 turns it off")
		return defaultStallAfter
	}
	return v.Int(defaultStallAfter, 0, yamlfile.Unbounded)
}

var varName = lazy.Regexp(`^\w{1,128}$`)

func readVars(v yamlfile.Value) map[string]string {
	entries := v.Entries()
	if len(entries) == 0 {
		return nil
	}
	vars, owners := map[string]string{}, map[string]string{}
	for _, e := range entries {
		variable := "RALPHFLOW_VAR_" + strings.ToUpper(e.Name)
		switch owner, taken := owners[variable]; {
		case !varName().MatchString(e.Name):
			e.Key.Fail(yamlfile.Quote(e.Name)+" cannot name a var",
				"commands read a var as RALPHFLOW_VAR_NAME, so use up to 128 ASCII letters, digits and _")
		case taken:
			e.Key.Fail(fmt.Sprintf("vars %q and %q would both be %s", owner, e.Name, variable), "rename one of them")
		default:
			owners[variable] = e.Name
		}
		vars[e.Name] = e.Value.Text()
	}
	return vars
}
