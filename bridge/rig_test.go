package bridge_test

import (
	"bytes"
	"cmp"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

const (
	providerKey = "provider-secret"
	clientKey   = "client-secret"
	streamed    = `"stream":true`
)

var (
	hi    = w.Say("user", "hi")
	hello = w.Reply{Items: []w.Item{w.Say("text", "hello")}}
)

// rig is a Handler between a client and providers that answer in memory. The
// model "m" is "real" at the provider "p".
type rig struct {
	*testing.T
	client, upstream string
	stream           bool
	bridge           *bridge.Bridge
	handler          *bridge.Handler
	// answers are given in order, and the last one repeats.
	answers  []answer
	requests []*http.Request
	bodies   []string
	log      bytes.Buffer
	traces   []string
	calls    []bridge.Call
}

type answer func(*http.Request) *http.Response

type option func(*bridge.Config)

func newRig(t *testing.T, client, upstream string, options ...option) *rig {
	t.Helper()
	r := &rig{T: t, client: client, upstream: upstream, answers: []answer{says(hello)}}
	r.bridge = r.newBridge(options...)
	r.handler = bridge.NewHandler(r.bridge, bridge.HandlerOptions{
		Logger: slog.New(slog.NewTextHandler(&r.log, nil)),
		Record: func(call bridge.Call) { r.calls = append(r.calls, call) },
		Trace:  func(trace bridge.Trace) { r.traces = append(r.traces, trace.Stage+" "+string(trace.Body)) },
	})
	return r
}

func (r *rig) newBridge(options ...option) *bridge.Bridge {
	r.Helper()
	config := bridge.Config{
		Providers:  map[string]bridge.Provider{"p": {BaseURL: "http://p.test", Protocol: r.upstream, APIKeyEnv: "P_KEY", Retries: new(0)}},
		Models:     map[string]bridge.Model{"m": {Provider: "p", Model: "real"}},
		Getenv:     func(name string) string { return map[string]string{"P_KEY": providerKey}[name] },
		HTTPClient: &http.Client{Transport: r},
	}
	for _, apply := range options {
		apply(&config)
	}
	b, err := bridge.New(config)
	if err != nil {
		r.Fatal(err)
	}
	return b
}

// preset moves a preset to where "p" was, and "m" with it.
func preset(name string) option {
	return func(c *bridge.Config) {
		c.Providers = map[string]bridge.Provider{name: c.Providers["p"]}
		c.Models["m"] = bridge.Model{Provider: name, Model: "real"}
	}
}

func model(name string, m bridge.Model) option {
	return func(c *bridge.Config) {
		m.Provider, m.Model = cmp.Or(m.Provider, "p"), cmp.Or(m.Model, "real")
		c.Models[name] = m
	}
}

func provider(change func(*bridge.Provider)) option {
	return func(c *bridge.Config) {
		p := c.Providers["p"]
		change(&p)
		c.Providers["p"] = p
	}
}

func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // It is in memory.
	}
	r.requests, r.bodies = append(r.requests, request), append(r.bodies, string(body))
	next := r.answers[0]
	if len(r.answers) > 1 {
		r.answers = r.answers[1:]
	}
	return next(request), nil
}

func (r *rig) answer(answers ...answer) { r.answers = answers }

func raw(status int, body string, header ...string) answer {
	return func(request *http.Request) *http.Response {
		response := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: request}
		for pair := range slices.Chunk(header, 2) {
			response.Header.Set(pair[0], pair[1])
		}
		return response
	}
}

func spoken(request *http.Request) string {
	return w.Protocols[slices.IndexFunc(w.Protocols, func(p string) bool {
		return strings.HasSuffix(request.URL.Path, strings.TrimPrefix(w.Paths[p], "/v1"))
	})]
}

func says(reply w.Reply) answer {
	return func(request *http.Request) *http.Response {
		body, end := reply.Stream(spoken(request), w.Halves)
		return raw(http.StatusOK, strings.Join(append(body, end...), ""))(request)
	}
}

// breaksOff sends tail in place of the reply's end.
func breaksOff(reply w.Reply, tail string) answer {
	return func(request *http.Request) *http.Response {
		body, _ := reply.Stream(spoken(request), w.Halves)
		return raw(http.StatusOK, strings.Join(body, "")+tail)(request)
	}
}

func calling(calls ...w.Item) answer { return says(w.Reply{Items: calls, Stop: "calls"}) }

func (r *rig) request(fields string, items ...w.Item) *http.Request {
	if r.stream && r.client == w.Chat {
		fields = strings.Trim(`"stream_options":{"include_usage":true},`+fields, ",")
	}
	if r.stream {
		fields = strings.Trim(streamed+","+fields, ",")
	}
	request := httptest.NewRequestWithContext(r.Context(), http.MethodPost, w.Paths[r.client], strings.NewReader(w.Request(r.client, fields, items...)))
	request.Header.Set("Authorization", "Bearer "+clientKey)
	return request
}

func (r *rig) do(request *http.Request) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	r.handler.ServeHTTP(recorder, request)
	return recorder
}

func (r *rig) post(fields string, items ...w.Item) *httptest.ResponseRecorder {
	return r.do(r.request(fields, items...))
}

// ask fails the test unless the client gets a well-formed reply.
func (r *rig) ask(fields string, items ...w.Item) w.Reply {
	r.Helper()
	recorder := r.post(fields, items...)
	reply, err := w.ReadReply(r.client, recorder.Body.String())
	if err != nil || recorder.Code != http.StatusOK {
		r.Fatalf("status %d, %v:\n%s", recorder.Code, err, recorder.Body)
	}
	return reply
}

func (r *rig) sent() string { return r.bodies[len(r.bodies)-1] }

// seen is the conversation in the last request, which a strict provider must accept.
func (r *rig) seen() []w.Item {
	r.Helper()
	items, err := w.ReadRequest(spoken(r.requests[len(r.requests)-1]), r.sent())
	if err != nil {
		r.Fatalf("%v:\n%s", err, r.sent())
	}
	return items
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if got != want {
		r.Errorf("got:\n%+v\nwant:\n%+v", got, want)
	}
}

// holds checks that text has each piece, and none of those that start with "!".
func (r *rig) holds(text string, pieces ...string) {
	r.Helper()
	for _, piece := range pieces {
		if bare, banned := strings.CutPrefix(piece, "!"); strings.Contains(text, bare) == banned {
			r.Errorf("want %s in:\n%.3000s", piece, text)
		}
	}
}

// by picks a value for a protocol.
func by[T any](protocol string, chat, responses, messages T) T {
	return map[string]T{w.Chat: chat, w.Responses: responses, w.Messages: messages}[protocol]
}

// pairs runs a test for each client and upstream, streaming and not. "" stands for every protocol.
func pairs(t *testing.T, clients, upstreams string, test func(*rig), options ...option) {
	t.Helper()
	for _, client := range w.Protocols {
		for _, upstream := range w.Protocols {
			if clients != "" && !strings.Contains(clients, client) || upstreams != "" && !strings.Contains(upstreams, upstream) {
				continue
			}
			for mode, stream := range map[string]bool{"streamed": true, "whole": false} {
				t.Run(client+" to "+upstream+" "+mode, func(t *testing.T) {
					r := newRig(t, client, upstream, options...)
					r.stream = stream
					test(r)
				})
			}
		}
	}
}

func allPairs(t *testing.T, test func(*rig), options ...option) {
	t.Helper()
	pairs(t, "", "", test, options...)
}

// tools declares functions that take the given schema.
func (r *rig) tools(schema string, names ...string) string {
	for i, name := range names {
		names[i] = by(r.client, `{"type":"function","function":{"name":"`+name+`","parameters":`+schema+`}}`,
			`{"type":"function","name":"`+name+`","parameters":`+schema+`}`, `{"name":"`+name+`","input_schema":`+schema+`}`)
	}
	return `"tools":[` + strings.Join(names, ",") + `]`
}

func (r *rig) sentSchema() string {
	return w.JSON(w.Parse(r.sent()).At("tools.0." + by(r.upstream, "function.parameters", "parameters", "input_schema")).Value)
}
