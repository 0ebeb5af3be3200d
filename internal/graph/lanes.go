package graph

import (
	"cmp"
	"slices"
)

// A workflow is a list whose order is the author's, so the steps stay in one
// column. Only edges need placing: a pass to the next step goes straight down,
// other passes go round by the left, and failures by the right. The edges of one
// side that lead to the same step share a lane.

type side int

const (
	straight side = iota
	left
	right
)

// track is where an edge runs, in rows and lanes, whatever it is drawn with.
type track struct {
	from, to int
	side     side
	// lane counts outwards from 0. A retry has none.
	lane int
}

// bundle is the edges that share a lane, and the rows that it spans.
type bundle struct {
	edges       []*Edge
	top, bottom int
}

func (g *Graph) assignLanes() {
	taken := map[int]bool{}
	for i := range g.Edges {
		switch e := &g.Edges[i]; {
		case e.Kind == Fail:
			e.side = right
		case e.to == e.from+1 && !taken[e.from]:
			taken[e.from] = true
		default:
			e.side = left
		}
	}
	for _, s := range []side{left, right} {
		// outermost has, for each row, the number of lanes that pass it so far.
		outermost := make([]int, len(g.Nodes))
		for _, b := range g.bundles(s) {
			span := outermost[b.top : b.bottom+1]
			lane := slices.Max(span)
			for row := range span {
				span[row] = lane + 1
			}
			for _, e := range b.edges {
				e.lane = lane
			}
		}
	}
}

// bundles puts the shortest first, so that longer ones go round them.
func (g *Graph) bundles(s side) []bundle {
	bundles := make([]bundle, len(g.Nodes))
	for row := range bundles {
		bundles[row] = bundle{top: row, bottom: row}
	}
	for i := range g.Edges {
		if e := &g.Edges[i]; e.side == s && !e.Retry {
			b := &bundles[e.to]
			b.edges, b.top, b.bottom = append(b.edges, e), min(b.top, e.from), max(b.bottom, e.from)
		}
	}
	bundles = slices.DeleteFunc(bundles, func(b bundle) bool { return b.edges == nil })
	slices.SortStableFunc(bundles, func(a, b bundle) int { return cmp.Compare(a.bottom-a.top, b.bottom-b.top) })
	return bundles
}

// lanes is how many there are on a side.
func (g *Graph) lanes(s side) (n int) {
	for _, e := range g.Edges {
		if e.side == s && !e.Retry {
			n = max(n, e.lane+1)
		}
	}
	return n
}

// port is where edges meet one side of a node: one that leaves, or all that arrive.
type port struct {
	edges   []*Edge
	arrives bool
}

// ports returns each row's from the top, in the order in which their lines do not cross.
func (g *Graph) ports(s side) [][]port {
	rows := make([][]port, len(g.Nodes))
	for _, b := range g.bundles(s) {
		rows[b.edges[0].to] = []port{{b.edges, true}}
	}
	for i := range g.Edges {
		if e := &g.Edges[i]; e.side == s {
			rows[e.from] = append(rows[e.from], port{edges: []*Edge{e}})
		}
	}
	for _, ports := range rows {
		slices.SortStableFunc(ports, func(a, b port) int { return cmp.Compare(a.rank(len(rows)), b.rank(len(rows))) })
	}
	return rows
}

// rank is negative for a line that runs up and positive for one that runs down, the more so the nearer its lane.
func (p port) rank(rows int) int {
	e := p.edges[0]
	direction := cmp.Compare(e.to, e.from)
	if p.arrives {
		direction = -direction
	}
	return direction * (rows - e.lane)
}
