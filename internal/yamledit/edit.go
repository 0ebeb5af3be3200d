// Package yamledit changes a workflow's text, and leaves every line that the
// change does not concern as it was. Each change is read back, and refused unless
// the text then means exactly what was asked.
package yamledit

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// Op is a kind of Edit.
type Op string

// The kinds of Edit, and the fields that each reads besides Step.
const (
	// Add puts the step in Value after Step, or else first. The pass edge of Step now leads through it.
	Add Op = "add"
	// Remove drops Step and its gates. What passed to it passes to where it led, and what failed to it is tried again.
	Remove Op = "remove"
	// Move gives Step the Index in its list. An on_pass that named the next step still does.
	Move Op = "move"
	// Rename calls Step To, wherever it is named.
	Rename Op = "rename"
	// Set gives the Field of Step, or without Step that of the workflow, a Value. Null removes it.
	Set Op = "set"
	// Edge leads the Field on_pass or on_fail To a step. Of several routes, it takes the one at Index.
	Edge Op = "edge"
	// Gate turns On or off the pause at Field: "do", "check" or "pass".
	Gate Op = "gate"
)

// Edit is one change to a workflow.
type Edit struct {
	Op    Op              `json:"op"`
	Step  string          `json:"step,omitempty"`
	Field string          `json:"field,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
	To    string          `json:"to,omitempty"`
	Index int             `json:"index,omitempty"`
	On    bool            `json:"on,omitempty"`
}

// Apply returns a file's text with the edit made. The workflow may have mistakes,
// before and after, so long as it is YAML.
func Apply(file string, e Edit) (string, error) {
	text := Plain(file)
	d, err := parse(withLastBreak(text))
	if err != nil {
		return "", err
	}
	if err := d.apply(e); err != nil {
		return "", err
	}
	if !strings.HasSuffix(text, "\n") {
		d.text = strings.TrimSuffix(d.text, "\n")
	}
	return Restore(file, d.text), nil
}

func withLastBreak(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

func (d *document) apply(e Edit) error {
	value, err := decode(e.Value)
	if err != nil {
		return err
	}
	step := d.root
	if e.Step != "" || e.Op != Add && e.Op != Set {
		if step, err = d.step(e.Step); err != nil {
			return err
		}
	}
	switch e.Op {
	case Add:
		return d.addStep(step, value)
	case Remove:
		return d.removeStep(step)
	case Move:
		return d.moveStep(step, e.Index)
	case Rename:
		return d.renameStep(e.Step, e.To)
	case Edge:
		return d.setEdge(step, e.Field, e.Index, e.To)
	case Gate:
		return d.setGate(e.Step, e.Field, e.On)
	case Set:
		if e.Field == "" || e.Field == "id" || e.Field == mergeKey {
			return errors.New("name a field to set; an id is changed by renaming its step")
		}
		return d.set(step.path().to(e.Field), value)
	}
	return fmt.Errorf("there is no edit called %s", yamlfile.Quote(string(e.Op)))
}

// stepsIn lists steps from top to bottom, each before its branches.
func stepsIn(list *node) (steps []*node) {
	if !list.isList() {
		return nil
	}
	for _, step := range list.kids {
		if step.isMap() {
			steps = append(append(steps, step), stepsIn(step.get("parallel"))...)
		}
	}
	return steps
}

func (d *document) steps() []*node { return stepsIn(d.root.get("steps")) }

func (n *node) id() string { return n.get("id").word() }

func (n *node) isBranch() bool { return n.parent.key == "parallel" }

func (d *document) step(id string) (*node, error) {
	found := slices.DeleteFunc(d.steps(), func(step *node) bool { return step.id() != id })
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("there is no step %s", yamlfile.Quote(id))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%d steps are called %s; give each an id of its own in the YAML", len(found), yamlfile.Quote(id))
}
