//go:build e2e

package agents

import (
	"os"
	"path/filepath"
	"testing"
)

func TestACutStreamIsNoSuccessAndItsCallIsNotRun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		run       client
		args, env []string
	}{
		"codex":  {run: codex, args: []string{"-c", "model_providers.ralphflow.stream_max_retries=1"}},
		"claude": {run: claude, env: []string{"CLAUDE_CODE_MAX_RETRIES=1"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, p := serve(t, "coder", c.env...)
			p.load(reply{text: final, calls: []action{shell("touch ran")}, cut: true})
			if outcome := c.run(s, task, c.args...); outcome.ExitCode == 0 {
				t.Errorf("the client ended with %+v", outcome)
			}
			if requests, _ := p.seen(); len(requests) == 0 {
				t.Error("the provider was never asked")
			}
			if _, err := os.Stat(filepath.Join(s.Dir, "ran")); err == nil {
				t.Error("the call was run")
			}
		})
	}
}

// OpenCode takes over a minute to give up, so here the provider recovers.
// It starts any call whose arguments are whole, so the cut falls inside them.
func TestOpenCodeAsksAgainAfterACutStream(t *testing.T) {
	t.Parallel()
	s, p := serve(t, "coder")
	p.load(reply{text: "All d", calls: []action{shell("touch ran # and so on")}, cut: true, lost: 1}, reply{text: final})
	expectSuccess(t, opencode(s, task))
	if _, err := os.Stat(filepath.Join(s.Dir, "ran")); err == nil {
		t.Error("the call was run")
	}
}

func TestClaudeCompactsWhenTheProviderOverflows(t *testing.T) {
	t.Parallel()
	const summary = "Both sums are done."
	s, p := serveWith(t, "coder", "on_overflow: error")
	p.load(
		reply{calls: []action{shell("echo first=$((6 * 7))")}},
		reply{calls: []action{shell("echo second=$((7 * 8))")}},
		// Claude Code does not know llama.cpp's words for it.
		reply{refusal: "request (130000 tokens) exceeds the available context size (128000 tokens), try increasing it"},
		reply{text: "<summary>" + summary + "</summary>"},
		reply{text: final},
	)
	expectSuccess(t, claude(s, task))
	requests, _ := p.seen()
	if len(requests) != 5 {
		t.Fatalf("%d requests, want 5", len(requests))
	}
	if last := requests[4]; !last.mentions(summary) || last.mentions("first=42") {
		t.Errorf("the summary did not replace the early turns: %+v", last.Messages[1:])
	}
}
