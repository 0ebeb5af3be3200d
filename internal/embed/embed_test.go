package embed

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
)

func embedderFor(t *testing.T, handler http.HandlerFunc) *Embedder {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	b, err := bridge.New(bridge.Config{
		Providers: map[string]bridge.Provider{"lan": {BaseURL: server.URL + "/v1", APIKeyEnv: "LAN_KEY"}},
		Models:    map[string]bridge.Model{"small": {Model: "lan/mini"}},
		Getenv:    func(name string) string { return map[string]string{"LAN_KEY": "dummy-key"}[name] },
	})
	if err != nil {
		t.Fatal(err)
	}
	return New(b, "small")
}

func TestEachTextGetsItsOwnVector(t *testing.T) {
	e := embedderFor(t, func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model string
			Input []string
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		if r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer dummy-key" || request.Model != "mini" || len(request.Input) > Batch {
			t.Errorf("got %s, %v, %+v", r.URL, r.Header, request)
		}
		var data []any
		for i, text := range slices.Backward(request.Input) {
			data = append(data, map[string]any{"index": i, "embedding": []int{len(text)}})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	})
	var texts []string
	for i := range 2*Batch + 1 {
		texts = append(texts, strings.Repeat("x", i+1))
	}
	vectors, err := e.Embed(t.Context(), texts)
	if err != nil || len(vectors) != len(texts) || e.Model() != "lan/mini" {
		t.Fatalf("%s gave %v, %v", e.Model(), vectors, err)
	}
	for i, vector := range vectors {
		if vector[0] != float32(i+1) {
			t.Errorf("text %d has vector %v", i, vector)
		}
	}
}

func TestAProviderThatFailedIsLeftAlone(t *testing.T) {
	for body, status := range map[string]int{`{"error":{"message":"bad dummy-key"}}`: 401, `{"data":[]}`: 200, `<html>`: 200} {
		requests := 0
		e := embedderFor(t, func(w http.ResponseWriter, _ *http.Request) {
			requests++
			http.Error(w, body, status)
		})
		for range 2 {
			if _, err := e.Embed(t.Context(), []string{"x"}); err == nil || strings.Contains(err.Error(), "dummy-key") || requests != 1 {
				t.Errorf("%s: error %v after %d requests", body, err, requests)
			}
		}
	}
}

func TestCosine(t *testing.T) {
	got := []float64{Cosine([]float32{1, 0}, []float32{3, 0}), Cosine([]float32{1, 0}, []float32{0, 1}), Cosine([]float32{0}, []float32{1}), Cosine(nil, []float32{1})}
	if want := []float64{1, 0, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
