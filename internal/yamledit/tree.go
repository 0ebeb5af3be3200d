package yamledit

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

// node is a YAML value, with aliases and merges expanded, and where it is written.
type node struct {
	kind      yaml.Kind
	style     yaml.Style
	tag, text string
	// kids are a list's items or a map's values. Those that a map merges in come last.
	kids []*node
	// key names a map's value.
	key    string
	parent *node

	// origin is set on what an alias or a merge supplies: it is the node that has the text.
	origin *node
	// merged is set on what has no text of its own in its parent.
	merged bool
	// A member of a collection starts at lead, which is its key or dash. Its value
	// lies from start to end, after any anchor or tag.
	lead, start, end int
	// mark is just past the member's colon or dash.
	mark int
	// column is the value's, as diagnostics count it.
	column int
}

const mergeKey = "<<"

func (n *node) isMap() bool    { return n != nil && n.kind == yaml.MappingNode }
func (n *node) isList() bool   { return n != nil && n.kind == yaml.SequenceNode }
func (n *node) isScalar() bool { return n != nil && n.kind == yaml.ScalarNode }
func (n *node) isNull() bool   { return n == nil || n.tag == "!!null" }
func (n *node) isFlow() bool   { return n != nil && n.style&yaml.FlowStyle != 0 }

func (n *node) isBlockScalar() bool { return n.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// get returns a map's value, or nil.
func (n *node) get(key string) *node {
	if n.isMap() {
		for _, kid := range n.kids {
			if kid.key == key {
				return kid
			}
		}
	}
	return nil
}

// word is a scalar's text as a name, and "" for anything else.
func (n *node) word() string {
	if n.isNull() {
		return ""
	}
	return strings.TrimSpace(n.text)
}

// items reads a value as a workflow does: what is no list is a list of one.
func (n *node) items() []*node {
	switch {
	case n.isNull():
		return nil
	case n.isList():
		return n.kids
	}
	return []*node{n}
}

// written returns the members that have text inside n.
func (n *node) written() []*node {
	if i := slices.IndexFunc(n.kids, func(kid *node) bool { return kid.merged }); i >= 0 {
		return n.kids[:i]
	}
	return n.kids
}

// path leads from the root to a node, by keys and indexes. Unlike the node, it outlives an edit.
type path []any

func (p path) to(step any) path { return append(slices.Clip(p), step) }

func (n *node) path() path {
	switch {
	case n.parent == nil:
		return nil
	case n.parent.isMap():
		return n.parent.path().to(n.key)
	}
	return n.parent.path().to(slices.Index(n.parent.kids, n))
}

func (n *node) at(p path) *node {
	for _, step := range p {
		if key, isKey := step.(string); isKey {
			n = n.get(key)
		} else if i, _ := step.(int); n.isList() && i < len(n.kids) {
			n = n.kids[i]
		} else {
			return nil
		}
	}
	return n
}

// equal compares meanings. A workflow reads a scalar by its text, whatever its type.
func equal(a, b *node) bool {
	switch {
	case a.isNull() || b.isNull():
		return a.isNull() == b.isNull()
	case a.kind != b.kind || a.text != b.text || len(a.kids) != len(b.kids):
		return false
	case a.isList():
		return slices.EqualFunc(a.kids, b.kids, equal)
	}
	others := make(map[string]*node, len(b.kids))
	for _, kid := range b.kids {
		others[kid.key] = kid
	}
	return !slices.ContainsFunc(a.kids, func(kid *node) bool { return others[kid.key] == nil || !equal(kid, others[kid.key]) })
}

// borrow copies n for a place that reaches it by an alias.
func (n *node) borrow(parent *node) *node {
	c := *n
	c.parent, c.kids = parent, nil
	if c.origin == nil {
		c.origin = n
	}
	for _, kid := range n.kids {
		c.kids = append(c.kids, kid.borrow(&c))
	}
	return &c
}

// blanks are what YAML folds or skips between a scalar's words.
const blanks = " \t\n\u0085\u2028\u2029"

var (
	filler     = lazy.Regexp(`^(?:[` + blanks + `]|#.*)*`)
	properties = lazy.Regexp(`^[&!][^\s,\[\]{}]*(?:[ \t]+[&!][^\s,\[\]{}]*)?`)
	quoted     = lazy.Regexp(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	header     = lazy.Regexp(`^[|>][-+0-9]*`)
)

// locator finds where nodes end, which the YAML library does not say.
type locator struct {
	text    string
	anchors map[*yaml.Node]*node
	// Nodes come in the order of the text, so one pass turns their lines and columns into offsets.
	offset, line, column int
}

func locate(text string, root *yaml.Node) *node {
	l := locator{text: text, anchors: map[*yaml.Node]*node{}, line: 1, column: 1}
	return l.read(root, nil, 0)
}

func (l *locator) seek(y *yaml.Node) int {
	for l.offset < len(l.text) && (l.line < y.Line || l.line == y.Line && l.column < y.Column) {
		r, size := utf8.DecodeRuneInString(l.text[l.offset:])
		l.offset, l.column = l.offset+size, l.column+1
		if strings.ContainsRune("\n\u0085\u2028\u2029", r) {
			l.line, l.column = l.line+1, 1
		}
	}
	return l.offset
}

// skip passes blanks and comments.
func (l *locator) skip(at int) int { return at + len(filler().FindString(l.text[at:])) }

// past passes an indicator, if that is what comes next.
func (l *locator) past(at int, indicator string) int {
	if next := l.skip(at); strings.HasPrefix(l.text[next:], indicator) {
		return next + len(indicator)
	}
	return at
}

func (l *locator) read(y *yaml.Node, parent *node, mark int) *node {
	n := &node{kind: y.Kind, style: y.Style, tag: y.ShortTag(), text: y.Value, parent: parent, column: y.Column}
	if y.Kind == yaml.ScalarNode && y.Value == "" && y.Style == 0 && y.Anchor == "" {
		n.start, n.end = mark, mark
		return n
	}
	start := l.seek(y)
	if y.Kind == yaml.AliasNode {
		n = l.anchors[y.Alias].borrow(parent)
		n.start, n.end, n.merged = start, start+len("*"+y.Value), false
		return n
	}
	n.start = start
	if y.Anchor != "" || y.Style&yaml.TaggedStyle != 0 {
		l.anchors[y] = n
		n.start += len(properties().FindString(l.text[start:]))
		if y.Kind != yaml.ScalarNode || y.Value != "" || y.Style&^yaml.TaggedStyle != 0 {
			n.start = l.skip(n.start)
		}
	}
	if y.Kind == yaml.ScalarNode {
		n.end = l.scalarEnd(n)
	} else {
		l.readMembers(y, n)
	}
	return n
}

func (l *locator) scalarEnd(n *node) int {
	switch {
	case n.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return n.start + len(quoted().FindString(l.text[n.start:]))
	case !n.isBlockScalar():
		return pastWords(l.text, n.start, n.text)
	case strings.Trim(n.text, blanks) == "":
		return n.start + len(header().FindString(l.text[n.start:]))
	}
	end := lineEnd(l.text, pastWords(l.text, lineEnd(l.text, n.start), n.text))
	// With the + indicator, the empty lines that follow are part of the value.
	for range len(n.text) - len(strings.TrimRight(n.text, "\n")) - 1 {
		end = lineEnd(l.text, min(end+1, len(l.text)))
	}
	return end
}

// pastWords passes the text of an unquoted value, from which it differs only in blanks.
func pastWords(text string, at int, value string) int {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(blanks, r) }) {
		at += max(strings.Index(text[at:], word), 0) + len(word)
		at = min(at, len(text))
	}
	return at
}

func (l *locator) readMembers(y *yaml.Node, n *node) {
	// A lone pair in a flow list is a map without braces.
	bracketed := n.isFlow() && strings.ContainsAny(l.text[n.start:n.start+1], "[{")
	if n.end = n.start; bracketed {
		n.end++
	}
	for rest := y.Content; len(rest) > 0; rest = rest[1:] {
		lead, key := l.skip(l.past(n.end, ",")), ""
		mark := lead
		if n.isMap() {
			k := l.read(rest[0], n, lead)
			key, mark, rest = k.text, l.past(k.end, ":"), rest[1:]
		} else if !n.isFlow() {
			mark = l.past(lead, "-")
		}
		kid := l.read(rest[0], n, mark)
		kid.key, kid.lead, kid.mark = key, lead, mark
		n.kids, n.end = append(n.kids, kid), kid.end
	}
	if bracketed {
		n.end = min(l.skip(l.past(n.end, ","))+1, len(l.text))
	}
	for _, source := range n.get(mergeKey).items() {
		for _, kid := range source.kids {
			if n.get(kid.key) == nil {
				inherited := kid.borrow(n)
				inherited.merged = true
				n.kids = append(n.kids, inherited)
			}
		}
	}
}
