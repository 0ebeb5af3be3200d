//go:build live

// These tests need a real model server, which run.sh starts. A small model may
// well fail the task; what must hold is that the run tells the truth about it.
package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/demo"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// recorder passes requests to the real server, and keeps its streams in LIVE_STREAMS.
type recorder struct {
	t          *testing.T
	upstream   *url.URL
	requests   atomic.Int32
	roundTrips atomic.Int32
}

func (r *recorder) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(body))
	var stream bytes.Buffer
	proxy := httputil.NewSingleHostReverseProxy(r.upstream)
	proxy.ModifyResponse = func(resp *http.Response) error {
		if resp.StatusCode == http.StatusOK && bytes.Contains(body, []byte(`"role":"tool"`)) {
			r.roundTrips.Add(1)
		}
		resp.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(resp.Body, &stream), resp.Body}
		return nil
	}
	name := fmt.Sprintf("%s-%03d.sse", filepath.Base(r.t.Name()), r.requests.Add(1))
	defer func() {
		if err := os.WriteFile(filepath.Join(os.Getenv("LIVE_STREAMS"), name), stream.Bytes(), 0o666); err != nil {
			r.t.Error(err)
		}
	}()
	proxy.ServeHTTP(w, req)
}

func TestARunAgreesWithTheRealTests(t *testing.T) {
	upstream, err := url.Parse(os.Getenv("LIVE_URL"))
	if err != nil || upstream.Host == "" {
		t.Fatal("LIVE_URL is not set: run `just live`")
	}
	var roundTrips int32
	for _, workflow := range []string{"tdd", "loop"} {
		t.Run(workflow, func(t *testing.T) {
			model := &recorder{t: t, upstream: upstream}
			server := httptest.NewServer(model)
			defer server.Close()
			p := rig.NewProject(t, server.URL)
			if err := demo.WriteProject(t.Context(), p.Dir, p.Env, false); err != nil {
				t.Fatal(err)
			}
			p.Write(".ralph-flow/config.yaml", "model_map:\n  worker: {provider: openai, model: live, context_window: 8192, max_output_tokens: 300}\n")
			status := start(p, workflow)
			checkAgainstTests(p, status)
			t.Logf("%s at %s (%s); %d requests, of which %d returned a tool's result",
				status.Status, status.Step, status.PauseReason, model.requests.Load(), model.roundTrips.Load())
			roundTrips += model.roundTrips.Load()
		})
	}
	if roundTrips == 0 {
		t.Error("no tool call made the round trip")
	}
}

func start(p *rig.Project, workflow string) (status artifacts.Status) {
	cmd := p.Command("ralphflow", "start", workflow, demo.Task, "--json", "--max-attempts", "2")
	cmd.Stderr = os.Stderr
	out, _ := cmd.Output()
	if err := json.Unmarshal(out, &status); err != nil {
		p.Fatalf("no status: %v", err)
	}
	if status.PauseReason == engine.PauseProviderError {
		p.Errorf("the server and the bridge disagree: %s", status.Reason)
	}
	return status
}

// checkAgainstTests compares the run's last test result with one taken afresh.
func checkAgainstTests(p *rig.Project, status artifacts.Status) {
	green := p.Command("go", "test", "./...").Run() == nil
	if status.Status == engine.Completed && !green {
		p.Error("the run completed, and the tests fail")
	}
	var results []engine.CommandResult
	for event, err := range (artifacts.Store{Copy: filepath.Join(p.Dir, ".ralph-flow/runs")}).Reader(status.Run).Events() {
		if err != nil {
			p.Fatal(err)
		}
		if results = slices.Concat(results, event.Commands); event.Changes != nil && len(event.Commands) == 0 {
			results = nil
		}
	}
	if len(results) > 0 && (results[len(results)-1].ExitCode == 0) != green {
		p.Errorf("the run last saw %+v, but green is %v", results[len(results)-1], green)
	}
}
