package bridge_test

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ralphflow/ralphflow/bridge"
	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

// Any request is refused with a reason, or reaches the provider as JSON and is answered.
func FuzzRequest(f *testing.F) {
	for i, client := range w.Protocols {
		r := &rig{client: client}
		for j, fields := range []string{
			streamed, r.showImage(), r.tools(`{"type":"integer","anyOf":[{"const":1}],"items":[{}],"exclusiveMinimum":0}`, "f") + `,"tool_choice":null`,
			`"thinking":{"type":"enabled","budget_tokens":2000,"x":1},"reasoning":{"effort":"low","y":2},"stop":"a","temperature":1`,
			`"tools":[` + namespaced + `,{"type":"custom","name":"c","custom":{"name":"c"}},{"type":"web_search"}]`,
			`"text":{"format":{"type":"json_object"}},"response_format":{"type":"json_object"},"output_config":{"format":{"type":"json_schema","schema":{}}}`,
		} {
			f.Add(uint8(i), uint8(j), w.Request(client, fields, w.Say("system", "s"), hi, signed[0], w.Say("text", "t"), callA, outA))
		}
	}
	presets := []string{"p", "deepseek", "kimi", "gemini", "minimax", "openrouter"}
	f.Fuzz(func(t *testing.T, client, choice uint8, body string) {
		for _, upstream := range w.Protocols {
			r := newRig(t, w.Protocols[client%3], upstream, preset(presets[int(choice)%len(presets)]), func(c *bridge.Config) {
				limited := c.Models["m"]
				limited.ContextWindow = int(choice / 8 * 8)
				c.Models["*"], c.Models["m"] = limited, limited
			})
			request := r.request("")
			request.Body, request.ContentLength = io.NopCloser(strings.NewReader(body)), -1
			got := r.do(request)
			if _, err := w.ReadReply(r.client, got.Body.String()); err != nil && !errors.Is(err, w.ErrReported) || got.Code != 200 && got.Code != 400 {
				t.Fatalf("status %d, %v:\n%s", got.Code, err, got.Body)
			}
			for _, sent := range r.bodies {
				if !json.Valid([]byte(sent)) || !utf8.ValidString(sent) {
					t.Fatalf("sent %s", sent)
				}
			}
		}
	})
}

// Whatever a provider sends, each client gets a well-formed reply or a well-formed error.
func FuzzReply(f *testing.F) {
	for i, upstream := range w.Protocols {
		paths, _ := filepath.Glob("internal/" + upstream + "/testdata/*.sse") // The pattern is valid.
		for _, path := range paths {
			body, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(uint8(i), string(body))
		}
	}
	f.Fuzz(func(t *testing.T, upstream uint8, body string) {
		r := newRig(t, "", w.Protocols[upstream%3])
		r.answer(raw(200, body))
		for _, r.client = range w.Protocols {
			for _, r.stream = range []bool{true, false} {
				got := r.post("", hi).Body.String()
				if _, err := w.ReadReply(r.client, got); err != nil && !errors.Is(err, w.ErrReported) || !utf8.ValidString(got) {
					t.Fatalf("%v:\n%s", err, got)
				}
			}
		}
	})
}
