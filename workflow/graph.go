package workflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const stepsHint = "the smallest workflow is `steps: [{id: work, do: Complete the task}]`"

// Marks are included because many scripts cannot spell a word without them.
var stepID = lazy.Regexp(`^[\pL\pM\p{Nd}_-]+$`)

// stepIDs is what the references in a workflow can name.
type stepIDs struct {
	// inOrder leaves out ids that are missing or repeated.
	inOrder []string
	lines   map[string]int
}

// references are the other files that a workflow names.
type references struct {
	calls  []call
	agents []agentUse
}

// graph is a workflow's steps while they are being read.
type graph struct {
	ids *stepIDs
	references
	// written has each step as the file has it, in the order of Workflow.Paths.
	written []yamlfile.Object
}

// readSteps reads the top list of steps, or one step's parallel branches.
func (g *graph) readSteps(list yamlfile.Value, ifEmpty, hint string) (steps []Step) {
	if !list.Absent() && !list.IsList() {
		list.Mismatch("a list", "start each step with `- `, as in `- id: work`")
		return nil
	}
	if len(list.Items()) == 0 {
		list.Fail(ifEmpty, hint)
	}
	for _, item := range list.Items() {
		if !item.IsMap() {
			item.Mismatch("a map", "give each step an id, and do, run or workflow")
			continue
		}
		o := item.Object(stepSchema)
		step := readStep(g.ids.declare(o), o)
		g.agents = append(g.agents, agentUses(o)...)
		if g.written = append(g.written, o); step.Workflow != "" {
			g.calls = append(g.calls, call{name: step.Workflow, at: o.Get("workflow")})
		}
		if branches := o.Get("parallel"); !branches.Absent() {
			step.Parallel = g.readSteps(branches, "parallel has no branches", "list steps, as in `parallel: [{id: api, do: …}, {id: docs, do: …}]`")
		}
		steps = append(steps, step)
	}
	return steps
}

// join reads and checks what steps say of each other, once all are known.
func (g *graph) join(w *Workflow) {
	scope, top := newScope(w), 0
	var targets []string
	for _, step := range w.Steps {
		if step.ID != Done && step.ID != "" {
			targets = append(targets, step.ID)
		}
	}
	passTargets := append(slices.Clip(targets), Done)
	checkTarget := func(at yamlfile.Value, target string, valid []string) {
		if g.ids.check(at, target, valid); g.ids.lines[target] != 0 && w.Step(target) == nil {
			at.Fail("a route cannot lead into the parallel branch "+yamlfile.Quote(target), "name the step that has the branch")
		}
	}
	written := g.written
	for _, step := range w.Paths() {
		o := written[0]
		written = written[1:]
		scope.checkReferences(step, o)
		if top == len(w.Steps) || step != &w.Steps[top] {
			refuseKeys(o, "a parallel branch has no %s", "a branch is tried until it passes; put %s on the step that has the branches", "on_pass", "on_fail")
			continue
		}
		next := Done
		if top++; top < len(w.Steps) {
			next = w.Steps[top].ID
		}
		step.OnPass = readRoutes(o.Get("on_pass"), next, scope, func(at yamlfile.Value, target string) {
			if target != Done {
				checkTarget(at, target, passTargets)
			}
		})
		step.OnFail = readRoutes(o.Get("on_fail"), step.ID, scope, func(at yamlfile.Value, target string) {
			if target != Done {
				checkTarget(at, target, targets)
				return
			}
			at.Fail("on_fail cannot be done: a failure never completes a run", "name the step to go back to, or leave on_fail out to try this one again")
		})
	}
}

// checkReferences looks at the outputs that a step's texts name.
func (s *scope) checkReferences(step *Step, o yamlfile.Object) {
	s.checkList(o.Get("for_each"), step.ForEach)
	for key, prompt := range map[string]string{"do": step.Do, "input": step.Input, "output": step.Output, "check": step.Check} {
		s.checkText(o.Get(key), prompt)
	}
	for _, name := range slices.Sorted(maps.Keys(step.Inputs)) {
		s.checkText(o.Key("inputs"), step.Inputs[name])
	}
	for _, voter := range step.Voters {
		s.checkText(o.Key("check_voting"), voter.Check)
	}
}

// declare reads a step's id. A malformed one is still declared, so that its
// uses are not reported as well.
func (ids *stepIDs) declare(step yamlfile.Object) string {
	v := step.Get("id")
	id := v.Text()
	line, taken := ids.lines[id]
	switch {
	case v.Blank():
		step.Fail("the step has no id", "add one, such as `id: build`")
	case !v.IsScalar():
	case id == Done:
		v.Fail(`a step cannot be called "done"`, "`on_pass: done` ends the workflow; choose another id, such as finish")
	case taken:
		// An id that comes from an anchor further up is this step's mistake.
		if v.Line() < step.Line() {
			v = step.Value
		}
		v.Fail(fmt.Sprintf("duplicate step id %s, already used on line %d", yamlfile.Quote(id), line), "give each step an id of its own")
	default:
		if !stepID().MatchString(id) {
			v.Fail(yamlfile.Quote(id)+" cannot be a step id", "use letters, digits, _ and -")
		}
		ids.inOrder, ids.lines[id] = append(ids.inOrder, id), v.Line()
	}
	return id
}

func (ids *stepIDs) check(at yamlfile.Value, id string, valid []string) {
	if _, known := ids.lines[id]; !known && len(ids.inOrder) > 0 {
		at.FailUnknown("there is no step "+yamlfile.Quote(id), id, "valid ids", valid)
	}
}

func (ids *stepIDs) checkStep(at yamlfile.Value, id string) { ids.check(at, id, ids.inOrder) }

func (ids *stepIDs) checkPhase(at yamlfile.Value, gate string) {
	id, phase, _ := strings.Cut(gate, ".")
	ids.checkStep(at, id)
	if phase != "do" && phase != "check" {
		at.Fail(yamlfile.Quote(gate)+" does not name a phase", "write ID.do or ID.check; manual_step waits after a whole step")
	}
}

// readGates reads a list of names, or one string with commas between them.
func readGates(v yamlfile.Value, check func(at yamlfile.Value, gate string)) []string {
	var gates []string
	seen := map[string]bool{}
	for _, item := range v.Items() {
		for gate := range strings.SplitSeq(item.Text(), ",") {
			if gate = strings.TrimSpace(gate); gate != "" && !seen[gate] {
				check(item, gate)
				gates, seen[gate] = append(gates, gate), true
			}
		}
	}
	return gates
}
