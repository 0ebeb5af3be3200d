package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// once sends one request, verifies the reply, and times the first text delta
// and the whole stream.
func once(client *http.Client, target, key string, body []byte, decode decoder) (first, total time.Duration, err error) {
	req, err := http.NewRequest("POST", target, bytes.NewReader(body))
	if err != nil {
		return 0, 0, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + key},
		"X-Api-Key": {key}, "Anthropic-Version": {"2023-06-01"}}
	start := time.Now()
	resp, err := client.Do(req)
	if err != nil {
		return 0, 0, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		msg, _ := io.ReadAll(io.LimitReader(resp.Body, 200))
		return 0, 0, fmt.Errorf("status %d: %s", resp.StatusCode, msg)
	}
	var text, args []byte
	ended := false
	lines := bufio.NewScanner(resp.Body)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if data = bytes.TrimSpace(data); !ok || ended && string(data) == "[DONE]" {
			continue
		}
		t, a, done, err := decode(data)
		if err != nil {
			return 0, 0, fmt.Errorf("bad event %.100q: %w", data, err)
		}
		if t != "" && first == 0 {
			first = time.Since(start)
		}
		text, args, ended = append(text, t...), append(args, a...), ended || done
	}
	switch err = lines.Err(); {
	case err != nil:
	case !ended:
		err = errors.New("no terminal event")
	case string(text) != wantText:
		err = fmt.Errorf("text differs: got %d bytes, want %d", len(text), len(wantText))
	case string(args) != wantArgs:
		err = fmt.Errorf("tool arguments differ: got %d bytes, want %d", len(args), len(wantArgs))
	}
	return first, time.Since(start), err
}

// usage sums user plus system CPU time and peak RSS over comma-separated
// process ids. It reads Linux's /proc, where a clock tick is 10 ms.
func usage(pids string) (cpuMS, peakMB float64, err error) {
	for _, pid := range strings.FieldsFunc(pids, func(r rune) bool { return r == ',' }) {
		stat, err1 := os.ReadFile("/proc/" + pid + "/stat")
		status, err2 := os.ReadFile("/proc/" + pid + "/status")
		f := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		_, peak, ok := strings.Cut(string(status), "VmHWM:")
		if err1 != nil || err2 != nil || !ok || len(f) < 13 {
			return 0, 0, fmt.Errorf("cannot read the usage of process %s", pid)
		}
		number := func(s string) float64 { n, _ := strconv.ParseFloat(s, 64); return n }
		cpuMS += (number(f[11]) + number(f[12])) * 10
		peakMB += number(strings.Fields(peak)[0]) / 1024
	}
	return cpuMS, peakMB, nil
}

func round(x float64) float64 { return math.Round(x*100) / 100 }

// percentile returns the nearest-rank percentile in milliseconds, or nil.
func percentile(d []time.Duration, p float64) any {
	if len(d) == 0 {
		return nil
	}
	slices.Sort(d)
	return round(d[int(math.Ceil(p*float64(len(d))))-1].Seconds() * 1000)
}

// run sends the load and prints the result. Only verified replies are timed.
func run(args []string) error {
	fs := flag.NewFlagSet("run", flag.ExitOnError)
	target := fs.String("url", "", "full endpoint URL; the host must be a loopback IP address")
	dialect := fs.String("dialect", "chat", "chat, responses or messages")
	model := fs.String("model", "mock", "model name")
	key := fs.String("key", "test", "API key")
	turns := fs.Int("turns", 10, "tool calls and results in the history")
	workers := fs.Int("c", 1, "concurrent requests")
	n := fs.Int("n", 100, "requests to measure")
	warmup := fs.Int("warmup", 2, "unmeasured requests sent first")
	limit := fs.Duration("limit", time.Minute, "start no request after this long; also each request's timeout")
	pids := fs.String("pid", "", "server process id, or several separated by commas (Linux only)")
	_ = fs.Parse(args) // It exits on an error.
	if u, err := url.Parse(*target); err != nil || !net.ParseIP(u.Hostname()).IsLoopback() {
		return fmt.Errorf("-url %q must name a loopback IP address such as 127.0.0.1", *target)
	}
	decode := decoders[*dialect]
	if decode == nil || *workers < 1 || *n < 1 || *turns < 0 || *limit <= 0 {
		return errors.New("need a known -dialect, positive -c, -n and -limit, and -turns of 0 or more")
	}
	// No proxy and no redirects, so that traffic cannot leave loopback.
	client := &http.Client{Timeout: *limit,
		Transport:     &http.Transport{MaxIdleConnsPerHost: *workers, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	body := request(*dialect, *model, *turns)
	for range *warmup {
		_, _, _ = once(client, *target, *key, body, decode) // A lasting fault shows up again below.
	}
	cpuBefore, _, err := usage(*pids)
	if err != nil {
		return err
	}
	var (
		mu             sync.Mutex
		wg             sync.WaitGroup
		started        atomic.Int64
		firsts, totals []time.Duration
		failures       []error
	)
	start := time.Now()
	for range *workers {
		wg.Go(func() {
			for started.Add(1) <= int64(*n) && time.Since(start) < *limit {
				first, total, err := once(client, *target, *key, body, decode)
				mu.Lock()
				if err != nil {
					failures = append(failures, err)
				} else {
					firsts, totals = append(firsts, first), append(totals, total)
				}
				mu.Unlock()
			}
		})
	}
	wg.Wait()
	sent := len(totals) + len(failures)
	out := obj{"dialect": *dialect, "turns": *turns, "c": *workers, "requests": sent, "request_bytes": len(body),
		"errors": len(failures), "rps": round(float64(len(totals)) / time.Since(start).Seconds()),
		"first_p50_ms": percentile(firsts, .5), "first_p99_ms": percentile(firsts, .99),
		"total_p50_ms": percentile(totals, .5), "total_p99_ms": percentile(totals, .99)}
	cpuAfter, peak, err := usage(*pids)
	if *pids != "" && err == nil && sent > 0 {
		out["cpu_ms_per_request"], out["peak_rss_mb"] = round((cpuAfter-cpuBefore)/float64(sent)), round(peak)
	}
	fmt.Println(toJSON(out))
	return cmp.Or(append(failures, err)...) // the first error, if any
}
