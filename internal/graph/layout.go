package graph

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Box is a rectangle.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Point is a place.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Anchor is where the baseline of a text starts or ends. Align is SVG's text-anchor.
type Anchor struct {
	Point
	Align string `json:"align"`
}

// A node's title has its baseline TitleBaseline below the top, and each line
// LineHeight below the last. Text is Padding from the sides.
const (
	TitleBaseline = 26
	LineHeight    = 19
	Padding       = 14
)

const (
	nodeWidth           = 320
	endWidth, endHeight = 96, 36
	rowGap, branchGap   = 44, 8
	margin              = 16
	portGap, laneGap    = 24, 16
	loopReach           = 24
	cornerRadius        = 8
	// cellWidth is generous for a character of a 12px font. A wide one takes two.
	cellWidth  = 7
	labelCells = 34
)

func (g *Graph) place() {
	ports := map[side][][]port{left: g.ports(left), right: g.ports(right)}
	// Labels lie between the nodes and the first lane, where nothing crosses them.
	gutter := map[side]int{}
	for i := range g.Edges {
		e := &g.Edges[i]
		if e.Label = ansi.Truncate(e.caption(), labelCells, "…"); e.Retry && e.Label == Fail {
			e.Label = "retry"
		}
		room := ansi.StringWidth(e.Label)*cellWidth + loopReach
		if e.Retry {
			room += laneGap
		}
		gutter[e.side] = max(gutter[e.side], room)
	}
	x, y := margin+gutter[left]+g.lanes(left)*laneGap, margin
	for row := range g.Nodes {
		n := &g.Nodes[row]
		if n.Kind == End {
			n.Box = Box{x + (nodeWidth-endWidth)/2, y, endWidth, endHeight}
		} else {
			n.place(x, y, nodeWidth)
			n.Height = max(n.Height, (max(len(ports[left][row]), len(ports[right][row]))+1)*portGap)
		}
		y += n.Height + rowGap
	}
	g.Width = x + max(nodeWidth+gutter[right]+g.lanes(right)*laneGap, nodeWidth/2+gutter[straight]) + margin
	g.Height = y - rowGap + margin
	g.route(ports[left], x-gutter[left], -1)
	g.route(ports[right], x+nodeWidth+gutter[right], 1)
	for i := range g.Edges {
		e := &g.Edges[i]
		if e.side == straight {
			from, to, middle := g.Nodes[e.from], g.Nodes[e.to], x+nodeWidth/2
			e.Points = []Point{{middle, from.Y + from.Height}, {middle, to.Y}}
			e.LabelAt = Anchor{Point{middle + 10, to.Y - rowGap/2 + 3}, "start"}
		}
		e.D = roundedPath(e.Points)
	}
}

// place puts branches two abreast, where there is room.
func (n *Node) place(x, y, width int) {
	n.Box = Box{x, y, width, TitleBaseline + len(n.Lines)*LineHeight + Padding}
	abreast := 1
	if width == nodeWidth {
		abreast = min(len(n.Branches), 2)
	}
	for first := 0; first < len(n.Branches); first += abreast {
		row, tallest := n.Branches[first:min(first+abreast, len(n.Branches))], 0
		each := max((width-branchGap)/abreast-branchGap, endWidth)
		for i := range row {
			row[i].place(x+min(branchGap, width-each)+i*(each+branchGap), y+n.Height, each)
			tallest = max(tallest, row[i].Height)
		}
		for i := range row {
			row[i].Height = tallest
		}
		n.Height += tallest + branchGap
	}
}

// route gives points to the edges of one side. outward is the sign of x that leads away from the nodes.
func (g *Graph) route(rows [][]port, firstLane, outward int) {
	align := map[int]string{-1: "end", 1: "start"}[outward]
	for row, ports := range rows {
		n := g.Nodes[row]
		for i, p := range ports {
			at := Point{n.X + max(outward, 0)*n.Width, n.Y + n.Height/2 + (2*i+1-len(ports))*portGap/2}
			for _, e := range p.edges {
				if e.Points == nil {
					e.Points = make([]Point, 4)
				}
				turn := Point{firstLane + outward*e.lane*laneGap, at.Y}
				switch {
				case e.Retry:
					const half = 7
					far := at.X + outward*loopReach
					e.Points = []Point{{at.X, at.Y + half}, {far, at.Y + half}, {far, at.Y - half}, {at.X, at.Y - half}}
					e.LabelAt = Anchor{Point{far + outward*6, at.Y + 4}, align}
				case p.arrives:
					e.Points[2], e.Points[3] = turn, at
				default:
					e.Points[0], e.Points[1] = at, turn
					e.LabelAt = Anchor{Point{at.X + outward*10, at.Y - 4}, align}
				}
			}
		}
	}
}

func roundedPath(points []Point) string {
	var d strings.Builder
	fmt.Fprintf(&d, "M%d %d", points[0].X, points[0].Y)
	for i := 1; i < len(points)-1; i++ {
		corner := points[i]
		in, out := corner.towards(points[i-1]), corner.towards(points[i+1])
		fmt.Fprintf(&d, "L%d %dQ%d %d %d %d", in.X, in.Y, corner.X, corner.Y, out.X, out.Y)
	}
	last := points[len(points)-1]
	fmt.Fprintf(&d, "L%d %d", last.X, last.Y)
	return d.String()
}

// towards returns where a corner's curve meets the line to a neighbour.
func (p Point) towards(q Point) Point {
	step := func(from, to int) int { return from + cmp.Compare(to, from)*min(cornerRadius, max(to-from, from-to)/2) }
	return Point{step(p.X, q.X), step(p.Y, q.Y)}
}
