//go:build unix

package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/internal/scripted"
)

// fanOut times a whole run in which each item's agent thinks for a while, and writes a file of its own.
func fanOut(b *testing.B, items, atOnce int, thinking time.Duration) time.Duration {
	item := regexp.MustCompile(`Write (item\d+)`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		reply := scripted.Say("<done>")
		if !bytes.Contains(request, []byte(`"role":"tool"`)) {
			time.Sleep(thinking)
			name := string(item.FindSubmatch(request)[1])
			reply = scripted.Use("write_file", "path", "out/"+name, "content", name)
		}
		_, _ = w.Write(reply.Stream(request))
	}))
	defer server.Close()
	p := repository(b, server.URL, 100)
	var names []string
	for i := range items {
		names = append(names, fmt.Sprint("item", i))
	}
	p.Write("w.yaml", fmt.Sprintf(`steps: [{id: each, for_each: [%s], max_parallel: %d, do: "Write {{item}}.", verify: test -s out/$RALPHFLOW_ITEM}]`,
		strings.Join(names, ", "), atOnce))
	began := time.Now()
	p.Run("ralphflow", "start", "w.yaml")
	return time.Since(began)
}

func BenchmarkEightItemsAtOnce(b *testing.B) {
	var one, eight []time.Duration
	for range 3 {
		one, eight = append(one, fanOut(b, 1, 8, 2*time.Second)), append(eight, fanOut(b, 8, 8, 2*time.Second))
	}
	report(b, map[string]float64{"one-ms": median(one), "eight-ms": median(eight), "x-one": median(eight) / median(one)})
}

func BenchmarkCostOfAnItem(b *testing.B) {
	for _, atOnce := range []int{1, 4} {
		b.Run(fmt.Sprint(atOnce, " at once"), func(b *testing.B) {
			few, many := fanOut(b, 100, atOnce, 0).Seconds()*10, fanOut(b, 1000, atOnce, 0).Seconds()
			report(b, map[string]float64{"ms-of-100": few, "ms-of-1000": many, "growth": many / few})
		})
	}
}
