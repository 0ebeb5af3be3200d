// Package runfiles writes the files of runs: the event log, and the state.md,
// workflow.yaml and report.md that follow from it. Package artifacts reads the log.
package runfiles

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
)

const (
	eventsFile   = "events.jsonl"
	stateFile    = "state.md"
	workflowFile = "workflow.yaml"
	reportFile   = "report.md"
)

// Store is the runs of one project, to be written as well as read. It needs both Master and Copy.
type Store struct{ artifacts.Store }

func (s Store) copies() artifacts.Store { return artifacts.Store{Copy: s.Copy} }

// Overtaken reports whether a run that stopped here in good order has a copy
// that went further, as after pulling someone else's work on it.
func (s Store) Overtaken(master engine.State) bool {
	copied, err := s.copies().State(master.Start.Run)
	return err == nil && master.Status != engine.Running && copied.Updated.After(master.Updated)
}

// Yield sets a run's master aside, so that its copy is believed.
func (s Store) Yield(run string) error {
	copied, err := s.copies().State(run)
	master := filepath.Join(s.Master, run)
	if err != nil || s.Dir(run) != master {
		return err
	}
	return errors.Join(
		os.RemoveAll(filepath.Join(master, stateFile)),
		os.Rename(filepath.Join(master, eventsFile), filepath.Join(master, fmt.Sprintf("replaced-at-%d.jsonl", copied.Seq))),
	)
}
