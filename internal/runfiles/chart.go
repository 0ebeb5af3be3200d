package runfiles

import (
	"slices"

	"github.com/ralphflow/ralphflow/internal/graph"
	"github.com/ralphflow/ralphflow/workflow"
)

// writePath draws the workflow, and then the sub-workflows that the run entered, with the path that it took.
func (r *report) writePath(m *markdown, definition *workflow.Workflow) {
	// Mermaid refuses a chart beyond these, by default.
	const mostEdges, mostBytes = 500, 50_000
	const mostCharts = 8
	m.printf("\n## Path taken\n")
	for paths, i := []string{""}, 0; i < min(len(paths), mostCharts); i++ {
		if paths[i] != "" {
			m.printf("\nInside %s:\n", code(paths[i]))
		}
		g := graph.At(definition, paths[i])
		if chart := g.Mermaid(&r.trail); len(g.Edges) <= mostEdges && len(chart) <= mostBytes {
			m.printf("\n```mermaid\n%s```\n", chart)
		} else {
			m.printf("\nThe workflow is too large to draw here.\n")
		}
		for nodes := g.Nodes; len(nodes) > 0; nodes = slices.Concat(nodes[0].Branches, nodes[1:]) {
			if nodes[0].Workflow != "" && r.trail.Entered(nodes[0].Path) {
				paths = append(paths, nodes[0].Path)
			}
		}
	}
}
