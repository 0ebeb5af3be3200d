//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

// lessons returns a project whose notes draw on 20,000 words, a few of them often, as language does.
func lessons(b *testing.B, url string, n int) *rig.Project {
	p := rig.NewProject(b, url)
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 10, 20000)
	some := func(n int) (text string) {
		for range n {
			text += fmt.Sprint(" w", zipf.Uint64())
		}
		return text
	}
	for i := range n {
		p.Write(fmt.Sprintf(".ralph-flow/memory/lesson-%d.md", i), fmt.Sprintf("---\nv: 1\ntags: [tdd, green]\nevidence:\n  - {run: r%d, step: green, attempt: 2, tree: t}\n---\n"+
			"#%s\n\nStep green failed:\n\n   %s\n\nWhat fixed it:%s\n", i, some(8), some(30), some(20)))
	}
	p.Run("git", "init", "-q")
	return p
}

// embeddings gives each word a direction of its own among 384, and a text the sum of its words'.
func embeddings(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input []string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	var data []any
	for _, text := range request.Input {
		vector := make([]int, 384)
		for word := range strings.FieldsSeq(text) {
			random := rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(word))), 0)
			for i := range vector {
				vector[i] += int(random.Uint64()%21) - 10
			}
		}
		data = append(data, map[string]any{"embedding": vector})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
}

func BenchmarkMemorySearch(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(embeddings))
	defer server.Close()
	few, many := lessons(b, server.URL, 100), lessons(b, server.URL, 10000)
	time.Sleep(2 * time.Second) // A file that is newer than this is read again by each search.
	began := time.Now()
	many.Run("ralphflow", "memory", "search", "w1")
	indexing := time.Since(began)
	b.Run("indexing", func(b *testing.B) { report(b, map[string]float64{"s-of-10000": indexing.Seconds()}) })
	for _, c := range []struct{ name, query, model string }{
		{"words", "w5 w40 w200 w900 w3000", ""},
		{"words that every note has", "green step failed w0 w1", ""},
		{"words and vectors", "w5 w40 w200 w900 w3000", "any"},
	} {
		b.Run(c.name, func(b *testing.B) {
			times := map[*rig.Project][]time.Duration{}
			for len(times[many]) < 100 {
				for _, p := range []*rig.Project{few, many} {
					cmd := p.Command("ralphflow", "memory", "search", "--json", c.query)
					cmd.Env = append(cmd.Env, "RALPHFLOW_EMBEDDING_MODEL="+c.model)
					began := time.Now()
					out, err := cmd.Output()
					if err != nil || strings.Count(string(out), `"key":`) != 10 || strings.Contains(string(out), "alone") {
						b.Fatalf("%v: %s", err, out)
					}
					if !strings.Contains(string(out), `"warning"`) { // Until then, notes are being embedded.
						times[p] = append(times[p], time.Since(began))
					}
				}
			}
			report(b, map[string]float64{"ms-of-100": median(times[few]), "ms-of-10000": median(times[many]), "growth": median(times[many]) / median(times[few])})
		})
	}
}
