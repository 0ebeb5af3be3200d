//go:build unix

package bench

import (
	"net/http/httptest"
	"testing"
	"time"
)

func BenchmarkRoute(b *testing.B) {
	server := httptest.NewServer(&instantModel{attempts: 4, between: func(int) {}})
	defer server.Close()
	p := repository(b, server.URL, 100)
	p.Run("ralphflow", "start", "w.yaml", "write a file")
	multiply(p, ".git/ralphflow/runs", 1000)
	timed := func(args ...string) time.Duration {
		began := time.Now()
		p.Run("ralphflow", args...)
		return time.Since(began)
	}
	first := timed("agents", "route", "write a file")
	var routes, versions []time.Duration
	for range 50 {
		routes, versions = append(routes, timed("agents", "route", "write a file")), append(versions, timed("--version"))
	}
	report(b, map[string]float64{"first-ms": median([]time.Duration{first}), "route-ms": median(routes), "x-version": median(routes) / median(versions)})
}
