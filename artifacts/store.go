// Package artifacts keeps the files of runs: the event log, and the state.md,
// workflow.yaml and report.md that follow from it.
package artifacts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
)

const (
	eventsFile   = "events.jsonl"
	stateFile    = "state.md"
	workflowFile = "workflow.yaml"
	reportFile   = "report.md"
)

// ErrNoRun is the error for a run that is not there.
var ErrNoRun = errors.New("no such run")

// Store is the runs of one project, each in a folder named by its id. Ids sort
// by the time that the run started.
type Store struct {
	// Master holds the copies that are believed, beyond an agent's reach.
	Master string
	// Copy is .ralph-flow/runs, which is meant for git. It is read only for a
	// run that has no master here, as in a clone.
	Copy string
}

// RunDir is where a run's files are within the project.
func RunDir(run string) string { return ".ralph-flow/runs/" + run }

// DeliverablesDir is where a run's agents put documents, within the project.
func DeliverablesDir(run string) string { return ".ralph-flow/artifacts/" + run }

// List returns the ids of all runs, newest first.
func (s Store) List() ([]string, error) {
	masters, err := runsIn(s.Master)
	copies, copiesErr := runsIn(s.Copy)
	runs := slices.Concat(masters, copies)
	slices.Sort(runs)
	slices.Reverse(runs)
	runs = slices.DeleteFunc(slices.Compact(runs), func(run string) bool { return !s.exists(run) })
	return runs, errors.Join(err, copiesErr)
}

// Newest returns the latest run. One that ran here comes before any that has
// only a copy, which anybody could have written.
func (s Store) Newest() (string, error) {
	for _, dir := range []string{s.Master, s.Copy} {
		runs, err := runsIn(dir)
		if err != nil {
			return "", err
		}
		for len(runs) > 0 {
			newest := slices.Max(runs)
			if s.exists(newest) {
				return newest, nil
			}
			runs = slices.DeleteFunc(runs, func(run string) bool { return run == newest })
		}
	}
	return "", ErrNoRun
}

// Match returns the run with this id, or else all whose ids start with it or
// have it as their last part.
func (s Store) Match(prefix string) ([]string, error) {
	if filepath.IsLocal(prefix) && filepath.Base(prefix) == prefix && s.exists(prefix) {
		return []string{prefix}, nil
	}
	runs, err := s.List()
	return slices.DeleteFunc(runs, func(run string) bool { return !strings.HasPrefix(run, prefix) && !strings.HasSuffix(run, "-"+prefix) }), err
}

func runsIn(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(0)
}

func hasLog(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, eventsFile))
	return err == nil && info.Mode().IsRegular()
}

func (s Store) exists(run string) bool { return hasLog(s.Dir(run)) }

// Dir is the folder that a run is read from.
func (s Store) Dir(run string) string {
	if master := filepath.Join(s.Master, run); hasLog(master) {
		return master
	}
	return filepath.Join(s.Copy, run)
}

// State folds a run's log. That of a run whose process died still says running.
func (s Store) State(run string) (engine.State, error) {
	reader := s.Reader(run)
	for _, err := range reader.Events() {
		if err != nil {
			return engine.State{}, err
		}
	}
	if reader.State().Status == "" {
		return engine.State{}, fmt.Errorf("%w: the log of %s is empty", ErrNoRun, run)
	}
	return reader.State(), nil
}

// Overtaken reports whether a run that stopped here in good order has a copy
// that went further, as after pulling someone else's work on it.
func (s Store) Overtaken(master engine.State) bool {
	copied, err := Store{Master: s.Copy, Copy: s.Copy}.State(master.Start.Run)
	return err == nil && master.Status != engine.Running && copied.Updated.After(master.Updated)
}

// Yield sets a run's master aside, so that its copy is believed.
func (s Store) Yield(run string) error {
	copied, err := Store{Master: s.Copy, Copy: s.Copy}.State(run)
	master := filepath.Join(s.Master, run)
	if err != nil || !hasLog(master) {
		return err
	}
	return errors.Join(
		os.RemoveAll(filepath.Join(master, stateFile)),
		os.Rename(filepath.Join(master, eventsFile), filepath.Join(master, fmt.Sprintf("replaced-at-%d.jsonl", copied.Seq))),
	)
}
