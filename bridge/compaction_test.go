package bridge_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

const window = 8000

var small = model("m", bridge.Model{ContextWindow: window})

func filled(label string, bytes int) string { return label + strings.Repeat(".", bytes) + "end" }

// session has turns of a question, a remark, a call and its result.
func session(turns, prose, result int) []w.Item {
	items := []w.Item{w.Say("system", "the rules")}
	for i := range turns {
		id := fmt.Sprint("c", i)
		items = append(items, w.Say("user", filled("ask "+id, prose)), w.Say("text", filled("say "+id, prose)),
			w.Call(id, "f", "{}"), w.Result(id, filled("got "+id, result)))
	}
	return items
}

// summarising answers requests for a summary with the given answer, and counts them.
func (r *rig) summarising(summary answer) (count *int) {
	count = new(0)
	r.answer(func(request *http.Request) *http.Response {
		if strings.Contains(r.sent(), "Reply with the notes alone") {
			*count++
			return summary(request)
		}
		return says(hello)(request)
	})
	return count
}

var notes = says(w.Reply{Items: []w.Item{w.Say("text", "NOTES")}})

func (r *rig) keepsEnds(items []w.Item, recent int) {
	r.Helper()
	seen := r.seen()
	r.equal(seen[0], items[0])
	r.equal(w.Outline(seen[len(seen)-recent:]), w.Outline(items[len(items)-recent:]))
	if size := len(w.Outline(seen)); size > 4*window {
		r.Errorf("%d bytes were sent", size)
	}
}

func TestRequestThatFitsIsLeftAlone(t *testing.T) {
	allPairs(t, func(r *rig) {
		items := session(5, 1000, 1000)
		r.ask("", items...)
		r.equal(w.Outline(r.seen()), w.Outline(items))
		r.equal(len(r.requests), 1)
	}, small)
}

func TestProseIsSummarisedBeforeResultsAreShortened(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.summarising(notes)
		items := session(8, 2000, 600)
		r.ask("", items...)
		r.keepsEnds(items, 4)
		r.holds(r.bodies[0], "ask c0", "!got c0")
		r.holds(r.sent(), "NOTES", "!ask c0", filled("got c0", 600), "!bytes cut")
		r.equal(len(r.calls), 2)
	}, small)
}

func TestOldResultsAreShortenedWhenProseIsNotEnough(t *testing.T) {
	allPairs(t, func(r *rig) {
		items := session(8, 10, 5000)
		r.ask("", items...)
		r.keepsEnds(items, 4)
		r.holds(r.sent(), "ask c0", "got c0", "bytes cut")
	}, small)
}

func TestExcerptsStandInForASummaryThatFails(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.summarising(raw(500, "no"))
		items := session(8, 2000, 600)
		r.ask("", items...)
		r.keepsEnds(items, 4)
		r.holds(r.sent(), "user: ask c0")
	}, small)
}

func TestCompactedPrefixAndSummaryLastForManyTurns(t *testing.T) {
	r := newRig(t, w.Messages, w.Chat, small)
	summaries := r.summarising(notes)
	var before string
	changes := 0
	for turns := 50; turns < 110; turns++ {
		r.ask("", session(turns, 150, 300)...)
		now := w.Outline(r.seen())
		if !strings.HasPrefix(now, before) {
			changes++
		}
		before = now
	}
	if *summaries == 0 || *summaries > 10 || changes > 20 {
		t.Errorf("%d summaries and %d changes of the prefix in 60 turns", *summaries, changes)
	}
}

func TestProvidersOverflowIsCompactedOnce(t *testing.T) {
	tooLong := raw(400, `{"error":{"message":"maximum context length is 4000 tokens"}}`)
	allPairs(t, func(r *rig) {
		items := session(6, 10, 3000)
		r.answer(tooLong, says(hello), tooLong)
		r.ask("", items...)
		r.keepsEnds(items, 4)
		r.equal(len(w.Outline(r.seen())) < 4*4000, true)
		r.overflows(items...)
		r.equal(len(r.requests), 4)
	}, small)
}

func TestErrorModeReturnsTheOverflowThatEachClientKnows(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.overflows(session(8, 2000, 600)...)
		r.equal(len(r.requests), 0)
	}, small, func(c *bridge.Config) { c.Overflow = "error" })
}

func TestQuestionLargerThanTheWindowIsAnOverflow(t *testing.T) {
	allPairs(t, func(r *rig) { r.overflows(w.Say("user", filled("ask", 5*window))) }, small)
}

func TestRandomConversationsAreCompactedSoundly(t *testing.T) {
	for seed := range uint64(54) {
		random := rand.New(rand.NewPCG(seed, 7))
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := newRig(t, w.Protocols[seed%3], w.Protocols[seed/3%3], small)
			r.summarising(notes)
			text := func(label string, bits int) string { return filled(label, random.IntN(1<<random.IntN(bits))) }
			asked := w.Say("user", text("first", 13))
			items := []w.Item{w.Say("system", text("rules", 13)), asked}
			for turn := range 1 + random.IntN(150) {
				items = append(items, w.Say("text", text("say", 13)))
				var results []w.Item
				for i := range random.IntN(3) {
					id := fmt.Sprint("c", turn, "_", i)
					items, results = append(items, w.Call(id, "f", `{"p":"`+text("", 12)+`"}`)), append(results, w.Result(id, text(id, 17)))
				}
				if items = append(items, results...); results == nil || random.IntN(20) == 0 {
					asked = w.Say("user", text(fmt.Sprint("ask", turn), 13))
					items = append(items, asked)
				}
			}
			r.ask("", items...)
			r.keepsEnds(items, 0)
			r.equal(slices.Contains(r.seen(), asked), true)
			r.equal(r.seen()[len(r.seen())-1].ID, items[len(items)-1].ID)
			r.holds(r.sent(), "!was aborted", "!Result of tool call")
		})
	}
}
