//go:build unix

// These benchmarks measure the real binary against a baseline taken in the same
// run. docs/performance.md gives the method, and what each ratio must stay under.
package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/internal/scripted"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// instantModel writes one new version of a file in each attempt, and fails
// every attempt but the last.
type instantModel struct {
	attempts int
	// between is called while the run waits at the start of an attempt.
	between func(attempt int)

	mu           sync.Mutex
	firstRequest int
	resumed      time.Time
	// costs has the time from each attempt's first request to the next one's.
	costs []time.Duration
}

func (m *instantModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	defer m.mu.Unlock()
	var reply scripted.Reply
	switch {
	case scripted.ForVerifier(request):
		reply = scripted.Say(fmt.Sprintf("Judged.\n<%t>", len(m.costs)+1 >= m.attempts))
	case bytes.Contains(request, []byte(`"role":"tool"`)):
		reply = scripted.Say("Wrote it.\n<done>")
	default:
		if m.resumed.IsZero() {
			m.firstRequest = len(request)
		} else {
			m.costs = append(m.costs, time.Since(m.resumed))
		}
		m.between(len(m.costs) + 1)
		m.resumed = time.Now()
		reply = scripted.Use("write_file", "path", "d0/work", "content", fmt.Sprintln(len(m.costs)))
	}
	_, _ = w.Write(reply.Stream(request))
}

const oneStep = `budget: {attempts: 2000}
steps: [{id: a, do: Write the file., reset: true, verify: "true", check: It is right., max_fail_count: 2000}]`

func repository(b *testing.B, url string, files int) *rig.Project {
	p := rig.NewProject(b, url)
	for i := range files - 1 {
		p.Write(fmt.Sprintf("d%d/f%d", i/50, i), strings.Repeat(fmt.Sprintf("%07d\n", i), 256))
	}
	p.Write("w.yaml", oneStep)
	// Git rereads any file that is as new as its index.
	time.Sleep(time.Second)
	p.Run("sh", "-ec", "git init -q; git add -A; git -c gc.auto=0 commit -qm first")
	return p
}

// bareSnapshots returns a function that changes one file of a second repository
// and times the four git commands of a snapshot.
func bareSnapshots(b *testing.B, files int) func() time.Duration {
	p := repository(b, "", files)
	n := 0
	return func() time.Duration {
		n++
		p.Write("d0/work", fmt.Sprintln(n))
		began := time.Now()
		p.Run("git", "add", "-A")
		p.Run("git", "update-ref", "refs/bare", p.Run("git", "commit-tree", "-m", "x", p.Run("git", "write-tree")))
		return time.Since(began)
	}
}

// measure runs attempts, with a bare snapshot before each, and returns both
// sets of times and the run's peak memory.
func measure(b *testing.B, program string, files, attempts int) (costs, bare []time.Duration, peak memory) {
	snapshot := bareSnapshots(b, files)
	model := &instantModel{attempts: attempts + 1}
	server := httptest.NewServer(model)
	defer server.Close()
	cmd := repository(b, server.URL, files).Command("ralphflow", "start", "w.yaml", "write a file")
	cmd.Path = program
	started := make(chan struct{})
	model.between = func(int) {
		<-started
		bare = append(bare, snapshot())
	}
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	close(started)
	watched := watchPeakMemory(cmd.Process.Pid)
	if err := cmd.Wait(); err != nil {
		b.Fatal(err)
	}
	model.mu.Lock()
	defer model.mu.Unlock()
	return model.costs, bare, <-watched
}

// memory is in MB. Own leaves out the pages of the program's file, which all its processes share.
type memory struct{ resident, own float64 }

// watchPeakMemory reads the kernel's own high-water mark until the process is
// gone. The one that wait reports would count this process's memory too.
func watchPeakMemory(pid int) <-chan memory {
	result := make(chan memory, 1)
	go func() {
		var peak memory
		for ; ; time.Sleep(5 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			megabytes := func(field string) (kilobytes float64) {
				_, line, _ := strings.Cut(string(status), field)
				_, _ = fmt.Sscan(line, &kilobytes)
				return kilobytes / 1024
			}
			if megabytes("VmHWM:") == 0 {
				result <- peak
				return
			}
			peak = memory{megabytes("VmHWM:"), max(peak.own, megabytes("RssAnon:"))}
		}
	}()
	return result
}

func median(times []time.Duration) float64 {
	return float64(slices.Sorted(slices.Values(times))[len(times)/2]) / float64(time.Millisecond)
}

func report(b *testing.B, metrics map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range metrics {
		b.ReportMetric(value, unit)
	}
}

func BenchmarkFirstRequest(b *testing.B) {
	model := &instantModel{between: func(int) {}}
	server := httptest.NewServer(model)
	defer server.Close()
	p := repository(b, server.URL, 1)
	p.Write("go.mod", "module m\n")
	_ = p.Command("ralphflow", "start", "tdd", "add a slug function", "--max-attempts", "1").Run()
	if model.firstRequest == 0 {
		b.Fatal("no request was made")
	}
	report(b, map[string]float64{"bytes": float64(model.firstRequest)})
}

func BenchmarkAttempt(b *testing.B) {
	for _, files := range []int{100, 5000} {
		b.Run(fmt.Sprint(files, "files"), func(b *testing.B) {
			costs, bare, peak := measure(b, rig.Binary, files, 60)
			report(b, map[string]float64{"attempt-ms": median(costs), "snapshot-ms": median(bare), "x-snapshot": median(costs) / median(bare), "peak-MB": peak.resident, "own-MB": peak.own})
		})
	}
}

// The kernel maps more of a file that the linker has just written than of a copy.
func BenchmarkLongRun(b *testing.B) {
	installed := filepath.Join(b.TempDir(), "ralphflow")
	rig.NewProject(b, "").Run("cp", rig.Binary, installed)
	b.Run("installed", func(b *testing.B) { longRun(b, installed) })
	b.Run("just linked", func(b *testing.B) { longRun(b, rig.Binary) })
}

func longRun(b *testing.B, program string) {
	costs, bare, peak := measure(b, program, 100, 1010)
	around := func(attempt int) float64 {
		return median(costs[attempt-9:attempt+10]) / median(bare[attempt-9:attempt+10])
	}
	report(b, map[string]float64{"x-snapshot-at-10": around(10), "x-snapshot-at-1000": around(1000), "x-growth": around(1000) / around(10), "peak-MB": peak.resident, "own-MB": peak.own})
}

func BenchmarkStatus(b *testing.B) {
	server := httptest.NewServer(&instantModel{attempts: 4, between: func(int) {}})
	defer server.Close()
	p := repository(b, server.URL, 100)
	p.Run("ralphflow", "start", "w.yaml", "write a file")
	for _, runs := range []string{".git/ralphflow/runs", ".ralph-flow/runs"} {
		multiply(p, runs, 1000)
	}
	if listed := strings.Count(p.Run("ralphflow", "list", "--all"), "completed"); listed != 1000 {
		b.Fatalf("%d runs are listed", listed)
	}
	times := map[string][]time.Duration{}
	for range 200 {
		for _, argument := range []string{"status", "--version"} {
			began := time.Now()
			p.Run("ralphflow", argument)
			times[argument] = append(times[argument], time.Since(began))
		}
	}
	status, version := median(times["status"]), median(times["--version"])
	report(b, map[string]float64{"status-ms": status, "version-ms": version, "x-version": status / version})
}

// multiply copies the one run in a folder under older ids, until there are n.
func multiply(p *rig.Project, runs string, n int) {
	id := p.Run("ls", runs)
	for _, name := range []string{"events.jsonl", "state.md", "report.md"} {
		content, err := os.ReadFile(filepath.Join(p.Dir, runs, id, name))
		if err != nil {
			p.Fatal(err)
		}
		for i := range n - 1 {
			older := fmt.Sprintf("20200101-000000-%04d", i)
			p.Write(filepath.Join(runs, older, name), strings.ReplaceAll(string(content), id, older))
		}
	}
}
