//go:build e2e && linux

package cluster

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestTheStarterSeesWhatAgentsDoAndWaitFor(t *testing.T) {
	t.Parallel()
	mark := filepath.Join(t.TempDir(), "mark")
	model := scripted("do sh echo dummy-key-for-tests; " + waitAt(mark) + "\ndo* http 503 dummy-key-for-tests is overloaded after 1")
	f := newFarm(t, sharedServer(), "steps: [{id: a, do: Work.}]", model)
	f.worker()
	watcher := f.background("start", "w.yaml")
	watcher.says(t, "shell: echo [redacted]")
	contains(t, f.exits(0, "status"), "Now: shell: echo [redacted]")
	eventually(t, "the command ran", func() bool { return exists(mark) })
	f.Run("rm", mark)
	watcher.says(t, "trying again in")
	contains(t, f.exits(0, "status"), "Now: openai: HTTP 503", "trying again in")
	model.Load("do done Done.")
	equal(t, watcher.exit(), 0)
	equal(t, strings.Count(watcher.output(), "shell: echo"), 1)
	equal(t, strings.Contains(watcher.output()+f.decoded(f.histories(f.run())[0]), "dummy-key"), false)
}

func TestTheUsagePageCountsEachCallOnce(t *testing.T) {
	t.Parallel()
	f := newFarm(t, sharedServer(), "steps: [{id: a, do: Work.}]", scripted("do* done Done."))
	elsewhere := f.worker()
	f.exits(0, "start", "w.yaml")
	elsewhere.end(syscall.SIGTERM)

	// This worker's ledger is the project's too, as is that of a local run.
	here := *f.Project
	here.Env = slices.Concat(f.Env, slices.DeleteFunc(rig.NewProject(t, f.model).Env, func(entry string) bool {
		return !strings.HasPrefix(entry, "OPENAI_") && !strings.HasPrefix(entry, "RALPHFLOW_MODEL")
	}))
	spawn(t, here.Command("ralphflow-cluster", "worker")).says(t, "serves task queue")
	f.exits(0, "start", "w.yaml")
	exits(&here, 0, "ralphflow", "start", "w.yaml")
	one := statusOf(f.Project).Usage

	printed, _ := f.UI()
	origin, token, _ := strings.Cut(printed, "/#token=")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, origin+"/api/usage?days=7", nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var page struct{ Total engine.Usage }
	if err := json.NewDecoder(response.Body).Decode(&page); err != nil || one.Calls == 0 {
		t.Fatal(err, one)
	}
	equal(t, fmt.Sprint(page.Total.Calls, page.Total.OutputTokens), fmt.Sprint(3*one.Calls, 3*one.OutputTokens))
}
