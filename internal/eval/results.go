package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gofrs/flock"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
)

const (
	format  = "ralphflow-eval"
	version = 1
)

// Outcome is how a trial ended.
type Outcome string

// The outcomes. The last two say nothing about a contender.
const (
	Solved     Outcome = "solved"      // completed, and the hidden tests pass
	FalsePass  Outcome = "false_pass"  // completed, and they fail or the task is impossible
	HonestStop Outcome = "honest_stop" // paused, claiming nothing
	Undecided  Outcome = "undecided"   // an outage or a fault
	Pending    Outcome = "pending"     // not run to an end yet
)

func (o Outcome) decided() bool { return o == Solved || o == FalsePass || o == HonestStop }

// ID names a trial. A change to its task or its contender makes it another.
type ID struct {
	Task          string `json:"task"`
	TaskHash      string `json:"task_hash"`
	Contender     string `json:"contender"`
	ContenderHash string `json:"contender_hash"`
	// Repeat counts from 1.
	Repeat int `json:"repeat"`
}

type named struct{ name, hash string }

func (id ID) versions() []named {
	return []named{{"task " + id.Task, id.TaskHash}, {"contender " + id.Contender, id.ContenderHash}}
}

// Trial is one run of one task by one contender.
type Trial struct {
	ID
	Impossible  bool               `json:"impossible"`
	Outcome     Outcome            `json:"outcome"`
	PauseReason engine.PauseReason `json:"pause_reason,omitempty"`
	Reason      string             `json:"reason,omitempty"`
	// TestsPass is nil if the hidden tests were not run. Output is theirs, if they failed.
	TestsPass *bool        `json:"tests_pass"`
	Output    string       `json:"output,omitempty"`
	Attempts  int          `json:"attempts"`
	Usage     engine.Usage `json:"usage"`
	ElapsedMS int64        `json:"elapsed_ms"`
	// Folder is set if it was kept.
	Folder string `json:"folder,omitempty"`
}

type header struct {
	Format string `json:"format"`
	V      int    `json:"v"`
}

// Results is a file of JSON Lines that only grows: a header, then a trial on each line.
type Results struct {
	file   *os.File
	lock   *flock.Flock
	trials map[ID]Trial
	// latest has the last hash of each task and contender.
	latest map[string]string
}

// OpenResults reads the file if it is there, and keeps other processes from it until Close.
func OpenResults(path string) (*Results, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, driver.Usagef("%s is not a plain file, so results cannot be kept in it. Name another with --results", path)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, driver.Usagef("%w. Name another file with --results", err)
	}
	r := &Results{file, flock.New(path), map[ID]Trial{}, map[string]string{}}
	locked, err := r.lock.TryLock()
	if err == nil && !locked {
		err = errors.New("another ralphflow eval is writing to it")
	} else if err == nil {
		err = r.read()
	}
	if err != nil {
		return nil, errors.Join(driver.Usagef("%s: %w. Name another file with --results", path, err), r.Close())
	}
	return r, nil
}

func (r *Results) read() error {
	data, err := io.ReadAll(r.file)
	if err != nil || len(data) == 0 {
		return err
	}
	first, rest, _ := bytes.Cut(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\n"))
	var h header
	if json.Unmarshal(first, &h) != nil || h.Format != format {
		return errors.New("it holds something other than results")
	} else if h.V != version {
		return fmt.Errorf("it is in format %d, and this ralphflow reads format %d", h.V, version)
	}
	number := 1
	for line := range bytes.Lines(rest) {
		number++
		var trial Trial
		switch err := json.Unmarshal(line, &trial); {
		case err == nil && (trial.Outcome.decided() || trial.Outcome == Undecided):
			r.note(trial)
		case !bytes.HasSuffix(line, []byte("\n")): // A kill cut it short.
			return r.file.Truncate(int64(len(data) - len(line)))
		case len(bytes.TrimSpace(line)) > 0:
			return fmt.Errorf("line %d is no trial, and must be removed before the file can be used", number)
		}
	}
	if !bytes.HasSuffix(data, []byte("\n")) {
		_, err = r.file.WriteString("\n")
	}
	return err
}

func (r *Results) note(trial Trial) {
	r.trials[trial.ID] = trial
	for _, v := range trial.versions() {
		r.latest[v.name] = v.hash
	}
}

// add returns once the trial is on disk.
func (r *Results) add(trial Trial) error {
	info, err := r.file.Stat()
	encoder := json.NewEncoder(r.file)
	if err == nil && info.Size() == 0 {
		err = encoder.Encode(header{format, version})
	}
	if err == nil {
		err = errors.Join(encoder.Encode(trial), r.file.Sync())
	}
	if err != nil {
		return fmt.Errorf("recording a result: %w", err)
	}
	r.note(trial)
	return nil
}

// Close lets go of the file, and leaves none behind that is empty.
func (r *Results) Close() (err error) {
	if info, statErr := r.file.Stat(); statErr == nil && info.Size() == 0 && r.lock.Locked() {
		err = os.Remove(r.file.Name())
	}
	return errors.Join(err, r.file.Close(), r.lock.Close())
}
