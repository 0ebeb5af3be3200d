package runfiles

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/engine"
)

// ErrStale is the error for an event that the run is not waiting for.
var ErrStale = errors.New("the run has moved on")

// Log writes one run. The caller makes sure that a run has one Log at a time.
type Log struct {
	store Store
	run   string
	state engine.State
	// size is the length of the master's whole lines.
	size int64
	// copied is the copy of the log as it was last written.
	copied fs.FileInfo
}

// Create begins a run with its WorkflowStart event.
func (s Store) Create(start engine.Event, now time.Time) (*Log, error) {
	l := &Log{store: s, run: start.Start.Run}
	_, state, line, err := l.prepare(start, now)
	if err != nil {
		return nil, err
	}
	// A run exists whole or not at all.
	if err := writeFile(l.master(eventsFile), line); err != nil {
		return nil, err
	}
	l.state, l.size = state, int64(len(line))
	return l, l.restoreCopy()
}

// Open continues a run, taking it over from its copy if it has no master.
func (s Store) Open(run string) (*Log, error) {
	l := &Log{store: s, run: run}
	source, reader := filepath.Join(s.Dir(run), eventsFile), s.Reader(run)
	for _, err := range reader.Events() {
		if err != nil {
			return nil, err
		}
	}
	if source != l.master(eventsFile) {
		if err := copyFile(source, l.master(eventsFile)); err != nil {
			return nil, err
		}
	}
	l.state, l.size = reader.State(), reader.Offset()
	return l, os.Truncate(l.master(eventsFile), l.size)
}

// State is the state after the last event.
func (l *Log) State() engine.State { return l.state }

// Append numbers and dates an event, and returns it once it is on disk.
func (l *Log) Append(event engine.Event, now time.Time) (engine.Event, error) {
	event, state, line, err := l.prepare(event, now)
	if err != nil {
		return event, err
	}
	if err := writeAt(l.master(eventsFile), l.size, line, true); err != nil {
		return event, fmt.Errorf("recording %s: %w", event.Type, err)
	}
	start := l.size
	l.state, l.size = state, start+int64(len(line))
	// The master has the event. A copy that cannot be written now is made whole
	// by a later call, and Settle reports it if it never can be.
	if l.copyIsIntact() && writeAt(l.copy(eventsFile), start, line, false) == nil {
		l.copied, _ = os.Lstat(l.copy(eventsFile))
	} else {
		_ = l.restoreCopy()
	}
	return event, nil
}

func (l *Log) prepare(event engine.Event, now time.Time) (engine.Event, engine.State, []byte, error) {
	event.V, event.Seq, event.Time = engine.Version, l.state.Seq+1, now.UTC().Truncate(time.Millisecond)
	state, ok := engine.Apply(l.state, event)
	if !ok {
		return event, state, nil, ErrStale
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(event)
	return event, state, line.Bytes(), err
}

// Publish brings the copy's state.md up to date while the run goes on. The log can give it again, so it is not synced.
func (l *Log) Publish() error {
	return replaceFile(l.copy(stateFile), func(file *os.File) error {
		_, err := file.Write(renderState(l.state))
		return err
	})
}

// Settle rebuilds every file of a run that has stopped, in both places.
func (l *Log) Settle() error {
	var report bytes.Buffer
	if err := writeReport(&report, l.store.Reader(l.run)); err != nil {
		return err
	}
	state := renderState(l.state)
	return errors.Join(
		l.restoreCopy(), writeFile(l.copy(reportFile), report.Bytes()),
		writeFile(l.master(reportFile), report.Bytes()), writeFile(l.master(stateFile), state),
	)
}

func (l *Log) master(name string) string { return filepath.Join(l.store.Master, l.run, name) }
func (l *Log) copy(name string) string   { return filepath.Join(l.store.Copy, l.run, name) }

func (l *Log) copyIsIntact() bool {
	now, err := os.Lstat(l.copy(eventsFile))
	return err == nil && l.copied != nil && os.SameFile(now, l.copied) &&
		now.Size() == l.copied.Size() && now.ModTime().Equal(l.copied.ModTime())
}

func (l *Log) restoreCopy() error {
	l.copied = nil
	frozen, err := renderWorkflow(l.state)
	if err != nil {
		return err
	}
	// A report of an earlier stop would be wrong from here on.
	if err := errors.Join(
		copyFile(l.master(eventsFile), l.copy(eventsFile)), writeFile(l.copy(workflowFile), frozen),
		l.Publish(), os.RemoveAll(l.copy(reportFile)),
	); err != nil {
		return err
	}
	l.copied, err = os.Lstat(l.copy(eventsFile))
	return err
}

// writeAt adds a line at offset, or leaves the file ending there.
func writeAt(path string, offset int64, line []byte, sync bool) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.WriteAt(line, offset); err == nil && sync {
		err = file.Sync()
	}
	if err != nil {
		err = errors.Join(err, file.Truncate(offset))
	}
	return errors.Join(err, file.Close())
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return maybe.WriteFile(path, data, 0o666)
}

// copyFile never holds a long log in memory.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return replaceFile(to, func(file *os.File) error {
		_, err := io.Copy(file, source)
		return errors.Join(err, file.Sync())
	})
}

// replaceFile swaps in what write has written, in one step. It is for a run's single writer.
func replaceFile(path string, write func(*os.File) error) error {
	draft := path + ".new"
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.RemoveAll(draft)); err != nil {
		return err
	}
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return nil
}
