package graph

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const svgStyle = `text{font:12px system-ui,sans-serif;fill:#424a53}
.page{fill:#fff}.node{fill:#f6f8fa;stroke:#afb8c1}.branch{fill:#fff;stroke:#d0d7de}.gated{stroke:#bf8700;stroke-width:1.5}.end{fill:#dafbe1;stroke:#1a7f37}
.title{font-size:14px;font-weight:600;fill:#1f2328}.kind,.checks{fill:#656d76}.work{fill:#0969da}.gates{fill:#9a6700}
.edge{fill:none;stroke-width:1.5}.edge.pass{stroke:#1a7f37}.edge.fail{stroke:#cf222e;stroke-dasharray:5 3}
text.pass,#pass{fill:#1a7f37}text.fail,#fail{fill:#cf222e}
@media(prefers-color-scheme:dark){text{fill:#c9d1d9}
.page,.branch{fill:#0d1117}.node{fill:#161b22}.node,.branch{stroke:#484f58}.gated{stroke:#d29922}.end{fill:#12261e;stroke:#3fb950}
.title{fill:#f0f6fc}.kind,.checks{fill:#8b949e}.work{fill:#58a6ff}.gates{fill:#d29922}
.edge.pass{stroke:#3fb950}.edge.fail{stroke:#f85149}text.pass,#pass{fill:#3fb950}text.fail,#fail{fill:#f85149}}`

type svg struct{ strings.Builder }

// SVG draws the graph as a file that needs no other, light or dark as its viewer is.
func (g *Graph) SVG(title string) string {
	var s svg
	s.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`, g.Width, g.Height)
	s.printf("<title>%s</title>\n<style>\n%s\n</style>", xmlText(oneLine(title)), svgStyle)
	for _, kind := range []string{Pass, Fail} {
		s.printf(`<marker id="%s" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="5.5" markerHeight="5.5" orient="auto"><path d="M0 0L10 5L0 10z"/></marker>`, kind)
	}
	s.printf(`<rect class="page" width="%d" height="%d"/>`, g.Width, g.Height)
	for _, n := range g.Nodes {
		s.node(n, "node")
	}
	for _, e := range g.Edges {
		s.printf(`<path class="edge %s" d="%s" marker-end="url(#%[1]s)"/>`, e.Kind, e.D)
		if e.Label != "" {
			s.text(e.Kind, e.LabelAt, e.Label, e.caption())
		}
	}
	s.printf("</svg>")
	return s.String()
}

func (s *svg) printf(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

func (s *svg) node(n Node, class string) {
	if n.Kind == End {
		s.printf(`<rect class="end" x="%d" y="%d" width="%d" height="%d" rx="%d"/>`, n.X, n.Y, n.Width, n.Height, n.Height/2)
		s.text("title", Anchor{Point{n.X + n.Width/2, n.Y + n.Height/2 + 5}, "middle"}, n.ID, n.ID)
		return
	}
	if len(n.Gates) > 0 {
		class += " gated"
	}
	s.printf(`<rect class="%s" x="%d" y="%d" width="%d" height="%d" rx="%d"/>`, class, n.X, n.Y, n.Width, n.Height, cornerRadius)
	at, cells := Anchor{Point{n.X + Padding, n.Y + TitleBaseline}, "start"}, (n.Width-2*Padding)/cellWidth
	// The title's font is a quarter wider.
	s.text("title", at, ansi.Truncate(n.ID, max((cells-len(n.Kind)-1)*4/5, 2), "…"), n.ID)
	s.text("kind", Anchor{Point{n.X + n.Width - Padding, at.Y}, "end"}, string(n.Kind), string(n.Kind))
	for _, line := range n.Lines {
		at.Y += LineHeight
		s.text(line.Role, at, ansi.Truncate(line.Text, cells, "…"), line.Text)
	}
	for _, branch := range n.Branches {
		s.node(branch, "branch")
	}
}

// text has the whole as a tooltip, where only a part is shown.
func (s *svg) text(class string, at Anchor, shown, whole string) {
	content := xmlText(shown)
	if strings.HasSuffix(shown, "…") && shown != whole {
		content += "<title>" + xmlText(whole) + "</title>"
	}
	s.printf(`<text class="%s" x="%d" y="%d" text-anchor="%s">%s</text>`, class, at.X, at.Y, at.Align, content)
}

func xmlText(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A Builder does not fail.
	return escaped.String()
}
