package console

import (
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/internal/graph"
)

// Graph draws a workflow to fit the terminal, or 80 columns in a pipe.
func (s *Screen) Graph(g *graph.Graph) {
	columns := 80
	if s.terminal != nil {
		columns = s.columns()
	}
	styles := map[string]Style{"title": Bold, "frame": Dim, "kind": Dim, "work": Cyan, "checks": Dim, "gates": Yellow, graph.Pass: Green, graph.Fail: Red}
	for _, row := range g.Text(columns) {
		var line strings.Builder
		for _, span := range row {
			line.WriteString(s.paint(styles[span.Role], span.Text))
		}
		fmt.Fprintln(s.out, line.String())
	}
}
