//go:build e2e

package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/agentcli"
)

type object = map[string]any

// What each reply says that it used.
const inputTokens, outputTokens = 1000, 20

// reply is one turn of the scripted model.
type reply struct {
	text  string
	calls []action
	// cut ends the stream before its finish_reason, and before the last lost deltas.
	cut  bool
	lost int
	// refusal replaces the stream with a 400.
	refusal string
}

// provider serves Chat Completions alone. Its last reply is repeated.
type provider struct {
	t *testing.T

	mu       sync.Mutex
	script   []reply
	requests []*request
	thoughts map[string]string
	called   []string
}

// serve puts a server in front of a provider. Clients know its model by the given name.
func serve(t *testing.T, name string, env ...string) (*agentcli.Served, *provider) {
	return serveWith(t, name, "", env...)
}

func serveWith(t *testing.T, name, config string, env ...string) (*agentcli.Served, *provider) {
	p := &provider{t: t, thoughts: map[string]string{}}
	upstream := httptest.NewServer(p)
	t.Cleanup(upstream.Close)
	return agentcli.Serve(t, upstream.URL, config+fmt.Sprintf(`
model: %q
providers: {strict: {base_url: %q, api_key_env: OPENAI_API_KEY}}
model_map: {%[1]q: {provider: strict, model: scripted, context_window: 128000}}`, name, upstream.URL+"/v1"), env...), p
}

func (p *provider) load(script ...reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.script = script
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.answer(w, r); err != nil {
		p.t.Errorf("the provider refused request %d: %v", len(p.requests)+1, err)
		refuse(w, err.Error())
	}
}

func refuse(w http.ResponseWriter, why string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	fmt.Fprint(w, asJSON(object{"error": object{"type": "invalid_request_error", "message": why}}))
}

func (p *provider) answer(w http.ResponseWriter, r *http.Request) error {
	if key := r.Header.Get("Authorization"); r.URL.Path != "/v1/chat/completions" || key != "Bearer dummy-key-for-tests" {
		return fmt.Errorf("nothing is served at %s for the key %q", r.URL.Path, key)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	req, err := parse(body, p.thoughts)
	if err != nil {
		return err
	}
	if req.Model != "scripted" || !req.Stream {
		return fmt.Errorf("only streams of the model scripted are served, and not %q", req.Model)
	}
	next := p.script[min(len(p.requests), len(p.script)-1)]
	deltas, err := p.deltas(next, req)
	if err != nil {
		return err
	}
	p.requests = append(p.requests, req)
	if next.refusal != "" {
		refuse(w, next.refusal)
	} else {
		stream(w, next, deltas, req.StreamOptions.IncludeUsage)
	}
	return nil
}

// deltas cuts a reply as small as a model's tokens.
func (p *provider) deltas(next reply, req *request) ([]object, error) {
	thought := fmt.Sprintf("This is turn %d; let me think.\n", len(p.requests)+1)
	deltas := []object{{"role": "assistant", "content": ""}}
	for _, piece := range pieces(thought) {
		deltas = append(deltas, object{"reasoning_content": piece})
	}
	for _, piece := range pieces(next.text) {
		deltas = append(deltas, object{"content": piece})
	}
	for i, act := range next.calls {
		name, arguments, err := act.choose(req.Tools)
		if err != nil {
			return nil, err
		}
		id := fmt.Sprintf("call_%d", len(p.called))
		p.thoughts[id], p.called = thought, append(p.called, name)
		deltas = append(deltas, object{"tool_calls": []object{{"index": i, "id": id, "type": "function", "function": object{"name": name, "arguments": ""}}}})
		for _, piece := range pieces(asJSON(arguments)) {
			deltas = append(deltas, object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	return deltas, nil
}

func stream(w http.ResponseWriter, next reply, deltas []object, withUsage bool) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(usage object, choices ...object) {
		fmt.Fprintf(w, "data: %s\n\n", asJSON(object{
			"id": "chatcmpl-1", "object": "chat.completion.chunk", "model": "scripted", "choices": append([]object{}, choices...), "usage": usage,
		}))
		w.(http.Flusher).Flush()
	}
	for _, delta := range deltas[:len(deltas)-next.lost] {
		send(nil, object{"index": 0, "delta": delta})
	}
	if next.cut {
		return
	}
	finish := "stop"
	if len(next.calls) > 0 {
		finish = "tool_calls"
	}
	send(nil, object{"index": 0, "delta": object{}, "finish_reason": finish})
	if withUsage {
		send(object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens, "total_tokens": inputTokens + outputTokens})
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func pieces(text string) (list []string) {
	for piece := range slices.Chunk([]rune(text), 5) {
		list = append(list, string(piece))
	}
	return list
}

func asJSON(value any) string {
	data, _ := json.Marshal(value) // Only maps, lists, strings and numbers come here.
	return string(data)
}

// seen returns the requests that were accepted, and the tools that were called.
func (p *provider) seen() ([]*request, string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests, strings.Join(p.called, " ")
}

// result is what came back for the model's nth call, from 0.
func (r *request) result(n int) string {
	for _, m := range r.Messages {
		if m.ToolCallID == fmt.Sprintf("call_%d", n) {
			return m.Content
		}
	}
	return ""
}

func (r *request) mentions(text string) bool {
	return slices.ContainsFunc(r.Messages, func(m message) bool { return strings.Contains(m.Content, text) })
}
