package bridge_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

// author makes up conversations.
type author struct {
	*rand.Rand
	calls int
}

var awkward = []string{"a", "word", " ", "\n", "\n\n", "\r", `"`, `\`, `\n`, "é", "😀", "\u2028", "\x01", "<think>", "data: [DONE]", "{", "}", "null"}

func (a *author) text() string {
	pieces := []string{"x"}
	for range a.IntN(12) {
		pieces = append(pieces, awkward[a.IntN(len(awkward))])
	}
	return strings.Join(pieces, "")
}

func (a *author) split(text string) (pieces []string) {
	for runes := []rune(text); len(runes) > 0; {
		n := 1 + a.IntN(len(runes))
		pieces, runes = append(pieces, string(runes[:n])), runes[n:]
	}
	return pieces
}

func (a *author) reply(upstream string) w.Reply {
	reply := w.Reply{Stop: []string{"end", "end", "length", "refusal"}[a.IntN(4)], Usage: w.Usage{Input: 100 + a.IntN(99), Cached: a.IntN(99), Output: a.IntN(99)}}
	if a.IntN(2) == 0 {
		reply.Items = append(reply.Items, w.Item{Kind: "thought", Text: a.text(), Signature: a.text()})
	}
	calls := a.IntN(4)
	if calls == 0 || a.IntN(2) == 0 {
		reply.Items = append(reply.Items, w.Say("text", a.text()))
	}
	for range calls {
		a.calls++
		call := w.Call(fmt.Sprint("id", a.calls), []string{"f", "g"}[a.IntN(2)], w.JSON(w.Object{a.text(): a.text(), "n": []int{a.IntN(9)}}))
		if upstream == w.Chat && a.IntN(3) == 0 {
			call.Signature = a.text()
		}
		reply.Items, reply.Stop = append(reply.Items, call), "calls"
	}
	return reply
}

// body is a reply as a provider might send it.
func (a *author) body(reply w.Reply, upstream string) answer {
	events, end := reply.Stream(upstream, a.split)
	body := strings.Join(append(events, end...), "")
	if a.IntN(5) == 0 {
		body = w.JSON(reply.Whole(upstream))
	}
	return func(*http.Request) *http.Response {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(w.InPieces(a.Rand, body, 1<<a.IntN(9)))}
	}
}

// The client keeps what the bridge tells it, and the provider must get back just what it said.
func TestRandomConversationsSurviveEveryPair(t *testing.T) {
	allPairs(t, func(r *rig) {
		for seed := uint64(0); seed < 12 && !r.Failed(); seed++ {
			r.Log("seed", seed)
			a := &author{Rand: rand.New(rand.NewPCG(seed, 1))}
			truth := []w.Item{w.Say("system", a.text()), w.Say("user", a.text())}
			kept := slices.Clone(truth)
			for range 1 + a.IntN(5) {
				said := a.reply(r.upstream)
				r.answer(a.body(said, r.upstream))
				heard := r.ask(r.tools("{}", "f", "g"), kept...)
				r.equal(w.Outline(r.seen()), w.Outline(truth))
				r.equal(w.Outline(heard.Shown()), w.Outline(said.Shown()))
				r.equal(fmt.Sprint(heard.Stop, heard.Usage), fmt.Sprint(said.Stop, said.Usage))
				var next []w.Item
				for _, it := range said.Items {
					if it.ID != "" {
						next = append(next, w.Result(it.ID, a.text()))
					}
				}
				if next == nil || a.IntN(3) == 0 {
					next = append(next, w.Say("user", a.text()))
				}
				truth, kept = slices.Concat(truth, said.Items, next), slices.Concat(kept, heard.Items, next)
			}
		}
	})
}

func TestNoCutBeforeTheEndIsASuccess(t *testing.T) {
	reply := w.Reply{Stop: "calls", Items: []w.Item{signed[0], w.Say("text", "é"), w.Call("a", "f", `{"p":1}`)}}
	allPairs(t, func(r *rig) {
		events, end := reply.Stream(r.upstream, strings.Fields)
		// Between them, the clients of one provider try every byte.
		first := 2*slices.Index(w.Protocols, r.client) + map[bool]int{true: 1}[r.stream]
		for _, body := range []string{strings.Join(events, "") + strings.TrimSpace(end[0]), w.JSON(reply.Whole(r.upstream))} {
			for n := first; n < len(body); n += 6 {
				r.answer(raw(200, body[:n]))
				if _, err := w.ReadReply(r.client, r.post("", hi).Body.String()); !errors.Is(err, w.ErrReported) {
					r.Fatalf("%v after:\n%s", err, body[:n])
				}
			}
		}
	})
}
