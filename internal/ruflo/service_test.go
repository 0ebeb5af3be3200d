package ruflo

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestARequestPassesFiveLoggedStages(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.checkReply(f.invoke("codex-v1", hello), 200, `"request_id":"r1"`, `"object":"chat.completion"`, `"content":"hi"`)
	f.checkEvents("received parsed forwarded adapted delivered")
	_, records := f.events()
	last := records[len(records)-1]
	if _, timed := last["duration_ms"].(float64); !timed || f.ids[0] != "r1" {
		t.Errorf("logged %v, sent the ids %q", last, f.ids)
	}
	f.checkJSON(string(encode([]any{last["request_id"], last["model"], last["input_tokens"], last["output_tokens"], last["status"]})),
		`["r1", "served", 7, 3, 200]`)
}

func TestTheModelIsTheInputsThenTheAdaptersThenTheDefault(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.invoke("codex-v1", hello)
	f.checkJSON(f.lastAsked(), hello)
	f.checkHas(f.log.String(), `"model":"usual"`)
	f.configure("  codex-v1: {model: configured}")
	f.invoke("codex-v1", hello)
	f.checkHas(f.lastAsked(), `"model":"configured"`)
	f.invoke("codex-v1", `{"model": "asked", `+hello[1:])
	f.checkHas(f.lastAsked(), `"model":"asked"`)
}

func TestABadRequestIsRefusedWithItsCause(t *testing.T) {
	f := newFixture(t, says("hi"))
	for body, want := range map[string]string{
		``:                                     "not one JSON object",
		`[]`:                                   "not one JSON object",
		`{} {}`:                                "not one JSON object",
		`{"input": `:                           "cannot be read as JSON",
		`{"input": {}}`:                        "names no adapter; the adapters are claude-code-local, codex-v1, passthrough",
		`{"adapter": "codex-v1"}`:              "has no input",
		`{"adapter": "codex-v2", "input": {}}`: `did you mean \"codex-v1\"`,
		`{"request_id": {}}`:                   "request_id must be a string",
		`{"request_id": "` + strings.Repeat("x", maxID+1) + `"}`:          "at most 256 bytes",
		`{"adapter": "codex-v1", "input": {}, "output_format": "action"}`: "openai-chat, action-object, tool-call-only",
		`{"adapter": "codex-v1", "input": {}, "output_format": 1}`:        "unknown output_format 1",
	} {
		f.checkReply(f.post(strings.NewReader(body)), 400, want, `"stage":"request"`)
	}
	w := httptest.NewRecorder()
	f.service.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/ruflo/invoke", nil))
	f.checkReply(w, 405, "only POST")
}

// endless is a body that never ends.
type endless struct {
	of   byte
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.of
	}
	e.read += len(p)
	return len(p), nil
}

func TestAbsurdBodiesAreRefusedWithoutBeingReadToTheEnd(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.checkReply(f.post(strings.NewReader("["+strings.Repeat("0,", maxTokens+1))), 400, "over 1000000 names, values")
	nested := &endless{of: '['}
	f.checkReply(f.post(nested), 400, "nests over 200 deep")
	if nested.read > 1<<16 {
		t.Errorf("read %d bytes", nested.read)
	}
	f.checkReply(f.post(io.MultiReader(strings.NewReader(`{"input": "`), &endless{of: 'x'})), 413, "over 64 MB")

	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/ruflo/invoke", &endless{of: '['})
	r.ContentLength = maxBody + 1
	f.service.ServeHTTP(w, r)
	f.checkReply(w, 413)
}

func TestARequestIDStaysTextInHeadersAndLogs(t *testing.T) {
	f := newFixture(t, says("hi"))
	for id, header := range map[string]string{`"a\r\nX-Other: é\u001b"`: "a%0D%0AX-Other: %C3%A9%1B", `12345678901234567890`: "12345678901234567890"} {
		w := f.post(strings.NewReader(`{"adapter": "passthrough", "input": ` + hello + `, "request_id": ` + id + `}`))
		f.checkReply(w, 200, `"request_id":"`+strings.Trim(id, `"`)+`"`)
		if up, down := f.ids[len(f.ids)-1], w.Header().Get(requestIDHeader); up != header || down != header {
			t.Errorf("sent %q upstream and %q back", up, down)
		}
	}
	f.checkEvents(strings.TrimSpace(strings.Repeat("received parsed forwarded adapted delivered ", 2)))
}

func TestARequestWithoutAnIDGetsOne(t *testing.T) {
	f := newFixture(t, says("hi"))
	w := f.post(strings.NewReader(`{"adapter": "passthrough", "input": ` + hello + `}`))
	if f.checkReply(w, 200, `"request_id":"`+f.ids[0]+`"`); f.ids[0] == "" {
		t.Error("the id is empty")
	}
}

func silence(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestASilentUpstreamIs503(t *testing.T) {
	f := newFixture(t, silence)
	f.configure("  codex-v1: {upstream_timeout: 10ms}")
	f.checkReply(f.invoke("codex-v1", hello), 503, `"stage":"upstream"`, "after 10ms", "upstream_timeout")
	f.checkEvents("received parsed failed delivered")
}

func TestAnOutageIs503AndAnyOtherUpstreamFailure500(t *testing.T) {
	for upstream, want := range map[int]int{200: 500, 400: 500, 401: 500, 500: 500, 429: 503, 503: 503, 504: 503} {
		t.Run(fmt.Sprint(upstream), func(t *testing.T) {
			f := newFixture(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", "7")
				w.WriteHeader(upstream)
				fmt.Fprint(w, `{"error": {"message": "the provider's words"}}`)
			})
			w := f.invoke("codex-v1", hello)
			if f.checkReply(w, want, `"stage":"upstream"`); upstream != 200 {
				f.checkHas(w.Body.String(), "the provider's words")
			}
			if want == 503 {
				f.checkHas(w.Header().Get("Retry-After"), "7")
			}
		})
	}
}

func TestCloseEndsRequestsAndRefusesMore(t *testing.T) {
	waiting := make(chan struct{})
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		close(waiting)
		silence(w, r)
	})
	go func() {
		<-waiting
		f.service.Close()
	}()
	for range 2 {
		f.checkReply(f.invoke("codex-v1", hello), 503, "is stopping")
	}
}
