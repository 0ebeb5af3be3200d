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

// fanOut times a whole run in which each item's agent thinks for a while, and rewrites one of the project's files.
func fanOut(b *testing.B, files, items, atOnce int, thinking time.Duration) time.Duration {
	item := regexp.MustCompile(`Write (d\d+/f\d+)`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		reply := scripted.Say("<done>")
		if !bytes.Contains(request, []byte(`"role":"tool"`)) {
			time.Sleep(thinking)
			name := string(item.FindSubmatch(request)[1])
			reply = scripted.Use("write_file", "path", name, "content", name)
		}
		_, _ = w.Write(reply.Stream(request))
	}))
	defer server.Close()
	p := repository(b, server.URL, files+1)
	var names []string
	for i := range items {
		names = append(names, fmt.Sprintf("d%d/f%d", i/50, i))
	}
	p.Write("w.yaml", fmt.Sprintf(`steps: [{id: each, for_each: [%s], max_parallel: %d, do: "Write {{item}}.", verify: grep -q $RALPHFLOW_ITEM $RALPHFLOW_ITEM}]`,
		strings.Join(names, ", "), atOnce))
	began := time.Now()
	p.Run("ralphflow", "start", "w.yaml")
	return time.Since(began)
}

func BenchmarkEightItemsAtOnce(b *testing.B) {
	var one, eight []time.Duration
	for range 3 {
		one, eight = append(one, fanOut(b, 100, 1, 8, 2*time.Second)), append(eight, fanOut(b, 100, 8, 8, 2*time.Second))
	}
	report(b, map[string]float64{"one-ms": median(one), "eight-ms": median(eight), "x-one": median(eight) / median(one)})
}

func BenchmarkCostOfAnItem(b *testing.B) {
	for _, atOnce := range []int{1, 4} {
		b.Run(fmt.Sprint(atOnce, " at once"), func(b *testing.B) {
			// Starting and ending a run would weigh more on the shorter one.
			one := fanOut(b, 1000, 1, atOnce, 0)
			each := func(items int) float64 {
				return (fanOut(b, 1000, items, atOnce, 0) - one).Seconds() * 1000 / float64(items-1)
			}
			before, many, after := each(100), each(1000), each(100)
			few := (before + after) / 2
			report(b, map[string]float64{"ms-of-100": few, "ms-of-1000": many, "growth": many / few})
		})
	}
}
