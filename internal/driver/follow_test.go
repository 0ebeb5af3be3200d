package driver

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

func TestFollowingARunEndsOnceItsReportIsWritten(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	p, err := Open(t.Context(), t.TempDir(), Env{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")})
	must(err)
	definition, err := workflow.Parse("w", []byte("steps: [{id: a, run: make}]"))
	must(err)
	start := engine.Start{Run: "first", Workflow: "w", Definition: definition}
	lock, err := acquire(t.Context(), p.runLock(start.Run))
	must(err)
	log, err := p.Runs.Create(engine.Event{Type: engine.WorkflowStart, Start: &start, Settings: &engine.Settings{}}, time.Now())
	must(err)
	_, err = log.Append(engine.Event{Type: engine.WorkflowCancelled}, time.Now())
	must(err)

	synctest.Test(t, func(t *testing.T) {
		settled := make(chan error)
		time.AfterFunc(10*time.Second, func() { settled <- errors.Join(log.Settle(), lock.Close()) })
		err := p.ReadLog(t.Context(), start.Run, true, func(engine.Event, engine.State) {})
		_, missing := os.Stat(filepath.Join(p.Runs.Copy, start.Run, "report.md"))
		if err := errors.Join(err, missing, <-settled); err != nil {
			t.Error(err)
		}
	})
}
