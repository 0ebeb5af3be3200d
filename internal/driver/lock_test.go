package driver

import (
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

func TestOnlyARunThatHasStoppedIsGivenTimeToLetGoOfTheTree(t *testing.T) {
	for name, c := range map[string]struct {
		then  engine.EventType
		holds time.Duration
		want  error
	}{
		"running":     {engine.Notice, 10 * time.Second, ErrTreeBusy},
		"interrupted": {engine.WorkflowInterrupted, 10 * time.Second, nil},
		"cancelled":   {engine.WorkflowCancelled, 10 * time.Second, nil},
		"suspended":   {engine.WorkflowCancelled, time.Hour, ErrTreeBusy},
	} {
		t.Run(name, func(t *testing.T) {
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
			log, err := p.Runs.Create(engine.Event{Type: engine.WorkflowStart, Start: &start, Settings: &engine.Settings{}}, time.Now())
			must(err)
			_, err = log.Append(engine.Event{Type: c.then}, time.Now())
			must(err)
			held, err := p.claimTree(t.Context(), start.Run)
			must(err)
			defer held.Close()

			synctest.Test(t, func(t *testing.T) {
				defer time.AfterFunc(c.holds, func() { _ = held.Close() }).Stop()
				lock, err := p.claimTree(t.Context(), "second")
				if err == nil {
					err = lock.Close()
				}
				if !errors.Is(err, c.want) {
					t.Errorf("got %v, want %v", err, c.want)
				}
			})
		})
	}
}
