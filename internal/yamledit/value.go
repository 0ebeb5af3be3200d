package yamledit

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// set gives the member at p the value v, or with nil removes it. A collection is
// changed member by member, so that the rest of it stays as it was written.
func (d *document) set(p path, v *node) error {
	old, in := d.root.at(p), d.root.at(p[:len(p)-1])
	switch {
	case v == nil && old == nil, v != nil && old != nil && equal(old, v):
		return nil
	case v == nil:
		return d.remove(old)
	case old == nil || old.merged:
		v.key, _ = p[len(p)-1].(string)
		return d.insert(in, placeFor(in, v.key), v)
	case old.kind != v.kind || old.origin != nil || len(old.kids) == 0 || len(v.kids) == 0:
		return d.replace(old, v)
	case old.isList() && len(old.kids) > maxMembers:
		return errTooBig
	case old.isList():
		return d.setItems(p, slices.Clone(old.kids), v.kids)
	}
	for _, kid := range v.kids {
		if err := d.set(p.to(kid.key), kid); err != nil {
			return err
		}
	}
	for _, kid := range slices.Clone(d.root.at(p).kids) {
		if v.get(kid.key) == nil && kid.key != mergeKey {
			if err := d.set(p.to(kid.key), nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// setItems lines the two lists up by the items that they share, so that comments stay with theirs.
func (d *document) setItems(p path, old, items []*node) error {
	has := func(list []*node, v *node) bool {
		return slices.ContainsFunc(list, func(item *node) bool { return equal(item, v) })
	}
	for i := 0; len(old) > 0 || len(items) > 0; {
		var err error
		switch {
		case len(items) == 0, len(old) > len(items) && !equal(old[0], items[0]) && has(old, items[0]):
			err, old = d.set(p.to(i), nil), old[1:]
		case len(old) == 0, len(old) < len(items) && !equal(old[0], items[0]) && has(items, old[0]):
			err, items, i = d.insert(d.root.at(p), i, items[0]), items[1:], i+1
		default:
			err, old, items, i = d.set(p.to(i), items[0]), old[1:], items[1:], i+1
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keyOrder is where new keys go, in whichever map they occur.
var keyOrder = []string{
	"description", "needs_task", "vars", "manual_phase", "manual_step", "budget", "stall_after", "adversarial_check", "auto_reset", "steps",
	"when", "to", "id", "desc", "for_each", "max_parallel", "race", "require", "do", "run", "use", "expect", "workflow", "parallel",
	"inputs", "input", "output", "outputs", "protect_tests", "protect", "verify", "check", "check_voting", "on_pass", "on_fail",
	"max_fail_count", "reset", "model", "check_model", "runner", "check_runner", "agent", "dir", "timeout",
}

func placeFor(in *node, key string) int {
	rank := slices.Index(keyOrder, key)
	if rank < 0 {
		return len(in.written())
	}
	for i, kid := range slices.Backward(in.written()) {
		if slices.Contains(keyOrder[:rank], kid.key) && (kid.key != "steps" || in.parent != nil) {
			return i + 1
		}
	}
	return max(slices.Index(in.written(), in.get("steps")), 0)
}

// change is a new value for a member.
type change struct{ old, v *node }

func (d *document) replace(old, v *node) error {
	if err := d.own(old.parent); err != nil {
		return err
	}
	return d.replaceAll([]change{{old, v}}, nil)
}

// replaceAll rewrites the members in changes. Those in echoes must follow, through their aliases.
func (d *document) replaceAll(changes, echoes []change) error {
	pens := d.pens()
	candidates := make([][]splice, 1+len(pens))
	for _, c := range changes {
		if c.old.isScalar() && c.v.tag == "!!str" && c.old.origin == nil && c.old.text != "" {
			c.v.style = c.old.style
		}
		for i, p := range pens {
			splices := d.rewrite(c.old, c.v, p)
			candidates[i+1] = append(candidates[i+1], splices...)
			if i > 0 {
				continue
			}
			if s, ok := d.reword(c.old, c.v); ok {
				splices = []splice{s}
			}
			candidates[0] = append(candidates[0], splices...)
		}
	}
	for _, c := range slices.Concat(changes, echoes) {
		c.old.kind, c.old.tag, c.old.text, c.old.kids = c.v.kind, c.v.tag, c.v.text, c.v.kids
	}
	return d.commit(slices.Concat(changes, echoes)[0].old, candidates...)
}

// rewrite writes a member's value anew. A comment on its first line stays there.
func (d *document) rewrite(old, v *node, p pen) []splice {
	if old.parent.isFlow() {
		if old.start == old.mark && old.parent.isMap() {
			return []splice{{old.start, old.end, " " + inline(v, true)}}
		}
		return []splice{{old.start, old.end, inline(v, true)}}
	}
	column := d.column(old.lead)
	if old.isBlockScalar() && old.origin == nil && !isBlank(old.text) && v.isScalar() {
		p.nest = indentOf(strings.TrimLeft(d.text[d.nextLine(old.start):], "\n")) - column
		p.nest = max(p.nest, 1)
	}
	head, body, hasBody := strings.Cut(p.value(old.parent, v, column), "\n")
	if hasBody {
		body = "\n" + body
	}
	// The head takes the place of what is on the first line, and the body that of the lines below.
	first := splice{old.start, old.end, head}
	rest := splice{lineEnd(d.text, old.end), lineEnd(d.text, old.end), body}
	switch firstEnd := lineEnd(d.text, old.mark); {
	case old.start > firstEnd:
		first.start = old.mark + len(strings.TrimRight(d.text[old.mark:firstEnd], " \t"))
		if comment := strings.Index(d.text[old.mark:firstEnd], "#"); comment >= 0 {
			first.start = old.mark + len(strings.TrimRight(d.text[old.mark:old.mark+comment], " \t"))
		}
		first.end, rest.start = first.start, firstEnd
	case old.isBlockScalar() && old.origin == nil:
		first.end, rest.start = old.start+len(header().FindString(d.text[old.start:])), firstEnd
	}
	if before := d.text[:first.start]; head == "" {
		first.start = len(strings.TrimRight(before, " \t"))
	} else if !strings.HasSuffix(before, " ") {
		first.text = " " + head
	}
	return []splice{first, rest}
}

// reword changes only the words that differ in a scalar of several lines, which keeps its wrapping.
func (d *document) reword(old, v *node) (splice, bool) {
	if !old.isScalar() || !v.isScalar() || old.origin != nil || isBlank(old.text) ||
		old.style&yaml.LiteralStyle != 0 || !strings.Contains(d.text[old.start:old.end], "\n") {
		return splice{}, false
	}
	from, to := old.text, v.text
	same, tail := 0, 0
	for same < min(len(from), len(to)) && from[same] == to[same] {
		same++
	}
	for same > 0 && same < len(from) && !utf8.RuneStart(from[same]) {
		same--
	}
	for tail < min(len(from), len(to))-same && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	for tail > 0 && !utf8.RuneStart(from[len(from)-tail]) {
		tail--
	}
	start := old.start
	if old.isBlockScalar() {
		start = lineEnd(d.text, start)
	} else if old.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		start++
	}
	// A place that follows blanks in the value follows all of them in the text.
	offset := func(n int) int {
		at := pastWords(d.text, start, from[:n])
		if strings.TrimRight(from[:n], blanks) != from[:n] || n == 0 {
			at = len(d.text) - len(strings.TrimLeft(d.text[at:], blanks))
		}
		return min(at, old.end)
	}
	return splice{offset(same), offset(len(from) - tail), to[same : len(to)-tail]}, true
}
