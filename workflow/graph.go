package workflow

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const stepsHint = "the smallest workflow is `steps: [{id: work, do: Complete the task}]`"

// Marks are included because many scripts cannot spell a word without them.
var stepID = regexp.MustCompile(`^[\pL\pM\p{Nd}_-]+$`)

// stepIDs is what the references in a workflow can name.
type stepIDs struct {
	// inOrder leaves out ids that are missing or repeated.
	inOrder []string
	lines   map[string]int
}

// readSteps reads the steps, then joins them once every id is known.
func readSteps(list yamlfile.Value) ([]Step, *stepIDs, []call) {
	ids := &stepIDs{lines: map[string]int{}}
	if !list.Absent() && !list.IsList() {
		list.Mismatch("a list", "start each step with `- `, as in `- id: work`")
		return nil, ids, nil
	}
	items := list.Items()
	if len(items) == 0 {
		list.Fail("the workflow has no steps", stepsHint)
	}

	var steps []Step
	var calls []call
	var written []yamlfile.Object
	for _, item := range items {
		if !item.IsMap() {
			item.Mismatch("a map", "give each step an id, and do, run or workflow")
			continue
		}
		o := item.Object(stepSchema)
		step := readStep(ids.declare(o), o)
		steps, written = append(steps, step), append(written, o)
		if step.Workflow != "" {
			calls = append(calls, call{name: step.Workflow, at: o.Get("workflow")})
		}
	}

	passTargets := append(slices.Clone(ids.inOrder), Done)
	for i, o := range written {
		step := &steps[i]
		step.OnPass, step.OnFail = Done, step.ID
		if i+1 < len(steps) {
			step.OnPass = steps[i+1].ID
		}
		if target := o.Get("on_pass").Word(); target != "" {
			step.OnPass = target
			if target != Done {
				ids.check(o.Get("on_pass"), target, passTargets)
			}
		}
		if target := o.Get("on_fail").Word(); target == Done {
			o.Get("on_fail").Fail("on_fail cannot be done: a failure never completes a run",
				"name the step to go back to, or leave on_fail out to try this one again")
		} else if target != "" {
			step.OnFail = target
			ids.checkStep(o.Get("on_fail"), target)
		}
	}
	return steps, ids, calls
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
		if !stepID.MatchString(id) {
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
