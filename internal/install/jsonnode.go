package install

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// node is an object or a list in a JSON file. Adding an entry and removing it
// again gives the same bytes, comments and all, which hujson's Patch does not.
type node struct {
	*hujson.Value
	// id names it in the record.
	id string
	// indent is that of the line on which it starts; inline means that its parent is on one line.
	indent string
	inline bool
	doc    *document
}

// entries returns the members of an object, or the elements of a list as members with no name.
func (n node) entries() (entries []hujson.ObjectMember) {
	switch v := n.Value.Value.(type) {
	case *hujson.Object:
		return v.Members
	case *hujson.Array:
		for _, element := range v.Elements {
			entries = append(entries, hujson.ObjectMember{Value: element})
		}
	}
	return entries
}

func (n node) setEntries(entries []hujson.ObjectMember) {
	switch v := n.Value.Value.(type) {
	case *hujson.Object:
		v.Members = entries
	case *hujson.Array:
		v.Elements = nil
		for _, entry := range entries {
			v.Elements = append(v.Elements, entry.Value)
		}
	}
}

// closing is what comes before the closing bracket.
func (n node) closing() *hujson.Extra {
	if object, ok := n.Value.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &n.Value.Value.(*hujson.Array).AfterExtra
}

// leading is what comes before an entry.
func leading(entry *hujson.ObjectMember) *hujson.Extra {
	if entry.Name.Value != nil {
		return &entry.Name.BeforeExtra
	}
	return &entry.Value.BeforeExtra
}

// index finds a key, or gives -1. Of two, the last counts, as it does for the hosts.
func (n node) index(key string) int {
	for i, entry := range slices.Backward(n.entries()) {
		if name, ok := entry.Name.Value.(hujson.Literal); ok && name.String() == key {
			return i
		}
	}
	return -1
}

func (n node) at(i int) node {
	child := node{id: n.id + "/-", doc: n.doc}
	if object, ok := n.Value.Value.(*hujson.Object); ok {
		child.Value, child.id = &object.Members[i].Value, n.id+"/"+object.Members[i].Name.Value.(hujson.Literal).String()
	} else {
		child.Value = &n.Value.Value.(*hujson.Array).Elements[i]
	}
	child.indent, child.inline = n.layout()
	return child
}

// layout says how the node's entries are set out.
func (n node) layout() (indent string, inline bool) {
	var last hujson.Extra
	switch v := n.Value.Value.(type) {
	case *hujson.Object:
		if len(v.Members) == 0 {
			return n.indent + n.doc.unit, n.inline
		}
		last = v.Members[len(v.Members)-1].Name.BeforeExtra
	case *hujson.Array:
		if len(v.Elements) == 0 {
			return n.indent + n.doc.unit, n.inline
		}
		last = v.Elements[len(v.Elements)-1].BeforeExtra
	}
	_, space := splitExtra(last)
	return strings.TrimLeft(space, "\r\n"), !strings.Contains(space, "\n")
}

// splitExtra takes off the last line break and the indent after it.
func splitExtra(extra hujson.Extra) (comments, space string) {
	comments = strings.TrimRight(string(extra), " \t")
	if rest, found := strings.CutSuffix(comments, "\n"); found {
		comments = strings.TrimSuffix(rest, "\r")
	}
	return comments, string(extra[len(comments):])
}

// push adds the last entry, after any comment on the one before. A list ignores key.
func (n node) push(key string, value any) {
	entries, closing := n.entries(), n.closing()
	indent, inline := n.layout()
	comments, space := splitExtra(*closing)
	entry := hujson.ObjectMember{Value: hujson.Value{Value: n.doc.render(value, indent, inline)}}
	if n.Value.Value.Kind() == '{' {
		entry.Name.Value, entry.Value.BeforeExtra = hujson.String(key), hujson.Extra(" ")
	}
	before := n.doc.eol + indent
	switch {
	case inline && comments != "" && strings.Contains(space, "\n"):
		before = space // It ends a line comment.
	case inline && len(entries) > 0:
		before = " "
	case inline:
		before = ""
	case len(entries) == 0:
		if space != "" {
			n.doc.record.Blank[n.id] = space
		}
		space = n.doc.eol + n.indent
	case comments != "" && !strings.Contains(space, "\n"):
		before = " "
	}
	if len(entries) > 0 && entries[len(entries)-1].Value.AfterExtra != nil {
		entry.Value.AfterExtra = hujson.Extra{} // A trailing comma.
	}
	*leading(&entry), *closing = hujson.Extra(comments+before), hujson.Extra(space)
	n.setEntries(append(entries, entry))
}

// delete removes an entry, and keeps the comments around it.
func (n node) delete(i int) {
	entries, following := n.entries(), n.closing()
	before := string(*leading(&entries[i]))
	if after := entries[i].Value.AfterExtra; !after.IsStandard() {
		before += string(after)
	}
	comments, space := splitExtra(hujson.Extra(before))
	switch {
	case i < len(entries)-1:
		following = leading(&entries[i+1])
	case i > 0 && entries[i].Value.AfterExtra == nil: // There must be no trailing comma.
		previous := &entries[i-1].Value
		comments, previous.AfterExtra = string(previous.AfterExtra)+comments, nil
	case i > 0 && entries[i-1].Value.AfterExtra == nil:
		entries[i-1].Value.AfterExtra = hujson.Extra{}
	case i == 0 && !n.inline && following.IsStandard():
		*following = hujson.Extra(n.doc.record.blank(n.id))
	}
	if !hujson.Extra(comments).IsValid() && !startsLine(*following) {
		comments += space // A line comment must end.
	}
	*following = hujson.Extra(comments + string(*following))
	n.setEntries(slices.Delete(entries, i, i+1))
}

func startsLine(extra hujson.Extra) bool {
	return bytes.HasPrefix(bytes.TrimLeft(extra, " \t\r"), []byte("\n"))
}

// empty reports whether the node has no entry and no comment.
func (n node) empty() bool { return len(n.entries()) == 0 && n.closing().IsStandard() }

// decode reads the node as plain JSON, and reports whether it fits.
func (n node) decode(into any) bool {
	plain := n.Clone()
	plain.Standardize()
	return json.Unmarshal(plain.Pack(), into) == nil
}

func (n node) equals(value any) bool {
	var have, want any
	return n.decode(&have) && json.Unmarshal(marshal(value), &want) == nil && reflect.DeepEqual(have, want)
}

func marshal(value any) []byte {
	data, _ := json.Marshal(value) // The values are this package's own.
	return data
}

func (d *document) render(value any, indent string, inline bool) hujson.ValueTrimmed {
	text := marshal(value)
	if !inline {
		text, _ = json.MarshalIndent(value, indent, d.unit)
	}
	parsed, _ := hujson.Parse([]byte(d.lines(string(text))))
	return parsed.Value
}
