//go:build unix

package mcp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/engine"
)

const (
	key       = "dummy-key-for-tests"
	auditFile = ".git/ralphflow/mcp-audit.jsonl"
)

func TestThePolicyIsReadAtEachCallAndFailsClosed(t *testing.T) {
	p, _ := project(t, "steps: [{id: a, run: 'true'}]", "")
	c := connect(p)
	c.ok("list", nil)
	p.Write(".ralph-flow/config.yaml", "policy: {allow_tools: [list, doctor], deny_tools: [doctor]}")
	c.fails("start", args{"workflow": "w.yaml"}, "policy.allow_tools", "ralphflow start")
	c.fails("doctor", nil, "policy.deny_tools")
	c.ok("list", nil, "None yet")
	p.Write(".ralph-flow/config.yaml", "policy: {deny_tool: [start]}")
	c.fails("start", args{"workflow": "w.yaml"}, "config.yaml:1:", "deny_tools")

	lines := strings.Split(strings.TrimSpace(read(p, auditFile)), "\n")
	equal(t, len(lines), 5)
	contains(t, lines[0], `"v":1`, `"client":"tester"`, `"tool":"ralphflow_list"`, `"outcome":"ok"`)
	contains(t, lines[1], `w.yaml`, `"outcome":"refused"`, "policy.allow_tools")
}

func TestKeysAreInNoResultErrorOrAuditLine(t *testing.T) {
	p, _ := project(t, "", "")
	p.Write(".ralph-flow/workflows/leak.yaml", "description: uses "+key+"\nsteps: [{id: a, run: 'true'}]")
	c := connect(p)
	seen := []string{c.ok("list", nil).whole, c.fails("status", args{"run": key}).whole, read(p, auditFile)}
	p.Write(".ralph-flow/config.yaml", "policy: {deny_tools: "+key+"}")
	for _, text := range append(seen, c.fails("list", nil).whole) {
		if !strings.Contains(text, "[redacted]") || strings.Contains(text, key) {
			t.Error(text)
		}
	}
}

func TestResultsAreCutToTheCap(t *testing.T) {
	p, _ := project(t, "steps: [{id: a, run: 'true', verify: 'seq 3000 | tr \"\\n\" \"<\"; false', max_fail_count: 1}]", "")
	c := connect(p)
	c.ok("start", args{"workflow": "w.yaml", "task": strings.Repeat("é", 400_000)})
	if whole := c.stopped(); len(whole.Task) > 1100 {
		t.Errorf("%d bytes of the task came back", len(whole.Task))
	}
	for _, limit := range []int{4000, 1024} {
		p.Write(".ralph-flow/config.yaml", fmt.Sprint("policy:\n  max_result_bytes: ", limit))
		status := c.ok("status", nil, "Run 2", "bytes cut")
		for _, r := range []result{status, c.fails("status", args{"run": strings.Repeat("<", 100_000)}, "bytes cut")} {
			if len(r.whole) > limit {
				t.Errorf("%d bytes with a cap of %d", len(r.whole), limit)
			}
		}
		if limit == 4000 {
			equal(t, status.PauseReason, engine.PauseMaxFailures)
		}
	}
}

func TestTheAuditFileIsBounded(t *testing.T) {
	p, _ := project(t, "", "")
	p.Write(auditFile, strings.Repeat("{}\n", 400_000))
	connect(p).fails("steer", args{"note": strings.Repeat("x", 1<<20)})
	equal(t, len(read(p, auditFile+".1")), 1_200_000)
	if line := read(p, auditFile); len(line) > 1000 || !strings.Contains(line, `"outcome":"error"`) {
		t.Errorf("got %.2000s", line)
	}
}

func TestAServerInsideARunMayLookButNotCommand(t *testing.T) {
	// As Codex does, the step starts the server with next to no environment.
	p, _ := project(t, `steps: [{id: a, run: 'exec env -i PATH="$PATH" ralphflow mcp < calls > answers'}]`, "")
	calls := []byte(handshake)
	for i, call := range []string{`continue"`, `cancel"`, `reset"`, `steer","arguments":{"note":"x"}`, `rewind","arguments":{"step":"a","reason":"x"}`, `status"`} {
		calls = fmt.Appendf(calls, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"ralphflow_%s}}`+"\n", i+1, call)
	}
	p.Write("calls", string(calls))
	p.Run("ralphflow", "start", "w.yaml")
	equal(t, strings.Count(read(p, "answers"), "only a person may change"), 5)
	contains(t, read(p, "answers"), `"status":"running"`)
	equal(t, strings.Count(read(p, auditFile), `"outcome":"refused"`), 5)
}
