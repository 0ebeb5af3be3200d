//go:build live

package live

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/agentcli"
)

// socketVariable names the one way out of the client's network namespace, which leads to the model.
const socketVariable = "LIVE_SOCKET"

func TestClaudeCodeRunsARealModelsCall(t *testing.T) {
	if !agentcli.Isolated() {
		rerunBesideModel(t)
		return
	}
	// The model can learn the word only from a tool's result.
	const word = "marmalade"
	var returned atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})
	proxy.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", os.Getenv(socketVariable))
	}}
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		var request struct {
			Messages []struct{ Role, Content string }
		}
		_ = json.Unmarshal(body, &request) // The server judges the request.
		t.Logf("the model was sent %+v", request.Messages)
		for _, m := range request.Messages {
			if m.Role == "tool" && strings.Contains(m.Content, word) {
				returned.Store(true)
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	defer model.Close()

	s := agentcli.Serve(t, model.URL, `
model: small
providers: {llama: {base_url: "`+model.URL+`", idle_timeout: 30m}}
model_map: {small: {provider: llama, model: live, max_output_tokens: 150}}`, "API_TIMEOUT_MS=1800000")
	s.Patience = time.Hour
	s.Write("word.txt", word+"\n")
	outcome := s.Claude("Call the Bash tool with this command: tee copy.txt < word.txt",
		"--bare", "--tools", "Bash", "--max-turns", "2", "--system-prompt", "You run shell commands with the Bash tool.")
	if copied, err := os.ReadFile(filepath.Join(s.Dir, "copy.txt")); string(copied) != word+"\n" {
		t.Errorf("the command did not run: %q, %v", copied, err)
	}
	if !returned.Load() {
		t.Error("the command's output did not go back to the model")
	}
	if outcome.ExitCode != 0 {
		t.Errorf("the client ended with %+v", outcome)
	}
	if rows := s.Conversations(); len(rows) != 1 || rows[0].Name != outcome.Conversation || rows[0].Calls < 2 || rows[0].OutputTokens == 0 {
		t.Errorf("stats has %+v", rows)
	}
}

func rerunBesideModel(t *testing.T) {
	upstream, err := url.Parse(os.Getenv("LIVE_URL"))
	if err != nil || upstream.Host == "" {
		t.Fatal("LIVE_URL is not set: run `just live`")
	}
	socket := filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: &recorder{t: t, upstream: upstream}}}
	server.Start()
	defer server.Close()
	t.Setenv(socketVariable, socket)
	if err := agentcli.Rerun("-test.v", "-test.run=^"+t.Name()+"$"); err != nil {
		t.Error(err)
	}
}
