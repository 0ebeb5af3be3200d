package runner

import (
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/workflow"
)

// toolNames has each of the built-in agent's tools, with Claude Code's like it and OpenCode's permissions for it.
var toolNames = []struct {
	ours, claude string
	openCode     []string
	writes       bool
}{
	{ours: "read_file", claude: "Read", openCode: []string{"read"}},
	{ours: "search", claude: "Grep,Glob", openCode: []string{"grep", "glob", "list"}},
	{ours: "shell", claude: "Bash", openCode: []string{"bash"}},
	{ours: "write_file", claude: "Write", openCode: []string{"edit"}, writes: true},
	{ours: "edit_file", claude: "Edit", openCode: []string{"edit"}, writes: true},
}

// RestrictsTools reports whether a runner can be held to a task's Tools.
func RestrictsTools(name string) bool {
	return name == workflow.BuiltinRunner || name == "claude" || name == "opencode"
}

// Offered lists the tools that the task may use.
func (t Task) Offered() (names []string) {
	for _, tool := range toolNames {
		if (!tool.writes || !t.ReadOnly) && (len(t.Tools) == 0 || slices.Contains(t.Tools, tool.ours)) {
			names = append(names, tool.ours)
		}
	}
	return names
}

func claudeTools(t Task) string {
	var names []string
	for _, tool := range toolNames {
		if slices.Contains(t.Offered(), tool.ours) {
			names = append(names, tool.claude)
		}
	}
	return strings.Join(names, ",")
}

// openCodeDenials includes sub-agents, which would have every tool.
func openCodeDenials(t Task) []string {
	if len(t.Tools) == 0 {
		return nil
	}
	denied, allowed := []string{"task", "skill", "todowrite", "webfetch", "websearch"}, []string{}
	for _, tool := range toolNames {
		if denied = append(denied, tool.openCode...); slices.Contains(t.Offered(), tool.ours) {
			allowed = append(allowed, tool.openCode...)
		}
	}
	return slices.DeleteFunc(denied, func(name string) bool { return slices.Contains(allowed, name) })
}
