package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// document is a JSON or JSONC file of settings.
type document struct {
	*file
	*job
	root node
	// unit is one level of indentation.
	unit string
}

// setting is something that a host needs in the object or list at a path.
type setting struct {
	path string
	// kind is that of what is at path: '{' or '['.
	kind          hujson.Kind
	add, takeAway func(node)
}

// editJSON adds settings to a file, or takes them away.
func (j *job) editJSON(name string, settings ...setting) error {
	f, err := j.open(name)
	if err != nil {
		return err
	}
	return j.editSettings(f, settings...)
}

func (j *job) editSettings(f *file, settings ...setting) error {
	name, text, blank := f.name, f.text, strings.TrimSpace(f.text) == ""
	if blank && j.Remove {
		return nil
	}
	if blank {
		if text = f.lines("{}\n"); f.exists {
			j.record.Blank[name] = f.text
		} else {
			j.record.add(name)
		}
	}
	d, err := j.parse(f, text)
	if err != nil {
		return err
	}
	if j.Remove {
		slices.Reverse(settings)
	}
	for _, s := range settings {
		if err := d.visit(d.root, strings.Fields(s.path), s); err != nil {
			return err
		}
	}
	f.set(d.root.String())
	if j.Remove && strings.TrimSpace(f.text) == "{}" {
		if _, wasBlank := j.record.Blank[name]; wasBlank {
			f.set(j.record.blank(name))
		} else if j.record.has(name) && !f.linked {
			f.remove()
		}
	}
	return nil
}

func (j *job) parse(f *file, text string) (*document, error) {
	// hujson needs a last line comment to end, and the hosts do not.
	value, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %s. Mend it", f.name, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	value.AfterExtra = value.AfterExtra[:len(value.AfterExtra)-1]
	if value.Value.Kind() != '{' {
		return nil, fmt.Errorf("%s must hold a JSON object. Mend it", f.name)
	}
	d := &document{file: f, job: j, unit: "  "}
	d.root = node{Value: &value, id: f.name + "#", doc: d}
	if indent, inline := d.root.layout(); !inline && indent != "" {
		d.unit = indent
	}
	return d, nil
}

// visit goes down to a setting's place. It makes what is missing on the way
// there, and on the way back removes what it once made, if that is empty.
func (d *document) visit(n node, path []string, s setting) error {
	if len(path) == 0 {
		if d.Remove {
			s.takeAway(n)
		} else {
			s.add(n)
		}
		return nil
	}
	var empty any = struct{}{}
	kind, shape := hujson.Kind('{'), "an object"
	if len(path) == 1 && s.kind == '[' {
		empty, kind, shape = []string{}, '[', "a list"
	}
	if n.index(path[0]) < 0 {
		if d.Remove {
			return nil
		}
		n.push(path[0], empty)
		d.record.add(n.id + "/" + path[0])
	}
	i := n.index(path[0])
	child := n.at(i)
	if child.Value.Value.Kind() != kind {
		if d.Remove {
			return nil
		}
		return fmt.Errorf("%s: %q must be %s. Mend it", d.name, path[0], shape)
	}
	err := d.visit(child, path[1:], s)
	if d.Remove && child.empty() && d.record.has(child.id) {
		n.delete(i)
	}
	return err
}

// member sets a key that the user has not set.
func member(path, key string, value any) setting {
	return setting{path, '{', func(n node) {
		if i := n.index(key); i < 0 {
			n.push(key, value)
			n.doc.record.add(n.id + "/" + key)
		} else if !n.at(i).equals(value) {
			n.doc.note("Kept your own %q in %s", key, n.doc.name)
		}
	}, func(n node) {
		if i := n.index(key); i >= 0 && n.doc.record.has(n.id+"/"+key) {
			if n.at(i).equals(value) {
				n.delete(i)
			} else {
				n.doc.note("Kept %q in %s, which you have changed", key, n.doc.name)
			}
		}
	}}
}

// element puts a string in a list.
func element(path, value string) setting {
	index := func(n node) int {
		return slices.IndexFunc(n.entries(), func(e hujson.ObjectMember) bool { return node{Value: &e.Value}.equals(value) })
	}
	return setting{path, '[', func(n node) {
		if index(n) < 0 {
			n.push("", value)
			n.doc.record.add(n.id + "/" + value)
		}
	}, func(n node) {
		if i := index(n); i >= 0 && n.doc.record.has(n.id+"/"+value) {
			n.delete(i)
		}
	}}
}

type hookGroup struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitempty"`
}

// hook has an event run a command once. Any hook with that very command is ralphflow's,
// and one that has more around it, such as a folder or a flag, takes its place.
func hook(event, matcher, command string, timeout int) setting {
	want := hookGroup{matcher, []handler{{"command", command, timeout}}}
	// sweep removes the command from every group but the one at spare.
	sweep := func(groups node, spare int) {
		for i := range slices.Backward(groups.entries()) {
			if i != spare && dropHandlers(groups.at(i), command) {
				groups.delete(i)
			}
		}
	}
	adapted := func(groups node) bool {
		for i := range groups.entries() {
			var group hookGroup
			groups.at(i).decode(&group) // What does not fit is left empty.
			if slices.ContainsFunc(group.Hooks, func(h handler) bool { return h.Command != command && strings.Contains(h.Command, command) }) {
				groups.doc.note("Kept your own %s hook for ralphflow in %s", event, groups.doc.name)
				return true
			}
		}
		return false
	}
	return setting{"hooks " + event, '[', func(groups node) {
		if adapted(groups) {
			sweep(groups, -1)
			return
		}
		i := slices.IndexFunc(groups.entries(), func(e hujson.ObjectMember) bool { return node{Value: &e.Value}.equals(want) })
		if sweep(groups, i); i < 0 {
			groups.push("", want)
		}
	}, func(groups node) {
		adapted(groups)
		sweep(groups, -1)
	}}
}

// dropHandlers removes a command from a group of hooks, and reports whether that emptied it.
func dropHandlers(group node, command string) (emptied bool) {
	at := group.index("hooks")
	if at < 0 {
		return false
	}
	handlers := group.at(at)
	for i := range slices.Backward(handlers.entries()) {
		var h struct{ Command string }
		if handlers.at(i).decode(&h) && h.Command == command {
			handlers.delete(i)
			emptied = handlers.empty()
		}
	}
	return emptied
}
