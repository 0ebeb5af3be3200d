// Package artifacts reads runs. A Store finds them, a Reader folds a run's event
// log into an engine.State, and StatusOf sums that up. Nothing here writes or
// locks, so a run can be read while it goes on.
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

const eventsFile = "events.jsonl"

// ErrNoRun is in the error for a run that is not there. Test for it with errors.Is.
var ErrNoRun = errors.New("no such run")

// Store is the runs of one project, each in a folder named by its id. Ids sort
// by the time that the run started.
type Store struct {
	// Master is the folder of the logs that are believed, beyond an agent's reach:
	// .git/ralphflow/runs in a plain clone. If it is empty, only copies are read.
	Master string
	// Copy is the project's .ralph-flow/runs, which is meant for git. It is read
	// only for a run that has no master here, as in a fresh clone.
	Copy string
}

// DeliverablesDir returns where a run's agents put documents, as a slash-separated path from the project's root.
func DeliverablesDir(run string) string { return ".ralph-flow/artifacts/" + run }

// List returns the ids of all runs, newest first. A folder that does not exist has
// none. With an error, it still returns those that it found.
func (s Store) List() ([]string, error) {
	masters, err := runsIn(s.Master)
	copies, copiesErr := runsIn(s.Copy)
	runs := slices.Concat(masters, copies)
	slices.Sort(runs)
	slices.Reverse(runs)
	runs = slices.DeleteFunc(slices.Compact(runs), func(run string) bool { return !s.exists(run) })
	return runs, errors.Join(err, copiesErr)
}

// Newest returns the id of the latest run, or ErrNoRun. One that ran here comes
// before any that has only a copy, which anybody could have written.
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

// Dir returns the folder that a run is read from: its master's if it has one, and
// else its copy's, which need not exist.
func (s Store) Dir(run string) string {
	if master := filepath.Join(s.Master, run); s.Master != "" && hasLog(master) {
		return master
	}
	return filepath.Join(s.Copy, run)
}

// State folds a run's whole log, and fails as Reader.Events does. The state of a
// run whose process died still says running.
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
