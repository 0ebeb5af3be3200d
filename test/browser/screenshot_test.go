//go:build e2e

package browser

import (
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/ralphflow/ralphflow/internal/demo"
	"github.com/ralphflow/ralphflow/test/internal/browser"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

var screenshot = flag.String("screenshot", "", "write the README's picture to this `file`")

// demoProject is that of `ralphflow demo`, with its scripted model, and a gate in its workflow.
func demoProject(t *testing.T) *rig.Project {
	script := demo.Client().Transport
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if reply, err := script.RoundTrip(r); err == nil {
			defer reply.Body.Close()
			w.WriteHeader(reply.StatusCode)
			_, _ = io.Copy(w, reply.Body)
		}
	}))
	t.Cleanup(server.Close)
	p := rig.NewProject(t, server.URL)
	p.Dir = filepath.Join(p.Dir, "blog")
	if err := demo.WriteProject(t.Context(), p.Dir, p.Env, false); err != nil {
		t.Fatal(err)
	}
	tdd, err := os.ReadFile("../../workflow/builtin/tdd.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p.Write(".ralph-flow/workflows/tdd.yaml", "manual_step: [green]\n"+string(tdd))
	p.Write(".ralph-flow/config.yaml", "providers:\n  scripted: {base_url: "+server.URL+"}\nprices:\n  scripted/demo: {input: 3, output: 15}\n")
	p.Env = append(p.Env, "RALPHFLOW_MODEL="+demo.Model)
	return p
}

func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("this is for just screenshot")
	}
	browser.Drive(demoProject(t), "screenshot.mjs", demo.Task, *screenshot)
}
