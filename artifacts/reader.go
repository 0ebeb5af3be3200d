package artifacts

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"github.com/ralphflow/ralphflow/engine"
)

// Reader goes through a run's log, which may still be growing. It holds no file
// open, and is not safe for concurrent use.
type Reader struct {
	run, path string
	offset    int64
	line      int
	state     engine.State
}

// Reader returns a Reader at the start of a run's log. It reads nothing yet.
func (s Store) Reader(run string) *Reader {
	return &Reader{run: run, path: filepath.Join(s.Dir(run), eventsFile)}
}

// State returns the state after the last event that was yielded.
func (r *Reader) State() engine.State { return r.state }

// Offset returns how many bytes of the log have been read, which are always whole lines.
func (r *Reader) Offset() int64 { return r.offset }

// Events yields the events that have not been read yet, so calling it again
// follows a run. A last line without its newline is unfinished, and is left for later.
//
// An error ends the sequence, and the Reader's use: the run is not there
// (ErrNoRun), its format is newer than engine.Version, or a line does not follow
// from those before it.
func (r *Reader) Events() iter.Seq2[engine.Event, error] {
	return func(yield func(engine.Event, error) bool) {
		if err := r.read(yield); err != nil {
			yield(engine.Event{}, err)
		}
	}
}

func (r *Reader) read(yield func(engine.Event, error) bool) error {
	file, err := os.Open(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %w", ErrNoRun, err)
	} else if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(r.offset, io.SeekStart); err != nil {
		return err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r.offset, r.line = r.offset+int64(len(line)), r.line+1
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		event, err := r.apply(line)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", r.path, r.line, err)
		}
		if !yield(event, nil) {
			return nil
		}
	}
}

const damageHint = "The log is damaged: restore it from git, or remove this line and all after it"

func (r *Reader) apply(line []byte) (engine.Event, error) {
	var event engine.Event
	err := json.Unmarshal(line, &event)
	if event.V > engine.Version {
		return event, fmt.Errorf("this run is in format %d, from a newer ralphflow. Upgrade to open it", event.V)
	} else if err != nil {
		return event, fmt.Errorf("%w. %s", err, damageHint)
	}
	next, ok := engine.Apply(r.state, event)
	if !ok || event.Seq != r.state.Seq+1 {
		return event, fmt.Errorf("event %d (%s) does not follow from the ones before it. %s", event.Seq, event.Type, damageHint)
	}
	if next.Start.Run != r.run {
		return event, fmt.Errorf("this is the log of run %q. Give its folder that name", next.Start.Run)
	}
	r.state = next
	return event, nil
}
