// Package conformance_test holds the bridge to the vendors' own SDKs and
// schemas. It is a module of its own to keep those out of the product's go.mod.
package conformance_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

// scene is what a provider says, and what a client must make of it.
type scene struct {
	reply w.Reply
	// want is the items shown, and the stop; or "" for an error.
	want   string
	fields string
}

func scenes(client, upstream string) map[string]scene {
	text, thought := w.Say("text", "héllo"), w.Item{Kind: "thought", Text: "hm", Signature: "S"}
	a, b := w.Call("a", "f", `{"p":1}`), w.Call("b", "f", "")
	signed := a
	signed.Signature = "S"
	reply := func(stop string, items ...w.Item) w.Reply {
		return w.Reply{Items: items, Stop: stop, Usage: w.Usage{Input: 100, Cached: 80, Output: 9}}
	}
	all := map[string]scene{
		"text":               {reply: reply("end", text), want: "text héllo: end"},
		"reasoning":          {reply: reply("end", thought, text), want: "thought hm | text héllo: end"},
		"parallel calls":     {reply: reply("calls", text, a, b), want: `text héllo | call a f {"p":1} | call b f {}: calls`},
		"carried signatures": {reply: reply("calls", thought, w.Item{Kind: "thought", Signature: "R"}, signed), want: `thought hm | call a f {"p":1}: calls`},
		"cut in a call":      {reply: reply("length", text, w.Call("a", "f", `{"p":`)), want: "text héllo: length"},
		"refusal":            {reply: reply("refusal", text), want: "text héllo: refusal"},
		"error":              {reply: reply("", text)},
	}
	custom, named := w.Call("a", "patch", `{"input":"+x"}`), w.Call("b", "n__f", "{}")
	if upstream == w.Responses {
		custom, named = w.Item{Kind: "custom", ID: "a", Name: "patch", Text: "+x"}, w.Item{Kind: "call", ID: "b", Namespace: "n", Name: "f", Text: "{}"}
	}
	switch client {
	case w.Responses:
		all["custom and namespaced calls"] = scene{reply("calls", custom, named), "custom a patch +x | call b n f {}: calls",
			`"tools":[{"type":"custom","name":"patch"},{"type":"namespace","name":"n","description":"d","tools":[{"type":"function","name":"f"}]}]`}
	case w.Chat:
		all["custom call"] = scene{reply("calls", custom), "call a patch +x: calls", `"tools":[{"type":"custom","custom":{"name":"patch"}}]`}
	}
	return all
}

// stage is a bridge on a loopback port, whose provider plays a scene in memory.
type stage struct {
	scene
	client, upstream, url string
	sent                  chan string
}

func (s *stage) RoundTrip(request *http.Request) (*http.Response, error) {
	sent, err := io.ReadAll(request.Body)
	s.sent <- string(sent)
	body, end := s.reply.Stream(s.upstream, w.Halves)
	if s.want == "" {
		end = []string{w.Failures[s.upstream]}
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(strings.Join(append(body, end...), "")))}, err
}

func eachScene(t *testing.T, client string, test func(*testing.T, *stage)) {
	for _, upstream := range w.Protocols {
		for name, scene := range scenes(client, upstream) {
			t.Run(client+" on "+upstream+" "+name, func(t *testing.T) {
				s := &stage{scene: scene, client: client, upstream: upstream, sent: make(chan string, 16)}
				b, err := bridge.New(bridge.Config{
					Providers: map[string]bridge.Provider{"p": {BaseURL: "http://p.test", Protocol: upstream, Retries: new(0)}},
					// Anthropic's schema describes only its current models.
					Models:     map[string]bridge.Model{"m": {Provider: "p", Model: map[bool]string{true: "claude-opus-5-6", false: "m"}[upstream == w.Messages]}},
					HTTPClient: &http.Client{Transport: s},
				})
				if err != nil {
					t.Fatal(err)
				}
				server := httptest.NewServer(bridge.NewHandler(b, bridge.HandlerOptions{}))
				defer server.Close()
				s.url = server.URL
				test(t, s)
			})
		}
	}
}

func (s *stage) body(fields string, items ...w.Item) string {
	return w.Request(s.client, strings.Trim(fields+","+s.fields, ","), append([]w.Item{w.Say("system", "s"), w.Say("user", "hi")}, items...)...)
}

func (s *stage) streamBody() string {
	if s.client == w.Chat {
		return s.body(`"stream":true,"stream_options":{"include_usage":true}`)
	}
	return s.body(`"stream":true`)
}

// judge takes what an SDK assembled, in the form of a reply that was not streamed.
func (s *stage) judge(t *testing.T, assembled string, failure error) {
	t.Helper()
	if s.want == "" {
		if failure == nil || !strings.Contains(failure.Error(), "on fire") {
			t.Errorf("got %v, want the provider's error", failure)
		}
		return
	}
	reply, err := w.ReadReply(s.client, assembled)
	if failure != nil || err != nil {
		t.Fatal(failure, err, assembled)
	}
	items := reply.Shown()
	// Accumulators keep the beginning of a call that was cut, as they do with the vendors' own streams.
	if last := len(items) - 1; reply.Stop == "length" && s.client != w.Responses && last >= 0 && items[last].Kind == "call" {
		items = items[:last]
	}
	want := s.want
	if s.client == w.Chat {
		if len(items) == 1 && items[0].Kind == "custom" {
			items[0].Kind = "call" // A stream gives both forms, and not every SDK keeps the second.
		}
		// Reasoning is no part of Chat Completions, so no SDK joins it.
		if want = strings.TrimPrefix(want, "thought hm | "); len(items) > 0 && items[0].Kind == "thought" {
			items = items[1:]
		}
	}
	if got := w.Outline(items) + ": " + reply.Stop; got != want || reply.Usage != s.reply.Usage {
		t.Errorf("got %s %v, want %s, in %s", got, reply.Usage, want, assembled)
	}
}
