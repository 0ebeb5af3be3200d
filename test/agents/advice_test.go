//go:build e2e

package agents

import "testing"

func TestEachHostShowsItsModelTheNotesThatFitAPrompt(t *testing.T) {
	t.Parallel()
	for _, client := range []string{"claude", "codex", "opencode"} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			s, p := serve(t, "coder")
			s.Run("ralphflow", "memory", "add", "The invoice exporter rounds currency amounts half to even.")
			p.load(reply{text: "Noted."})
			s.Host(client)("", "why are the invoice exporter's currency amounts off?")
			if requests, _ := p.seen(); len(requests) != 1 || !requests[0].mentions("half to even") {
				t.Errorf("the note is not in the one request, of %d", len(requests))
			}
		})
	}
}
