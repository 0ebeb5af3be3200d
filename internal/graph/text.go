package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ralphflow/ralphflow/internal/words"
)

const narrowestBox, widestBox = 32, 100

// sheet is a drawing for a terminal. Every route is written out in its step's box,
// so the lanes that there is no room for can be left out.
type sheet struct {
	// inner is the width of a box's text.
	inner int
	rows  []sheetRow
	// arrives has the row at which edges reach each node, and leaves that of each edge.
	arrives []int
	leaves  map[*Edge]int
}

// sheetRow is a row of the column of boxes, and the cells on each side of it from the inside out.
type sheetRow struct {
	spans []Line
	sides map[side][]rune
}

// Text draws the graph in at most so many columns, as rows of spans. Beside those
// of a Line, their roles are "title", "kind", "frame", Pass and Fail.
func (g *Graph) Text(columns int) [][]Line {
	lanes := map[side]int{left: g.lanes(left), right: g.lanes(right)}
	reach := func(s side) int { return 2*lanes[s] + min(lanes[s], 1) }
	for lanes[left]+lanes[right] > 0 && reach(left)+reach(right)+narrowestBox > columns {
		if lanes[left] > lanes[right] {
			lanes[left]--
		} else {
			lanes[right]--
		}
	}
	routes := make([][]*Edge, len(g.Nodes))
	wanted := narrowestBox
	for i := range g.Edges {
		e := &g.Edges[i]
		routes[e.from] = append(routes[e.from], e)
		wanted = max(wanted, ansi.StringWidth(g.routeText(e))+4)
	}
	for _, n := range g.Nodes {
		wanted = max(wanted, n.textWidth()+4)
	}
	s := &sheet{inner: max(min(wanted, widestBox, columns-reach(left)-reach(right))-4, 8), leaves: map[*Edge]int{}}
	for i, n := range g.Nodes {
		s.box(g, n, routes[i])
	}
	for _, side := range []side{left, right} {
		for i := range s.rows {
			s.rows[i].sides[side] = []rune(strings.Repeat(" ", reach(side)))
		}
		for _, b := range g.bundles(side) {
			if b.edges[0].lane < lanes[side] {
				s.lane(side, b)
			}
		}
	}
	return s.spans()
}

func (n Node) textWidth() int {
	width := ansi.StringWidth(n.ID) + 2 + len(n.Kind)
	for _, line := range n.Lines {
		width = max(width, ansi.StringWidth(line.Text))
	}
	for _, branch := range n.Branches {
		width = max(width, branch.textWidth()+2)
	}
	return width
}

func (g *Graph) routeText(e *Edge) string {
	caption := e.caption()
	if e.Kind == Pass {
		caption = strings.TrimSpace(Pass + " " + caption)
	}
	if e.Retry {
		return caption + " ↻ again"
	}
	return caption + " → " + g.Nodes[e.to].ID
}

func (s *sheet) add(spans ...Line) { s.rows = append(s.rows, sheetRow{spans, map[side][]rune{}}) }

func (s *sheet) box(g *Graph, n Node, routes []*Edge) {
	rule := strings.Repeat("─", s.inner+2)
	s.add(Line{"frame", "╭" + rule + "╮"})
	s.arrives = append(s.arrives, len(s.rows))
	s.content(n, "", "")
	down := " "
	for i, e := range routes {
		text := g.routeText(e)
		if e.side == straight {
			if down = "▼"; e.caption() == "" {
				continue
			}
		}
		if e.Kind == Fail && i == len(routes)-1 {
			text += fmt.Sprintf(" (limit %d)", n.MaxFailCount)
		}
		s.leaves[e] = len(s.rows)
		s.wrapped("", Line{e.Kind, text}, len(text))
	}
	half := (s.inner + 2) / 2
	joint := map[string]string{"▼": "┬", " ": "─"}[down]
	s.add(Line{"frame", "╰" + strings.Repeat("─", half) + joint + strings.Repeat("─", s.inner+1-half) + "╯"})
	if n.Kind != End {
		s.add(Line{Pass, strings.Repeat(" ", half+1) + down + strings.Repeat(" ", s.inner+2-half)})
	}
}

// content writes a node's title after first, and the rest after indent.
func (s *sheet) content(n Node, first, indent string) {
	room, kind := s.inner-ansi.StringWidth(first), string(n.Kind)
	if n.Kind == End || ansi.StringWidth(n.ID)+1+len(kind) > room {
		kind = ""
	}
	title := ansi.Truncate(n.ID, room, "…")
	s.framed(first, Line{"title", title}, Line{"kind", strings.Repeat(" ", max(room-ansi.StringWidth(title)-len(kind), 0)) + kind})
	for _, line := range n.Lines {
		s.wrapped(indent, line, 2)
	}
	if ansi.StringWidth(indent) > s.inner/2 {
		indent = ansi.Truncate(indent, s.inner/2, "")
	}
	for i, branch := range n.Branches {
		if i < len(n.Branches)-1 {
			s.content(branch, indent+"├ ", indent+"│ ")
		} else {
			s.content(branch, indent+"└ ", indent+"  ")
		}
	}
}

func (s *sheet) wrapped(indent string, line Line, most int) {
	room := s.inner - ansi.StringWidth(indent)
	parts := words.Wrap(line.Text, room)
	if len(parts) > most {
		parts = append(parts[:most-1], ansi.Truncate(parts[most-1], room-1, "")+"…")
	}
	for _, part := range parts {
		s.framed(indent, Line{line.Role, part + strings.Repeat(" ", max(room-ansi.StringWidth(part), 0))})
	}
}

func (s *sheet) framed(indent string, spans ...Line) {
	s.add(slices.Concat([]Line{{"frame", "│ " + indent}}, spans, []Line{{"frame", " │"}})...)
}

// lane draws a bundle. Where it crosses an inner one, that stays whole.
func (s *sheet) lane(side side, b bundle) {
	glyphs := map[bool][]rune{true: []rune("▶╭╰├"), false: []rune("◀╮╯┤")}[side == left]
	arrow, topCorner, bottomCorner, tee := glyphs[0], glyphs[1], glyphs[2], glyphs[3]
	column, target := 2*b.edges[0].lane+2, s.arrives[b.edges[0].to]
	stops := []int{target}
	for _, e := range b.edges {
		stops = append(stops, s.leaves[e])
	}
	top, bottom := slices.Min(stops), slices.Max(stops)
	for row := top; row <= bottom; row++ {
		s.rows[row].sides[side][column] = '│'
	}
	for _, row := range stops {
		cells := s.rows[row].sides[side]
		for i := range column {
			if cells[i] == ' ' {
				cells[i] = '─'
			}
		}
		cells[column] = cmp.Or(map[int]rune{top: topCorner, bottom: bottomCorner}[row], tee)
	}
	s.rows[target].sides[side][0] = arrow
}

func (s *sheet) spans() (rows [][]Line) {
	for _, row := range s.rows {
		slices.Reverse(row.sides[left])
		spans := slices.Concat([]Line{{Pass, string(row.sides[left])}}, row.spans, []Line{{Fail, string(row.sides[right])}})
		spans = slices.DeleteFunc(spans, func(span Line) bool { return span.Text == "" })
		for len(spans) > 0 {
			last := &spans[len(spans)-1]
			if last.Text = strings.TrimRight(last.Text, " "); last.Text != "" {
				break
			}
			spans = spans[:len(spans)-1]
		}
		rows = append(rows, spans)
	}
	return rows
}
