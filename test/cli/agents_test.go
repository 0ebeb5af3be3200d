//go:build unix

package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestAgents has an embedding server at $EMBEDDINGS.
func TestAgents(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(embedByTopic))
	t.Cleanup(server.Close)
	p := params("testdata/agents")
	p.Setup = func(env *testscript.Env) error {
		env.Vars = append(env.Vars, "EMBEDDINGS="+server.URL)
		return setUp(env)
	}
	testscript.Run(t, p)
}

// embedByTopic knows that hackers have to do with vulnerabilities. Its model "down" is.
func embedByTopic(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model string
		Input []string
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.Model == "down" {
		http.Error(w, `{"error":{"message":"out of order"}}`, http.StatusServiceUnavailable)
		return
	}
	var data []map[string]any
	for i, text := range request.Input {
		vector := []float32{0, 1}
		if regexp.MustCompile(`hacker|vulnerabilit`).MatchString(text) {
			vector[0] = 1
		}
		data = append(data, map[string]any{"index": i, "embedding": vector})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
}
