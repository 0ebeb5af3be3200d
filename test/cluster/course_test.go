//go:build e2e && linux

package cluster

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/engine"
)

func TestEveryCommandChangesTheCourseOfARun(t *testing.T) {
	t.Parallel()
	f := newFarm(t, sharedServer(), `
manual_step: [build]
steps:
  - {id: build, workflow: child}
  - {id: rest, run: sleep 600}`, scripted("do* done Done."))
	f.Write("child.yaml", "steps: [{id: inner, do: Work.}, {id: count, run: echo x >>count, verify: test -s count}]")
	f.worker()
	f.exits(3, "start", "w.yaml", "--max-time", "1h")
	f.exits(0, "steer", "use tabs")
	f.exits(3, "continue", "--reject", "Again.")
	contains(t, f.exits(0, "diff"), "+x\n+x\n")
	f.exits(0, "rewind", "build", "--reason", "Once is enough.")
	f.exits(3, "continue")
	contains(t, f.exits(0, "diff"), "@@ -0,0 +1 @@\n+x\n")

	limit := fmt.Sprint(statusOf(f.Project).ElapsedMS+1000, "ms")
	contains(t, f.exits(3, "continue", "--max-time", limit), "The run is out of time.")
	equal(t, statusOf(f.Project).PauseReason, engine.PauseBudget)
	f.exits(0, "continue", "--max-time", "1h", "--detach")
	f.exits(0, "reset")
	contains(t, f.exits(0, "cancel"), "Cancelled run")
	equal(t, statusOf(f.Project).Status, engine.Cancelled)

	if run := f.run(); *record != "" {
		eventually(t, "the history was whole", func() bool { return strings.Contains(f.histories(run)[0], "WORKFLOW_EXECUTION_COMPLETED") })
		save(t, filepath.Join(*record, run+"-1.json.gz"), f.histories(run)[0])
	}
}
