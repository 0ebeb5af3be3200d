package yamledit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
	"github.com/ralphflow/ralphflow/workflow"
)

const (
	onPass = "on_pass"
	onFail = "on_fail"
)

// mostSharing bounds the steps that are given an on_fail one by one, each for a reading of the file.
const mostSharing = 100

var stepID = lazy.Regexp(`^[\pL\pM\p{Nd}_-]+$`)

func (d *document) checkNewID(id string) error {
	switch {
	case !stepID().MatchString(id):
		return fmt.Errorf("%s cannot be a step id; use letters, digits, _ and -", yamlfile.Quote(id))
	case id == workflow.Done:
		return errors.New(`a step cannot be called "done", which ends the workflow; choose another id, such as finish`)
	case slices.ContainsFunc(d.steps(), func(step *node) bool { return step.id() == id }):
		return fmt.Errorf("there is a step %s already; choose another id", yamlfile.Quote(id))
	}
	return nil
}

// targets returns the scalars that name where an edge of a step leads. The last is the default.
func targets(step *node, edge string) (found []*node) {
	for _, route := range step.get(edge).items() {
		if route.isMap() {
			route = route.get("to")
		}
		if route.isScalar() && route.word() != "" {
			found = append(found, route)
		}
	}
	return found
}

// following is the id after the one at index i of a list.
func following(list *node, i int) string {
	if i+1 < len(list.kids) {
		return list.kids[i+1].id()
	}
	return workflow.Done
}

func (n *node) index() int { return slices.Index(n.parent.kids, n) }

// passesTo is where a step leads when no condition holds.
func passesTo(step *node) string {
	if found := targets(step, onPass); len(found) > 0 {
		return found[len(found)-1].word()
	}
	return following(step.parent, step.index())
}

func (d *document) addStep(after, step *node) error {
	for _, added := range append(stepsIn(step.get("parallel")), step) {
		if err := d.checkNewID(added.id()); err != nil {
			return err
		}
		added.style = 0
	}
	if after == d.root {
		steps := d.root.get("steps")
		if len(steps.items()) == 0 {
			return d.set(path{"steps"}, &node{kind: yaml.SequenceNode, kids: []*node{step}})
		}
		if !steps.isList() {
			return errors.New("steps is not a list; put that right in the YAML")
		}
		step.style = steps.kids[0].style & yaml.FlowStyle
		return d.insert(steps, 0, step)
	}
	step.style = after.style & yaml.FlowStyle
	list, i, id := after.parent, after.index(), step.id()
	found := targets(after, onPass)
	if len(found) == 0 {
		return d.insert(list, i+1, step)
	}
	edge := found[len(found)-1]
	edgePath, onward := edge.path(), list.path().to(i+1).to(onPass)
	if err := d.insert(list, i+1, step); err != nil {
		return err
	}
	if err := d.set(onward, str(edge.word())); err != nil {
		return err
	}
	return d.set(edgePath, str(id))
}

func (d *document) removeStep(step *node) error {
	list, i, id := step.parent, step.index(), step.id()
	if len(list.kids) == 1 && step.isBranch() {
		return fmt.Errorf("%s is the only branch; add another first, or remove the step that has it", yamlfile.Quote(id))
	}
	next, onward := following(list, i), passesTo(step)
	if onward == id {
		onward = next
	}
	before := ""
	if i > 0 && !step.isBranch() && list.kids[i-1].isMap() && len(targets(list.kids[i-1], onPass)) == 0 && onward != next {
		before = list.kids[i-1].id()
	}
	gone := append(stepsIn(step.get("parallel")), step)
	if err := d.remove(step); err != nil {
		return err
	}

	var changes []change
	var retried []path
	for _, other := range d.steps() {
		for _, target := range targets(other, onPass) {
			if target.word() == id {
				changes = append(changes, change{target, str(onward)})
			}
		}
		for _, target := range targets(other, onFail) {
			if target.word() == id && target.origin != nil {
				retried = append(retried, target.path())
			} else if target.word() == id {
				changes = append(changes, change{target, str(other.id())})
			}
		}
	}
	if len(retried) > mostSharing {
		return d.own(d.root.at(retried[0]))
	}
	if err := d.follow(changes); err != nil {
		return err
	}
	// Steps that share an on_fail through an alias each need their own now.
	for _, p := range retried {
		if err := d.set(p, str(d.root.at(p[:2]).id())); err != nil {
			return err
		}
	}
	if before != "" {
		if err := d.set(path{"steps", i - 1, onPass}, str(onward)); err != nil {
			return err
		}
	}
	return d.dropGates(func(gate string) bool {
		return slices.ContainsFunc(gone, func(step *node) bool { return step.id() == gatedStep(gate) })
	}, manualStep, manualPhase)
}

func (d *document) moveStep(step *node, to int) error {
	list := step.parent
	if to < 0 || to >= len(list.kids) {
		return fmt.Errorf("a step cannot move to place %d of %d", to+1, len(list.kids))
	}
	inOrder := map[string]bool{}
	for i, other := range list.kids {
		inOrder[other.id()] = other.get(onPass).word() == following(list, i)
	}
	listPath := list.path()
	if err := d.move(list, step.index(), to); err != nil {
		return err
	}
	list = d.root.at(listPath)
	var changes []change
	for i, other := range list.kids {
		if next, edge := following(list, i), other.get(onPass); inOrder[other.id()] && edge != nil && edge.word() != next {
			changes = append(changes, change{edge, str(next)})
		}
	}
	return d.follow(changes)
}

func (d *document) setEdge(step *node, edge string, route int, to string) error {
	found := targets(step, edge)
	implied := map[string]string{onPass: following(step.parent, step.index()), onFail: step.id()}[edge]
	switch {
	case edge != onPass && edge != onFail:
		return errors.New("an edge is on_pass or on_fail")
	case step.isBranch():
		return errors.New("a parallel branch has no edges; start from the step that has the branches")
	case to == workflow.Done && edge == onFail:
		return errors.New("a failure never completes a run; lead it to the step to go back to")
	case route < 0 || route >= cmp.Or(len(found), 1):
		return fmt.Errorf("%s has no route %d", edge, route+1)
	case to != workflow.Done:
		target, err := d.step(to)
		if err != nil {
			return err
		}
		if target.isBranch() {
			return errors.New("an edge cannot lead into a parallel branch; lead it to the step that has the branches")
		}
	}
	if len(found) > 0 {
		return d.set(found[route].path(), str(to))
	}
	if to == implied {
		return nil
	}
	return d.set(step.path().to(edge), str(to))
}
