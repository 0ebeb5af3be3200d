package graph

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/words"
)

// mermaidStyles are a step's, by how it stands in a run. They set no fill, so they suit a light page and a dark one.
var mermaidStyles = map[string]string{
	"passed":      "stroke:#2da44e,stroke-width:2px",
	"unverified":  "stroke:#bf8700,stroke-width:2px",
	"failed":      "stroke:#cf222e,stroke-width:2px",
	"unfinished":  "stroke:#0969da,stroke-width:2px",
	"not reached": "stroke:#8c959f,stroke-dasharray:4",
}

// Mermaid draws the graph as a flowchart. With a trail, it shows how each step stands and the edges that were taken.
func (g *Graph) Mermaid(trail *Trail) string {
	lines, styles := []string{"flowchart TD"}, []string{}
	for i, n := range g.Nodes {
		label := n.mermaidLabel(trail)
		if n.Kind == End {
			lines = append(lines, fmt.Sprintf(`n%d(["%s"])`, i, n.ID))
		} else {
			lines = append(lines, fmt.Sprintf(`n%d("%s")`, i, strings.Join(label, "<br/>")))
		}
		if trail != nil {
			styles = append(styles, fmt.Sprintf("style n%d %s", i, mermaidStyles[trail.standing(n.Path)]))
		}
	}
	drawn := 0
	for _, e := range g.Edges {
		label, arrow := e.caption(), map[string]string{Pass: "-->", Fail: "-.->"}[e.Kind]
		switch {
		case trail == nil:
		case trail.Crossed(e) > 0:
			if times := trail.Crossed(e); times > 1 {
				label = strings.TrimSpace(fmt.Sprintf("%s ×%d", ansi.Truncate(label, 50, "…"), times))
			}
			styles = append(styles, fmt.Sprintf("linkStyle %d stroke:%s,stroke-width:3px", drawn, map[string]string{Pass: "#2da44e", Fail: "#cf222e"}[e.Kind]))
		case e.Retry:
			continue // Nearly every step has one.
		}
		if label != "" {
			arrow += `|"` + mermaidText(label) + `"|`
		}
		lines, drawn = append(lines, fmt.Sprintf("n%d %s n%d", e.from, arrow, e.to)), drawn+1
	}
	return strings.Join(append(lines, styles...), "\n  ") + "\n"
}

func (n Node) mermaidLabel(trail *Trail) []string {
	label := []string{"<b>" + mermaidText(n.ID) + "</b>"}
	for _, line := range n.Lines {
		if trail == nil || line.Role == "description" && n.Description != "" {
			label = append(label, mermaidText(line.Text))
		}
	}
	var branches []string
	for _, branch := range n.Branches {
		branches = append(branches, mermaidText(branch.ID))
	}
	if branches != nil {
		label = append(label, strings.Join(branches, " ∥ "))
	}
	if trail != nil && trail.attempts[n.Path] > 0 {
		label = append(label, trail.standing(n.Path)+", "+words.Count(trail.attempts[n.Path], "attempt"))
	}
	return label
}

func (t *Trail) standing(path string) string {
	switch outcome, entered := t.outcomes[path]; {
	case !entered:
		return "not reached"
	case outcome.Passes(), outcome == engine.Failed:
		return string(outcome)
	}
	return "unfinished"
}

// meaningful matches what Mermaid, or the Markdown and HTML in its labels, could read as more than
// text. It finds `direction TB` even between quotes. The last character of a match is replaced.
var meaningful = lazy.Regexp(`direction |www\.|: |[^\pL\pM\pN ,./()=?'×…，。、：-]`)

// outerUnderscore matches one that could begin an emphasis, as none inside a word can.
var outerUnderscore = lazy.Regexp(`\b_`)

func mermaidText(text string) string {
	text = ansi.Truncate(text, 60, "…")
	emphatic := outerUnderscore().MatchString(text)
	return meaningful().ReplaceAllStringFunc(text, func(match string) string {
		if match == ": " || match == "_" && !emphatic {
			return match
		}
		characters := []rune(match)
		last := len(characters) - 1
		return fmt.Sprintf("%s#%d;", string(characters[:last]), characters[last])
	})
}
