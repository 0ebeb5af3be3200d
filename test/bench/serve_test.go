//go:build unix

package bench

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

var (
	peerURL      = flag.String("peer", "", "another bridge to measure, such as http://127.0.0.1:8317, whose model `mock` leads to -upstream")
	peerPID      = flag.String("peer-pid", "", "the process ids of -peer, with commas between")
	upstreamAddr = flag.String("upstream", "", "where the mock provider listens (default: a free port)")
)

// load is one line of bridgeload's output.
type load struct {
	CPU   float64 `json:"cpu_ms_per_request"`
	First float64 `json:"first_p50_ms"`
	Peak  float64 `json:"peak_rss_mb"`
}

// server is something that bridgeload can be aimed at.
type server struct {
	url, pid string
	// share is the part of a case's requests that it gets, since a peer may be slow.
	share int
}

func freeAddress(b *testing.B) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func startServer(b *testing.B, cmd *exec.Cmd, address string) server {
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	for range 500 {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return server{"http://" + address, strconv.Itoa(cmd.Process.Pid), 1}
		}
		time.Sleep(20 * time.Millisecond)
	}
	b.Fatalf("%s does not listen on %s", cmd, address)
	return server{}
}

// measure fails the benchmark if any reply is wrong.
func (s server) measure(b *testing.B, bridgeload, dialect string, turns, clients, requests int) (result load) {
	route := map[string]string{"chat": "chat/completions"}[dialect]
	cmd := exec.Command(bridgeload, "run", "-url", s.url+"/v1/"+cmp.Or(route, dialect), "-dialect", dialect, "-pid", s.pid, "-limit", "5m",
		"-turns", strconv.Itoa(turns), "-c", strconv.Itoa(clients), "-n", strconv.Itoa(max(requests/s.share, clients)))
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil || json.Unmarshal(out, &result) != nil {
		b.Fatalf("%s: %v\n%s", s.url, err, out)
	}
	return result
}

func medianLoad(loads []load) load {
	slices.SortFunc(loads, func(a, b load) int { return cmp.Compare(a.CPU, b.CPU) })
	return loads[len(loads)/2]
}

// BenchmarkServe goes from the lightest case to the heaviest, because a
// process's peak memory only ever rises.
func BenchmarkServe(b *testing.B) {
	bridgeload := filepath.Join(b.TempDir(), "bridgeload")
	if out, err := exec.Command("go", "build", "-o", bridgeload, "../../tools/bridgeload").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	address := cmp.Or(*upstreamAddr, freeAddress(b))
	mock := startServer(b, exec.Command(bridgeload, "upstream", "-addr", address), address)
	address = freeAddress(b)
	_, port, _ := net.SplitHostPort(address)
	ours := startServer(b, rig.NewProject(b, mock.url).Command("ralphflow", "serve", "--port", port), address)
	peer := server{*peerURL, *peerPID, 20}

	for _, c := range []struct{ turns, clients, requests, rounds int }{{100, 1, 400, 3}, {1000, 1, 100, 3}, {100, 32, 640, 1}, {100, 256, 1024, 1}} {
		for _, dialect := range []string{"responses", "messages"} {
			b.Run(fmt.Sprintf("%s/turns=%d/clients=%d", dialect, c.turns, c.clients), func(b *testing.B) {
				var own, others []load
				for range c.rounds {
					own = append(own, ours.measure(b, bridgeload, dialect, c.turns, c.clients, c.requests))
					if peer.url != "" {
						others = append(others, peer.measure(b, bridgeload, dialect, c.turns, c.clients, c.requests))
					}
				}
				got := medianLoad(own)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(got.CPU, "cpu-ms")
				b.ReportMetric(got.First, "first-text-ms")
				b.ReportMetric(got.Peak, "peak-MB")
				b.ReportMetric(got.CPU/mock.measure(b, bridgeload, "chat", c.turns, c.clients, c.requests).CPU, "cpu/mock")
				if peer.url != "" {
					other := medianLoad(others)
					b.ReportMetric(other.CPU/got.CPU, "peer-cpu/ours")
					b.ReportMetric(other.First, "peer-first-text-ms")
					b.ReportMetric(other.Peak, "peer-peak-MB")
				}
			})
		}
	}
}
