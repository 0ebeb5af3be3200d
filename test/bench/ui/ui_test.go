//go:build e2e

// This benchmark needs Chromium. docs/performance.md gives the method.
package ui

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/browser"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) { browser.Main(m) }

// Each attempt at the first step is eight events. The second step makes the diff.
const twoSteps = `budget: {attempts: 2000}
stall_after: 0
steps:
  - {id: work, do: Work., reset: true, verify: echo checked, check: It is right., max_fail_count: 2000}
  - {id: write, run: 'cp -R "$RALPHFLOW_TASK" out', verify: echo checked}`

func goFile(size int) string {
	var code strings.Builder
	for i := 0; code.Len() < size; i++ {
		fmt.Fprintf(&code, "// f%d adds.\nfunc f%[1]d(n int) string {\n\treturn fmt.Sprint(\"sum \", n+%[1]d)\n}\n", i)
	}
	return code.String()
}

// finishedRun returns a project's folder and its one run, which has added Go files of some sizes.
func finishedRun(b *testing.B, attempts int, sizes []int) (p *rig.Project, run string, events, diffBytes int) {
	model := &rig.Model{}
	model.Load("do* done Did it.\n" + strings.Repeat("check fail It is not right yet.\n", attempts-1) + "check pass It is right.")
	server := httptest.NewServer(model)
	defer server.Close()
	source := rig.NewProject(b, "")
	for i, size := range sizes {
		source.Write(fmt.Sprintf("f%03d.go", i), goFile(size))
	}
	p = rig.NewProject(b, server.URL)
	p.Write("w.yaml", twoSteps)
	p.Run("git", "init", "-q")
	p.Run("ralphflow", "start", "w.yaml", source.Dir)
	var status struct{ Run string }
	if err := json.Unmarshal([]byte(p.Run("ralphflow", "status", "--json")), &status); err != nil {
		b.Fatal(err)
	}
	log, err := os.ReadFile(filepath.Join(p.Dir, ".ralph-flow", "runs", status.Run, "events.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	return p, status.Run, bytes.Count(log, []byte("\n")), len(p.Run("ralphflow", "diff"))
}

func BenchmarkOpenARun(b *testing.B) {
	sizes := []int{2_500_000}
	for range 250 {
		sizes = append(sizes, 10_000)
	}
	small, smallRun, smallEvents, _ := finishedRun(b, 2, []int{1000})
	big, bigRun, events, diffBytes := finishedRun(b, 1250, sizes)
	if events < 10_000 || diffBytes < 5_000_000 {
		b.Fatalf("the big run has only %d events and %d bytes of diff", events, diffBytes)
	}
	var ms map[string]float64
	if err := json.Unmarshal([]byte(browser.Drive(small, "open.mjs", small.Dir, smallRun, big.Dir, bigRun)), &ms); err != nil {
		b.Fatal(err)
	}
	b.Logf("%d events and %d bytes of diff, against %d events", events, diffBytes, smallEvents)
	for name, value := range ms {
		b.ReportMetric(value, name+"-ms")
	}
	b.ReportMetric(ms["big-first"]/ms["small-first"], "first/small")
	b.ReportMetric(ms["big-again"]/ms["small-again"], "again/small")
	b.ReportMetric(0, "ns/op")
}
