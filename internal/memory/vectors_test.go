package memory

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/embed"
)

func embedderAt(t *testing.T, url, model string) *embed.Embedder {
	b, err := bridge.New(bridge.Config{Providers: map[string]bridge.Provider{"lan": {BaseURL: url}}})
	must(t, err)
	return embed.New(b, "lan/"+model)
}

func TestNotesAreFoundByMeaningWhileTheModelAnswers(t *testing.T) {
	var asked atomic.Int32
	// Like some real models, this one finds any two texts much alike.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		var data []any
		for _, text := range request.Input {
			count := func(a, b string) int { return strings.Count(text, a) + strings.Count(text, b) }
			data = append(data, map[string]any{"embedding": []int{3, count("bill", "invoice"), count("login", "password")}})
			asked.Add(1)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	defer server.Close()
	s := newStore(t, map[string]string{"a": "An invoice is in cents.", "b": "A password is hashed."})
	s.Embedder = embedderAt(t, server.URL, "one")
	search := func(query string, texts int, want ...string) {
		t.Helper()
		if found := finds(t, s, query, want...); found.Warning != "" || int(asked.Swap(0)) != texts {
			t.Fatalf("%q did not embed %d texts. %s", query, texts, found.Warning)
		}
	}
	search("bill", 3+len(strangers), "a")
	search("weather", 1)
	save(t, s, "a", "A password again.")
	search("bill", 2)
	s.Embedder = embedderAt(t, server.URL, "another")
	search("login", 3+len(strangers), "a", "b")
	if finds(t, s.Offline(), "login"); asked.Load() != 0 {
		t.Error("an offline search asked the model")
	}
	server.Close()
	if found := finds(t, s, "hash", "b"); !strings.Contains(found.Warning, "words alone") {
		t.Errorf("the warning is %q", found.Warning)
	}
}
