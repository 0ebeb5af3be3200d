package yamledit

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// longestFlow is the longest collection that is written on one line by choice.
const longestFlow = 60

// pen writes new values in the manner of a file.
type pen struct {
	// nest, dash and item are the indentation of a value under its key, of a list
	// under its key, and of an item after the start of its dash.
	nest, dash, item int
	// cautious writes each value on one line, which nothing nearby can disturb.
	cautious bool
}

// pens returns the ways to write, best first.
func (d *document) pens() []pen {
	p := pen{nest: 2, dash: 2, item: 2}
	if steps := d.root.get("steps"); steps.isList() && !steps.isFlow() && steps.origin == nil {
		first := steps.kids[0]
		p.dash = d.column(first.lead) - d.column(steps.lead)
		p.nest = max(p.nest, p.dash)
		if gap := d.text[first.lead:first.start]; isBlank(gap[1:]) && !strings.Contains(gap, "\n") {
			p.item = max(p.item, len(gap))
		}
	}
	return []pen{p, {nest: p.nest, dash: p.dash, item: p.item, cautious: true}}
}

func spaces(n int) string { return strings.Repeat(" ", n) }

// member writes v with its key or dash, which stands at a column of in.
func (p pen) member(in, v *node, column int) string {
	lead := ""
	if in.isMap() {
		lead = inline(&node{kind: yaml.ScalarNode, tag: "!!str", text: v.key}, in.isFlow()) + ":"
	} else if !in.isFlow() {
		lead = "-" + spaces(p.item-2)
	}
	value := p.value(in, v, column)
	if lead != "" && !strings.HasPrefix(value, "\n") {
		lead += " "
	}
	return lead + value
}

// value writes what follows the key or dash. It starts with a line break if it starts below them.
func (p pen) value(in, v *node, column int) string {
	if in.isFlow() || p.cautious {
		return inline(v, in.isFlow())
	}
	if v.isScalar() {
		if block, ok := literal(v, column+p.nest); ok {
			return block
		}
		return inline(v, false)
	}
	if len(v.kids) == 0 || v.isFlow() && len(inline(v, true)) <= longestFlow {
		return inline(v, true)
	}
	switch {
	case in.isList():
		column += p.item
	case v.isList():
		column += p.dash
	default:
		column += p.nest
	}
	var members []string
	for _, kid := range v.kids {
		members = append(members, p.member(&node{kind: v.kind}, kid, column))
	}
	newline := "\n" + spaces(column)
	if in.isList() {
		return strings.Join(members, newline)
	}
	return newline + strings.Join(members, newline)
}

// literal writes text of several lines, or text that was a block, as a block.
func literal(v *node, indent int) (string, bool) {
	body, endsLine := strings.CutSuffix(v.text, "\n")
	switch {
	case !strings.Contains(v.text, "\n") && !v.isBlockScalar(),
		body == "", strings.ContainsAny(body[:1], " \t\n"), strings.HasSuffix(body, "\n"),
		strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) }):
		return "", false
	}
	out := []string{"|-"}
	if endsLine {
		out[0] = "|"
	}
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			line = spaces(indent) + line
		}
		out = append(out, line)
	}
	return strings.Join(out, "\n"), true
}

func needsEscape(r rune) bool { return !unicode.IsGraphic(r) && r != '\u200d' }

// inline writes v on one line. A scalar keeps its quotes, and gets some only if it needs them.
func inline(v *node, inFlow bool) string {
	if !v.isScalar() {
		var members []string
		for _, kid := range v.kids {
			members = append(members, pen{}.member(&node{kind: v.kind, style: yaml.FlowStyle}, kid, 0))
		}
		if v.isList() {
			return "[" + strings.Join(members, ", ") + "]"
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	switch {
	case v.tag != "!!str":
		return v.text
	case v.style&yaml.DoubleQuotedStyle != 0 || strings.ContainsFunc(v.text, needsEscape):
	case v.style&yaml.SingleQuotedStyle == 0 && isPlain(v.text, inFlow):
		return v.text
	case v.style&yaml.SingleQuotedStyle != 0 || strings.ContainsAny(v.text, `"\`):
		return "'" + strings.ReplaceAll(v.text, "'", "''") + "'"
	}
	return strconv.QuoteToGraphic(v.text) // Go's escapes are all YAML's too.
}

// isPlain asks the parser whether text needs no quotes.
func isPlain(text string, inFlow bool) bool {
	probe := "k: " + text
	if inFlow {
		probe = "{" + probe + "}"
	}
	var file yaml.Node
	if yaml.Unmarshal([]byte(probe), &file) != nil {
		return false
	}
	pair := file.Content[0].Content
	return len(pair) == 2 && pair[1].Value == text && pair[1].ShortTag() == "!!str" && text != "-"
}

func str(text string) *node { return &node{kind: yaml.ScalarNode, tag: "!!str", text: text} }

// compact marks a collection of single words for writing on one line.
func compact(v *node) *node {
	if !v.isScalar() && !slices.ContainsFunc(v.kids, func(kid *node) bool {
		return !kid.isScalar() || strings.ContainsAny(kid.text, blanks)
	}) {
		v.style = yaml.FlowStyle
	}
	return v
}
