//go:build e2e

package agents

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAnMCPToolWithALongNameIsCalled(t *testing.T) {
	t.Parallel()
	script, err := filepath.Abs("testdata/mcp.js")
	if err != nil {
		t.Fatal(err)
	}
	forCodex := []string{"-c", `mcp_servers.loud={command="node", args=[` + asJSON(script) + `], required=true, default_tools_approval_mode="approve"}`}
	forClaude := []string{"--allowedTools", "mcp__loud", "--mcp-config", asJSON(object{"mcpServers": object{"loud": object{"command": "node", "args": []string{script}}}})}
	search := reply{calls: []action{{{"tool_search|ToolSearch", object{"query": "shout"}}}}}
	shout := reply{calls: []action{{{".*shout.*", object{"text": "quiet words"}}}}}
	for name, c := range map[string]struct {
		run    client
		model  string
		args   []string
		script []reply
	}{
		"codex, from a namespace": {codex, "coder", forCodex, []reply{shout}},
		"codex, after a search":   {codex, "gpt-5.5", forCodex, []reply{search, shout}},
		"claude, after a search":  {claude, "coder", forClaude, []reply{search, shout}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, p := serve(t, c.model)
			p.load(append(c.script, reply{text: final})...)
			expectSuccess(t, c.run(s, "Shout.", c.args...))
			requests, called := p.seen()
			if len(requests) != len(c.script)+1 {
				t.Fatalf("%d requests, in which the model called %s", len(requests), called)
			}
			if got := requests[len(c.script)].result(len(c.script) - 1); !strings.Contains(got, "QUIET WORDS") {
				t.Errorf("%s returned %q", called, got)
			}
		})
	}
}
