package yamledit

import (
	"encoding/json"
	"slices"
	"strings"
)

// Outline is a workflow as it is written: no defaults, and mistakes and all.
type Outline struct {
	// Fields has the top level but for its steps.
	Fields json.RawMessage `json:"fields"`
	// Lines has the line of each key at the top level.
	Lines map[string]int `json:"lines"`
	// Steps go from top to bottom, each before its branches.
	Steps []Step `json:"steps"`
}

// Step is a step as it is written.
type Step struct {
	ID string `json:"id"`
	// Parent is the step that has this one as a branch.
	Parent string `json:"parent,omitempty"`
	// First and Last are its lines, from 1, with its comments.
	First int `json:"first"`
	Last  int `json:"last"`
	// Column is where it starts, in characters from 1, if it shares its first line with what comes before.
	Column int             `json:"-"`
	Fields json.RawMessage `json:"fields"`
	// Lines has the line of each key.
	Lines map[string]int `json:"lines"`
	// Pass and Fail are the targets that it names.
	Pass []string `json:"-"`
	Fail []string `json:"-"`
}

// Read outlines any text that is a YAML map.
func Read(file string) (*Outline, error) {
	d, err := parse(withLastBreak(Plain(file)))
	if err != nil {
		return nil, err
	}
	var breaks []int
	for at := 0; at < len(d.text); at = d.nextLine(at) {
		breaks = append(breaks, lineEnd(d.text, at))
	}
	line := func(at int) int {
		i, _ := slices.BinarySearch(breaks, at)
		return i + 1
	}
	linesOf := func(n *node) map[string]int {
		lines := map[string]int{}
		for _, kid := range n.written() {
			lines[kid.key] = line(kid.lead)
		}
		delete(lines, mergeKey)
		return lines
	}
	outline := &Outline{Fields: d.root.without("steps").appendJSON(nil), Lines: linesOf(d.root), Steps: []Step{}}
	var add func(list *node, parent string)
	add = func(list *node, parent string) {
		for i, n := range list.items() {
			if !list.isList() || !n.isMap() {
				continue
			}
			start, end := n.lead, n.end
			if list.origin == nil && d.alone(n) {
				start, end = d.extent(list, i)
			}
			step := Step{ID: n.id(), Parent: parent, First: line(start), Last: line(end - 1), Lines: linesOf(n)}
			if !d.startsLine(n) {
				step.Column = n.column
			}
			step.Fields = n.without("parallel").appendJSON(nil)
			step.Pass, step.Fail = words(targets(n, onPass)), words(targets(n, onFail))
			outline.Steps = append(outline.Steps, step)
			add(n.get("parallel"), step.ID)
		}
	}
	add(d.root.get("steps"), "")
	return outline, nil
}

func (n *node) without(key string) *node {
	return &node{kind: n.kind, kids: slices.DeleteFunc(slices.Clone(n.kids), func(kid *node) bool {
		return kid.key == key || strings.HasPrefix(kid.key, "x-")
	})}
}

func words(nodes []*node) (found []string) {
	for _, n := range nodes {
		found = append(found, n.word())
	}
	return found
}
