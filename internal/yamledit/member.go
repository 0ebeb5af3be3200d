package yamledit

import (
	"slices"
	"strings"
)

// insert makes v the member at index i of a collection.
func (d *document) insert(in *node, i int, v *node) error {
	if err := d.own(in); err != nil {
		return err
	}
	var candidates [][]splice
	for _, p := range d.pens() {
		candidates = append(candidates, d.inserting(in, i, v, p))
	}
	in.kids = slices.DeleteFunc(in.kids, func(kid *node) bool { return kid.merged && kid.key == v.key })
	in.kids = slices.Insert(in.kids, i, v)
	return d.commit(in, candidates...)
}

func (d *document) inserting(in *node, i int, v *node, p pen) []splice {
	members := in.written()
	if len(members) == 0 {
		return []splice{{in.start + 1, in.start + 1, p.member(in, v, 0)}}
	}
	near := members[max(i-1, 0)]
	column := d.column(near.lead)
	text := p.member(in, v, column)
	switch {
	case i == 0 && in.isFlow() && !d.alone(near):
		return []splice{{near.lead, near.lead, text + ", "}}
	case in.isFlow() && !d.alone(near):
		return []splice{{near.end, near.end, ", " + text}}
	case i == 0 && !d.startsLine(near):
		return []splice{{near.lead, near.lead, text + "\n" + spaces(column)}}
	}
	var splices []splice
	if in.isFlow() && i > 0 && d.comma(near) < 0 {
		splices = append(splices, splice{near.end, near.end, ","})
	} else if in.isFlow() {
		text += ","
	}
	text, gap := spaces(column)+text+"\n", d.gap(in, max(i-1, 0))
	switch {
	case i > 0:
		return append(splices, splice{d.below(near), d.below(near), gap + text})
	case in.isList():
		start, _ := d.extent(in, 0)
		return []splice{{start, start, text + gap}}
	}
	start := lineStart(d.text, near.lead)
	return []splice{{start, start, text}}
}

// gap is the empty lines between a list's item and its neighbour.
func (d *document) gap(list *node, i int) string {
	switch {
	case !list.isList() || list.isFlow():
		return ""
	case len(list.kids) > 1:
		end := d.below(list.kids[min(i, len(list.kids)-2)])
		return d.text[end:d.withGap(splice{end: end}, false).end]
	case list.key == "steps" && !list.kids[0].isFlow():
		return "\n" // A lone step shows no habit, and steps read best apart.
	}
	return ""
}

// comma is where the comma after a member is, on the same line, or -1.
func (d *document) comma(n *node) int {
	if rest := strings.TrimLeft(d.text[n.end:], " \t"); strings.HasPrefix(rest, ",") {
		return len(d.text) - len(rest)
	}
	return -1
}

// remove takes a member out. The comments above an item go with it; those above a key stay.
func (d *document) remove(n *node) error {
	in := n.parent
	if n.merged {
		return d.own(n)
	}
	if err := d.own(in); err != nil {
		return err
	}
	members := in.written()
	if len(members) == 1 && !in.isFlow() && in.parent != nil {
		return d.replace(in, &node{kind: in.kind})
	}
	i := slices.Index(members, n)
	cut := splice{start: n.lead, end: n.end}
	switch last := i == len(members)-1; {
	case d.alone(n) && in.isList():
		cut.start, cut.end = d.extent(in, i)
		cut = d.withGap(cut, last)
	case d.alone(n):
		cut = splice{start: lineStart(d.text, n.lead), end: d.nextLine(n.end)}
	case !in.isFlow():
		// What comes next moves up beside the dash.
		cut.end = len(d.text) - len(strings.TrimLeft(d.text[d.nextLine(n.end):], blanks))
	case i > 0 && !d.startsLine(n):
		cut.start = members[i-1].end
	case d.comma(n) >= 0:
		cut.end = len(d.text) - len(strings.TrimLeft(d.text[d.comma(n)+1:], " "))
	}
	splices := []splice{cut}
	if i > 0 && i == len(members)-1 && d.alone(n) && d.comma(n) < 0 && in.isFlow() {
		if comma := d.comma(members[i-1]); comma >= 0 {
			splices = append(splices, splice{start: comma, end: comma + 1})
		}
	}
	in.kids = slices.Delete(in.kids, i, i+1)
	return d.commit(n, splices)
}

// withGap widens an item's lines by the empty ones that set it apart.
func (d *document) withGap(cut splice, last bool) splice {
	for last && cut.start > 0 && isBlank(d.text[lineStart(d.text, cut.start-1):cut.start]) {
		cut.start = lineStart(d.text, cut.start-1)
	}
	for !last && cut.end < len(d.text) && isBlank(d.text[cut.end:d.nextLine(cut.end)]) {
		cut.end = d.nextLine(cut.end)
	}
	return cut
}

// move gives a list's item another index. What lies between the items stays in place.
func (d *document) move(list *node, from, to int) error {
	if err := d.own(list); err != nil {
		return err
	}
	byLines := !slices.ContainsFunc(list.kids, func(item *node) bool { return !d.alone(item) })
	order := make([]int, len(list.kids))
	for i := range order {
		order[i] = i
	}
	order = slices.Insert(slices.Delete(order, from, from+1), to, from)

	var splices []splice
	var kids []*node
	for slot, i := range order {
		item, place := list.kids[i], list.kids[slot]
		kids = append(kids, item)
		if !byLines {
			splices = append(splices, splice{place.lead, place.end, d.text[item.lead:item.end]})
			continue
		}
		// A comma belongs to the place, and a comment to the item.
		start, end := d.extent(list, i)
		text := d.text[start:item.end] + d.text[place.end:max(place.end, d.comma(place)+1)] + d.text[max(item.end, d.comma(item)+1):end]
		start, end = d.extent(list, slot)
		splices = append(splices, splice{start, end, text})
	}
	list.kids = kids
	return d.commit(kids[to], splices)
}
