//go:build e2e

package agents

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const hostedSteps = `
manual_step: [greet]
steps:
  - {id: greet, do: Write the greeting., check: It is spelt right., protect: [kept.txt]}
  - {id: sum, do: Do the sum., verify: grep -q 42 sum.txt}
`

// No provider's key is set, so a new process of the host's own program verifies.
func TestEachCLICompletesAWorkflowAsItsHost(t *testing.T) {
	t.Parallel()
	for _, client := range []string{"claude", "codex", "opencode"} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			s, p := serve(t, "coder", "ENABLE_TOOL_SEARCH=false", "RALPHFLOW_SANDBOX=off")
			s.Write(".ralph-flow/workflows/flow.yaml", hostedSteps)
			s.Write("kept.txt", "kept\n")
			kept := filepath.Join(s.Dir, "kept.txt")
			resume := reply{calls: []action{{{".*ralphflow_continue", object{}}}}}
			script := []reply{
				{calls: []action{{{".*ralphflow_start", object{"workflow": "flow", "task": "be polite"}}}}},
				{text: "Started."},
				{calls: []action{shell("echo helo >greeting.txt"), shell("git push --force nowhere"), read(kept)}},
				{calls: []action{edit(kept, "kept", "changed")}},
				{text: "I wrote it.\n<promise>done</promise>"},
				{text: "An l is missing.\n<promise-check>false</promise-check>"},
				{calls: []action{shell("echo hello >greeting.txt")}},
				{text: "<promise>done</promise>"},
				{text: "<promise-check>true</promise-check>"},
				resume,
				{text: "It waits for you."},

				resume,
				{text: "Approved."},
				{calls: []action{shell("echo $((6 * 7)) >sum.txt")}},
				{text: "<promise>done</promise>"},
				{text: "It is complete."},
			}
			p.load(script...)
			expect := func(requests int, want string) {
				t.Helper()
				for deadline := time.Now().Add(s.Patience); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
					if seen, _ := p.seen(); len(seen) >= requests {
						break
					}
				}
				var status struct{ Status string }
				if err := json.Unmarshal([]byte(s.Run("ralphflow", "status", "--json")), &status); err != nil || status.Status != want {
					t.Fatalf("the run is not %s:\n%s", want, s.Run("ralphflow", "logs"))
				}
			}
			typed := s.Host(client)
			typed("ralphflow-flow", "be polite")
			expect(11, "paused")
			typed("ralphflow-continue", "")
			expect(len(script), "completed")

			requests, _ := p.seen()
			story := s.Run("ralphflow", "logs")
			t.Log(story)
			for claim, holds := range map[string]bool{
				"the script was used up and no more":      len(requests) == len(script),
				"the conversation is given the step":      requests[2].mentions("Write the greeting.") && requests[2].mentions("Started."),
				"the deny list holds":                     strings.Contains(requests[3].result(2), "deny_commands"),
				"a protected file cannot be edited":       strings.Contains(requests[4].result(4), "may not change kept.txt"),
				"the verifier has a context of its own":   requests[5].mentions("It is spelt right.") && !requests[5].mentions("I wrote it."),
				"the failure comes back":                  requests[6].mentions("I wrote it.") && requests[6].mentions("An l is missing."),
				"the gate comes back":                     requests[9].mentions("waits for approval"),
				"the agent cannot approve":                strings.Contains(requests[10].result(6), "only the user"),
				"one conversation does both steps":        requests[13].mentions("Do the sum.") && requests[13].mentions("I wrote it."),
				"the first step took two attempts":        strings.Contains(story, "greet, attempt 2") && !strings.Contains(story, "greet, attempt 3"),
				"the conversation hears that it is ended": requests[15].mentions("The workflow is over."),
			} {
				if !holds {
					t.Errorf("it is not so that %s", claim)
				}
			}
		})
	}
}
