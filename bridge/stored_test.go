package bridge_test

import (
	"strings"
	"testing"

	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

func after(reply w.Reply) string { return `"previous_response_id":"` + reply.ID + `"` }

func TestPreviousResponseCarriesTheConversationButNotItsInstructions(t *testing.T) {
	pairs(t, w.Responses, "", func(r *rig) {
		r.answer(calling(signed...), says(hello))
		first := r.ask(`"instructions":"old","input":[{"type":"additional_tools","tools":[{"type":"function","name":"f"}]},{"role":"user","content":"hi"}]`)
		second := r.ask(after(first), outA)
		r.ask(after(first), w.Result("a", "a branch"))
		r.ask(after(second)+`,"instructions":"new"`, w.Say("user", "more"))
		r.equal(w.Outline(r.seen()), "system new | user hi | thought r #SIG1 | call a f {} | result a ok | text hello | user more")
		r.equal(r.sentTools(), "f")
		r.holds(r.sent(), "!previous_response_id")
	})
}

func TestUnknownOrUnstoredPreviousResponseIsAnError(t *testing.T) {
	pairs(t, w.Responses, w.Chat, func(r *rig) {
		for _, previous := range []w.Reply{{ID: "resp_unknown"}, r.ask(`"store":false`, hi)} {
			r.holds(r.fails(400, after(previous), hi), "previous_response_not_found")
		}
		r.equal(len(r.requests), 1)
	})
}

func TestOldestStoredResponsesAreForgotten(t *testing.T) {
	r := newRig(t, w.Responses, w.Chat)
	oldest, large := r.ask("", hi), r.ask("", w.Say("user", strings.Repeat("x", 1<<20)))
	var newest w.Reply
	for range 65 {
		r.bodies, r.traces = nil, nil
		newest = r.ask(after(large), hi)
	}
	r.fails(400, after(oldest), hi)
	r.ask(after(newest), hi)
}
