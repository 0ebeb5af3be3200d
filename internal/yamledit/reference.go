package yamledit

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

const (
	manualStep  = "manual_step"
	manualPhase = "manual_phase"
)

// identifier is an id that a condition can write after a dot.
var identifier = lazy.Regexp(`^[\pL_][\pL\p{Nd}_]*$`)

func gatedStep(gate string) string {
	id, _, _ := strings.Cut(strings.TrimSpace(gate), ".")
	return id
}

func (d *document) renameStep(from, to string) error {
	if from == to {
		return nil
	}
	if err := d.checkNewID(to); err != nil {
		return err
	}
	var changes []change
	rename := func(pattern, replacement string, nodes []*node) {
		reference := regexp.MustCompile(strings.ReplaceAll(pattern, "ID", regexp.QuoteMeta(from)))
		for _, n := range nodes {
			if n.isScalar() && reference.MatchString(n.text) {
				// Matches that share a comma overlap, so one pass could miss every other.
				renamed := reference.ReplaceAllString(reference.ReplaceAllString(n.text, replacement), replacement)
				changes = append(changes, change{n, str(renamed)})
			}
		}
	}
	var names, prompts, lists, conditions []*node
	for _, step := range d.steps() {
		names = append(append(append(names, step.get("id")), targets(step, onPass)...), targets(step, onFail)...)
		prompts = append(prompts, step.get("do"), step.get("input"), step.get("output"), step.get("check"))
		if inputs := step.get("inputs"); inputs != nil {
			prompts = append(prompts, inputs.kids...)
		}
		for _, voter := range step.get("check_voting").items() {
			prompts = append(prompts, voter, voter.get("check"))
		}
		lists = append(lists, step.get("for_each"))
		for _, route := range slices.Concat(step.get(onPass).items(), step.get(onFail).items()) {
			conditions = append(conditions, route.get("when"))
		}
	}
	between, member := "${1}"+to+"${2}", "."+to
	if !identifier().MatchString(to) {
		member = `["` + to + `"]`
	}
	rename(`^(\s*)ID(\s*)$`, between, names)
	rename(`((?:^|,)\s*)ID(\.|\s*(?:,|$))`, between, slices.Concat(d.root.get(manualStep).items(), d.root.get(manualPhase).items()))
	rename(`(\{\{\s*steps\.)ID(\.[^.{}\s]+\s*\}\})`, between, prompts)
	rename(`^(\s*steps\.)ID(\.)`, between, lists)
	rename(`((?:^|[^\pL\pN_."'])steps)(?:\.ID|\["ID"\]|\['ID'\])([.\[])`, "${1}"+member+"${2}", conditions)
	return d.follow(changes)
}

// follow changes references all at once. One that comes through an alias is changed
// at its anchor, if that is one of them or lies under an x- key, where it means nothing itself.
func (d *document) follow(references []change) error {
	if len(references) == 0 {
		return nil
	}
	var changes, echoes []change
	templates := map[*node]*node{}
	for _, c := range references {
		if origin := c.old.origin; origin == nil {
			changes = append(changes, c)
		} else if echoes = append(echoes, c); templates[origin] == nil && origin.isTemplate() {
			templates[origin] = c.v
			changes = append(changes, change{origin, c.v})
		}
	}
	// What `<<` merges is there twice: under that key, and beside it.
	rewritten := map[*node]*node{}
	for _, c := range changes {
		rewritten[c.old] = c.v
	}
	var visit func(n *node, inert bool)
	visit = func(n *node, inert bool) {
		if v := rewritten[n.origin]; v != nil && inert {
			echoes = append(echoes, change{n, v})
		}
		for _, kid := range n.kids {
			visit(kid, inert || kid.key == mergeKey || strings.HasPrefix(kid.key, "x-"))
		}
	}
	visit(d.root, false)
	return d.replaceAll(changes, echoes)
}

func (n *node) isTemplate() bool {
	return n != nil && (strings.HasPrefix(n.key, "x-") || n.parent.isTemplate())
}

// setGate keeps to the form that the gates have: a list, or one string with commas.
func (d *document) setGate(id, at string, on bool) error {
	key, gate := manualPhase, id+"."+at
	if at == "pass" {
		key, gate = manualStep, id
	} else if at != "do" && at != "check" {
		return errors.New("a gate is at do, check or pass")
	}
	isGate := func(written string) bool { return strings.TrimSpace(written) == gate }
	gates := d.root.get(key)
	switch {
	case !on:
		return d.dropGates(isGate, key)
	case slices.ContainsFunc(gates.items(), func(item *node) bool { return slices.ContainsFunc(strings.Split(item.text, ","), isGate) }):
		return nil
	case gates.isList():
		return d.insert(gates, len(gates.kids), str(gate))
	case gates.word() != "":
		return d.set(path{key}, str(strings.TrimSuffix(gates.word(), ",")+", "+gate))
	}
	return d.set(path{key}, compact(&node{kind: yaml.SequenceNode, kids: []*node{str(gate)}}))
}

func (d *document) dropGates(unwanted func(gate string) bool, keys ...string) error {
	for _, key := range keys {
		for i := range slices.Backward(d.root.get(key).items()) {
			items := d.root.get(key).items() // Each change makes a new tree.
			gates := strings.Split(items[i].text, ",")
			if !slices.ContainsFunc(gates, unwanted) {
				continue
			}
			var err error
			switch rest := strings.Trim(strings.Join(slices.DeleteFunc(gates, unwanted), ","), ", \n"); {
			case rest != "":
				err = d.set(items[i].path(), str(rest))
			case len(items) > 1:
				err = d.remove(items[i])
			default:
				err = d.set(path{key}, nil)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
