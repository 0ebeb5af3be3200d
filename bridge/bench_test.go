package bridge_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
)

// replayer answers every request with one stream.
type replayer string

func (r replayer) RoundTrip(request *http.Request) (*http.Response, error) {
	_, err := io.Copy(io.Discard, request.Body)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(r)))}, err
}

// longConversation has turns of one call and a 2 KB result that needs escaping.
func longConversation(path string, turns int) []byte {
	result := strings.Repeat(`1:\tlog.Printf(\"failed: %v\\n\", err) // 检查错误\n`, 36)
	list, turn := `"input"`, `,{"type":"function_call","call_id":"c%[1]d","name":"f","arguments":"{\"n\":%[1]d}"},`+
		`{"type":"function_call_output","call_id":"c%[1]d","output":"%[2]s"}`
	if path == "messages" {
		list, turn = `"messages"`, `,{"role":"assistant","content":[{"type":"tool_use","id":"c%[1]d","name":"f","input":{"n":%[1]d}}]},`+
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c%[1]d","content":"%[2]s"}]}`
	}
	body := []byte(`{"model":"m","stream":true,"store":false,` + list + `:[{"role":"user","content":"Go."}`)
	for i := range turns {
		body = fmt.Appendf(body, turn, i, result)
	}
	return append(body, "]}"...)
}

// BenchmarkTranslate times the two hot paths with no socket: a long request, and a long reply.
func BenchmarkTranslate(b *testing.B) {
	const delta = `data: {"id":"1","object":"chat.completion.chunk","model":"m","choices":[{"index":0,"delta":{"content":"word "}}]}` + "\n\n"
	for _, path := range []string{"responses", "messages"} {
		for _, size := range []struct{ turns, deltas int }{{100, 1}, {1000, 1}, {0, 200}} {
			b.Run(fmt.Sprintf("%s/turns=%d/deltas=%d", path, size.turns, size.deltas), func(b *testing.B) {
				models, err := bridge.New(bridge.Config{
					Providers:  map[string]bridge.Provider{"p": {BaseURL: "http://p.test"}},
					HTTPClient: &http.Client{Transport: replayer(strings.Repeat(delta, size.deltas) + "data: [DONE]\n\n")},
				})
				if err != nil {
					b.Fatal(err)
				}
				handler, body := bridge.NewHandler(models, bridge.HandlerOptions{}), longConversation(path, size.turns)
				b.ReportAllocs()
				for b.Loop() {
					reply := httptest.NewRecorder()
					handler.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/v1/"+path, bytes.NewReader(body)))
					if reply.Code != http.StatusOK {
						b.Fatal(reply.Body)
					}
				}
			})
		}
	}
}
