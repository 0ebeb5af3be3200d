package bridge_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

// Each codec's tests pin what its transcripts mean. Here every client must be told the same.
func TestEveryClientAgreesWithEveryTranscript(t *testing.T) {
	for _, upstream := range w.Protocols {
		paths, err := filepath.Glob("internal/" + upstream + "/testdata/*.sse")
		if err != nil || len(paths) == 0 {
			t.Fatalf("no transcripts of %s: %v", upstream, err)
		}
		for _, path := range paths {
			body, err := os.ReadFile(path)
			want, missing := os.ReadFile(strings.TrimSuffix(path, ".sse") + ".want")
			if err = errors.Join(err, missing); err != nil {
				t.Fatal(err)
			}
			t.Run(filepath.Base(path), func(t *testing.T) {
				pairs(t, "", upstream, func(r *rig) {
					r.answer(raw(200, string(body)))
					r.agreesWith(string(want))
				})
			})
		}
	}
}

func (r *rig) agreesWith(narration string) {
	got := r.post("", hi)
	reply, err := w.ReadReply(r.client, got.Body.String())
	want, stop := map[string]string{}, ""
	var broken bool
	for line := range strings.Lines(narration) {
		switch words := strings.SplitN(line, " ", 3); words[0] {
		case "done":
			item := w.Parse(words[2])
			kind := map[string]string{"message": "text", "reasoning": "thought", "function_call": "call"}[item.Str("type")]
			broken = broken || kind == "call" && !json.Valid([]byte(item.Str("arguments")))
			want[kind] += item.Str("name") + item.Str("content.0.text")
		case "completed":
			stop = map[string]string{"end": "end", "tool_call": "calls", "max_output_tokens": "length", "content_filter": "refusal"}[words[1]]
		}
	}
	if broken && r.stream && r.client == w.Messages {
		stop = "" // Such a client would run what it could make out of the call.
	}
	if stop == "" && errors.Is(err, w.ErrReported) && (r.stream || got.Code >= 400) {
		return
	}
	if err != nil || stop == "" {
		r.Fatalf("status %d, error %v, want stop %q:\n%s", got.Code, err, stop, got.Body)
	}
	r.equal(reply.Stop, stop)
	told := map[string]string{}
	for _, it := range reply.Items {
		switch {
		case it.Name != "" && (stop == "calls" || w.Parse(it.Text).Value == nil):
			told["call"] += it.Name // A stream cannot take back a whole call that came before the cut.
		case it.Name == "" && !strings.HasPrefix(it.Text, "<server_") && !strings.HasPrefix(it.Text, "<web_"):
			told[it.Kind] += it.Text
		}
	}
	for _, kind := range []string{"text", "thought", "call"} {
		r.equal(told[kind], want[kind])
	}
}

func TestReasoningTextAndCallsArriveInOrder(t *testing.T) {
	items := []w.Item{w.Say("thought", "hm"), w.Say("text", "so"), w.Call("a", "f", `{"p":1}`), w.Call("b", "g", "")}
	allPairs(t, func(r *rig) {
		r.answer(says(w.Reply{Items: items, Stop: "end"}))
		reply := r.ask("", hi)
		r.equal(w.Outline(reply.Shown()), `thought hm | text so | call a f {"p":1} | call b g {}`)
		r.equal(reply.Stop, "calls")
	})
}

func TestFinishReasonThatComesTwiceEndsTheReplyOnce(t *testing.T) {
	pairs(t, "", w.Chat, func(r *rig) {
		r.answer(breaksOff(hello, strings.Repeat(`data: {"choices":[{"finish_reason":"stop"}]}`+"\n\n", 2)))
		r.equal(r.ask("", hi).Stop, "end")
	})
}

func TestCallIDFromAnEarlierTurnIsReplaced(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.answer(calling(callA, w.Call("", "f", "{}"), w.Call(strings.Repeat("é", 70), "f", "{}")))
		ids := map[string]bool{"a": true, "": true}
		for _, call := range r.ask("", hi, callA, outA).Items {
			ids[call.ID] = true
			r.equal(len(call.ID) <= 64 && strings.Trim(call.ID, "abcdefghijklmnopqrstuvwxyz0123456789_-") == "", true)
		}
		r.equal(len(ids), 5)
	})
}

func TestCachedTokensAreCountedOnce(t *testing.T) {
	allPairs(t, func(r *rig) {
		usage := w.Usage{Input: 100, Cached: 80, Output: 2}
		r.answer(says(w.Reply{Items: hello.Items, Usage: usage}))
		r.equal(r.ask("", hi).Usage, usage)
		r.holds(r.post("", hi).Body.String(), by(r.client, `"prompt_tokens":100`, `"input_tokens":100`, `"input_tokens":20`))
		r.equal(r.calls[0].Usage.CachedTokens, 80)
	})
}

func TestUsageIsWholeEvenIfTheProviderGaveNone(t *testing.T) {
	pairs(t, "", w.Chat, func(r *rig) {
		r.answer(breaksOff(hello, "data: [DONE]\n\n"))
		openAI := []string{`"cached_tokens":0`, `"reasoning_tokens":0`, `"total_tokens":0`}
		r.holds(r.post("", hi).Body.String(), by(r.client, openAI, openAI, []string{`"usage":{"input_tokens":0`, `"output_tokens":0`})...)
	})
}

func TestBodyIsReadAsWhatItIsWhateverItsLabel(t *testing.T) {
	allPairs(t, func(r *rig) {
		body, end := hello.Stream(r.upstream, w.Halves)
		events := strings.Join(append(body, end...), "")
		for _, a := range []answer{
			raw(200, events, "Content-Type", "application/json"),
			raw(200, w.JSON(hello.Whole(r.upstream)), "Content-Type", "text/event-stream"),
			raw(200, ": hi\n\n"+strings.NewReplacer("data: {", "data:{\r\ndata:", "\n", "\r\n").Replace(events)),
		} {
			r.answer(a)
			r.equal(w.Outline(r.ask("", hi).Items), "text hello")
		}
	})
}

func TestVeryLongLineArrivesWhole(t *testing.T) {
	text := strings.Repeat("é", 1<<19)
	for _, protocol := range w.Protocols {
		r := newRig(t, protocol, protocol)
		r.answer(says(w.Reply{Items: []w.Item{w.Say("text", text)}}))
		r.equal(r.ask("", hi).Items[0].Text == text, true)
	}
}

func TestHalfACallIsNeverRunnable(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.answer(says(w.Reply{Items: []w.Item{w.Say("text", "so"), w.Call("a", "f", `{"p":`)}, Stop: "length"}))
		reply := r.ask("", hi)
		r.equal(w.Outline(reply.Items), "text so")
		r.equal(reply.Stop, "length")
	})
}

func TestRefusalIsNoNormalStop(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.answer(says(w.Reply{Items: hello.Items, Stop: "refusal"}))
		r.equal(r.ask("", hi).Stop, "refusal")
	})
}

// fails returns the body of a reply that the client must see as a failure.
func (r *rig) fails(status int, fields string, items ...w.Item) string {
	r.Helper()
	got := r.post(fields, items...)
	if _, err := w.ReadReply(r.client, got.Body.String()); !errors.Is(err, w.ErrReported) || got.Code != status {
		r.Errorf("status %d, %v, want %d and a reported error:\n%s", got.Code, err, status, got.Body)
	}
	return got.Body.String()
}

// unlessStreamed is the status of a failure that comes after some output.
func (r *rig) unlessStreamed(status int) int {
	if r.stream {
		return http.StatusOK
	}
	return status
}

func TestErrorInsideAStreamIsAnError(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.answer(breaksOff(hello, w.Failures[r.upstream]))
		r.holds(r.fails(r.unlessStreamed(by(r.upstream, 502, 503, 503)), "", hi), "on fire", by(r.client, `"code":"server_error"`, `"code":"server_error"`, "api_error"))
	})
}

func TestCutStreamIsAnError(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.answer(breaksOff(hello, ""))
		r.holds(r.fails(r.unlessStreamed(503), "", hi), "ended before")
	})
}

func TestSuccessfulStatusWithAnErrorBodyIsAnHTTPError(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.answer(raw(200, `{"base_resp":{"status_code":1008,"status_msg":"no money"}}`), raw(200, "<html><h1>Log in</h1></html>"))
		r.holds(r.fails(by(r.client, 429, 429, 402), "", hi), "no money")
		r.holds(r.fails(503, "", hi), "Log in", "!<h1>")
	})
}

func TestRateLimitKeepsItsStatusAndWait(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.answer(raw(429, `{"error":{"message":"slow down"}}`, "Retry-After", "7"), raw(429, ""))
		for _, wait := range []string{"7", "5"} {
			got := r.post("", hi)
			r.equal(got.Code, 429)
			r.equal(got.Header().Get("Retry-After"), wait)
			r.holds(got.Body.String(), "rate_limit_error")
		}
	})
}

func TestRateLimitInsideAStreamIsWordedForCodex(t *testing.T) {
	r := newRig(t, w.Responses, w.Chat)
	r.answer(breaksOff(hello, `data: {"error":{"code":429,"message":"retry after 7s"}}`+"\n\n"))
	r.holds(r.fails(200, streamed, hi), `"code":"rate_limit_exceeded"`, "try again in 7s")
}

// overflows checks that the client is told of an overflow in the words it acts on.
func (r *rig) overflows(items ...w.Item) {
	r.Helper()
	r.holds(r.fails(by(r.client, 400, r.unlessStreamed(400), 400), "", items...),
		by(r.client, `"code":"context_length_exceeded"`, `"code":"context_length_exceeded"`, `"message":"prompt is too long`))
}

func TestOverflowIsPutInEachClientsWords(t *testing.T) {
	allPairs(t, func(r *rig) {
		for _, a := range []answer{raw(400, `{"error":{"message":"maximum context length is 8192 tokens"}}`), raw(500, "Context size has been exceeded.")} {
			r.answer(a)
			r.overflows(hi)
		}
	})
}

func TestOtherThingsThatAreTooLongAreNoOverflow(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.answer(raw(400, `{"error":{"message":"function.name: string too long"}}`))
		r.holds(r.fails(400, "", hi), "string too long", "!context_length_exceeded", "!prompt is too long")
	})
}

func TestHalfAFreeformCallFailsTheReply(t *testing.T) {
	r := newRig(t, w.Responses, w.Chat)
	r.answer(raw(200, `data: {"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{\"input\":\"ha"}}]},"finish_reason":"tool_calls"}]}`))
	r.equal(r.post(`"tools":[{"type":"custom","name":"f"}]`, hi).Code, http.StatusServiceUnavailable)
}

func TestTokensOfACutReplyAreRecorded(t *testing.T) {
	r := newRig(t, w.Chat, w.Messages)
	r.answer(raw(200, `data: {"type":"message_start","message":{"usage":{"input_tokens":90000}}}`+"\n\n"))
	r.post("", hi)
	r.equal(r.calls[0].Usage.InputTokens, 90000)
	r.equal(r.calls[0].Err != nil, true)
}
