//go:build e2e

package agents

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/agentcli"
)

func TestACLIOffersItsModelOnlyTheAgentsTools(t *testing.T) {
	t.Parallel()
	for runner, want := range map[string][2]string{
		"claude":   {"Edit Read", "Read"},
		"opencode": {"edit read write", "read"},
	} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			p := &provider{t: t, thoughts: map[string]string{}}
			upstream := httptest.NewServer(p)
			defer upstream.Close()
			p.load(reply{text: "<promise>done</promise>"}, reply{text: "<promise-check>true</promise-check>"})
			project, _ := agentcli.WithRunners(t, upstream.URL)
			project.Write("w.yaml", "steps: [{id: a, do: Work., agent: editor, check_voting: [{check: Right., agent: editor}]}]")
			project.Write(".ralph-flow/agents/editor.md", "---\ndescription: Edits\ntools: [read_file, edit_file]\n---\nEdit.")
			project.Write(".ralph-flow/config.yaml", fmt.Sprintf("providers: {strict: {base_url: %q, api_key_env: OPENAI_API_KEY}}", upstream.URL+"/v1"))
			project.Run("ralphflow", "start", "w.yaml", "--runner", runner, "--model", "strict/scripted")
			requests, _ := p.seen()
			for i, request := range requests {
				var names []string
				for _, tool := range request.Tools {
					if name := tool.Function.Name; name != "DeferredToolPlaceholder" { // Claude Code adds this to any list.
						names = append(names, name)
					}
				}
				if slices.Sort(names); strings.Join(names, " ") != want[i] {
					t.Errorf("request %d offers %v, want %s", i+1, names, want[i])
				}
			}
		})
	}
}
