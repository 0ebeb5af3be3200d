package probe

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/scripted"
)

func says(reply scripted.Reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = w.Write(reply.Stream(request))
	}
}

func refuses(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, `{"error":{"message":"no"}}`, status) }
}

func lists(id string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"data":[{"id":%q}]}`, id)
	}
}

func hangsUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestTheFirstLayerThatFailsIsNamed(t *testing.T) {
	calls, repeats := says(scripted.Use("look_up", "name", "code word")), says(scripted.Say("Marmalade!"))
	type script = []http.HandlerFunc
	for name, tc := range map[string]struct {
		// replies has the model list, and then the calls.
		replies  script
		want     Layer
		unlisted bool
		said     string
	}{
		"all is well":           {script{lists("coder:latest"), calls, repeats}, All, false, ""},
		"no model list":         {script{refuses(404), calls, repeats}, All, false, ""},
		"an alias":              {script{lists("other"), calls, repeats}, All, true, ""},
		"no answer":             {script{hangsUp}, Reach, false, "base_url"},
		"a redirect":            {script{refuses(404), refuses(308)}, Reach, false, "base_url"},
		"a refused key":         {script{refuses(401)}, Key, false, "Export a key"},
		"a public list":         {script{lists("coder"), refuses(401)}, Key, false, "Export a key"},
		"no credit":             {script{lists("coder"), refuses(402)}, Key, false, "credit"},
		"a misspelt model":      {script{lists("coder2"), refuses(400)}, Model, true, `did you mean "coder2"?`},
		"no list, and no model": {script{refuses(404), refuses(404)}, Model, false, "Name a model"},
		"tools are refused":     {script{lists("coder"), refuses(400)}, ToolCall, false, "--jinja"},
		"an outage":             {script{lists("coder"), refuses(503)}, ToolCall, false, "later"},
		"no call":               {script{lists("coder"), repeats}, ToolCall, false, "without calling"},
		"another tool":          {script{lists("coder"), says(scripted.Use("shell"))}, ToolCall, false, "cannot be run"},
		"the result is refused": {script{lists("other"), calls, refuses(400)}, ToolCall, true, "result back"},
		"the result is ignored": {script{lists("coder"), calls, calls}, ToolCall, false, "did not use"},
	} {
		t.Run(name, func(t *testing.T) {
			replies := make(chan http.HandlerFunc, len(tc.replies))
			for _, reply := range tc.replies {
				replies <- reply
			}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				select {
				case reply := <-replies:
					reply(w, r)
				default:
					t.Errorf("one request too many: %s", r.URL)
				}
			}))
			defer server.Close()
			routing := bridge.Config{Providers: map[string]bridge.Provider{"lan": {BaseURL: server.URL, Retries: new(0)}}}
			got := Try(t.Context(), routing, bridge.Model{Provider: "lan", Model: "coder", Fallback: []string{"lan/spare"}})
			if got.Failed != tc.want || got.Unlisted != tc.unlisted || !strings.Contains(fmt.Sprint(got.Err, got.Next), tc.said) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestHTTPSToAPlainServerIsAFailureToReachIt(t *testing.T) {
	server := httptest.NewServer(lists("coder"))
	defer server.Close()
	routing := bridge.Config{Providers: map[string]bridge.Provider{"lan": {BaseURL: strings.Replace(server.URL, "http", "https", 1)}}}
	if got := Try(t.Context(), routing, bridge.Model{Provider: "lan", Model: "coder"}); got.Failed != Reach || !strings.Contains(got.Next, "http or https") {
		t.Errorf("got %+v", got)
	}
}
