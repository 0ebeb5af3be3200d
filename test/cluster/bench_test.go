//go:build e2e && linux

package cluster

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	replies "github.com/ralphflow/ralphflow/internal/scripted"
)

// thinker takes 2 s over each item, and writes a file of its own for it.
func thinker(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	reply := replies.Say("<done>")
	if !bytes.Contains(request, []byte(`"role":"tool"`)) {
		time.Sleep(2 * time.Second)
		name := string(regexp.MustCompile(`Write (item\d+)`).FindSubmatch(request)[1])
		reply = replies.Use("write_file", "path", "out/"+name, "content", name)
	}
	_, _ = w.Write(reply.Stream(request))
}

// A verify command is run twice for most items: on their own, and on top of the others.
func BenchmarkWorkers(b *testing.B) {
	b.Run("model alone", func(b *testing.B) { scaleOut(b, "[]") })
	b.Run("with verify", func(b *testing.B) { scaleOut(b, "test -s out/$RALPHFLOW_ITEM") })
}

func scaleOut(b *testing.B, verify string) {
	var items []string
	for i := range 64 {
		items = append(items, fmt.Sprint("item", i))
	}
	workflow := fmt.Sprintf(`steps: [{id: each, for_each: [%s], max_parallel: 16, do: "Write {{item}}.", verify: %s}]`, strings.Join(items, ", "), verify)
	seconds := map[int]float64{}
	for _, n := range []int{4, 2, 1} {
		f := newFarm(b, sharedServer(), workflow, http.HandlerFunc(thinker))
		var workers []*process
		for range n {
			workers = append(workers, f.worker("--slots", "2"))
		}
		began := time.Now()
		f.exits(0, "start", "w.yaml")
		seconds[n] = time.Since(began).Seconds()
		equal(b, len(strings.Fields(f.onBranch("out"))), len(items)+2) // After a heading of two words.
		for _, worker := range workers {
			worker.end(syscall.SIGTERM)
		}
		b.ReportMetric(seconds[n], fmt.Sprint("s-on-", n))
	}
	b.ReportMetric(seconds[1]/seconds[2], "x-on-2")
	b.ReportMetric(seconds[1]/seconds[4], "x-on-4")
}
