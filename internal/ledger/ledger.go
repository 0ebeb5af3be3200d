// Package ledger keeps a record of every model call on this machine, in one
// JSON Lines file a month.
package ledger

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/config"
)

const (
	version     = 1
	monthLayout = "2006-01"
	extension   = ".jsonl"
	// maxName bounds the names that a client of serve chooses.
	maxName = 200
)

var errNoHome = errors.New("HOME is not set, so usage has nowhere to be kept")

// Entry is one model call.
type Entry struct {
	Time time.Time `json:"ts"`
	// Model is the provider/model that answered.
	Model string `json:"model"`
	// Run is set for a run's call, and Conversation if a client of serve named one.
	Run          string `json:"run,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	engine.Usage
}

type line struct {
	Version int `json:"v"`
	Entry
}

// Ledger is the user's record. Any number of processes may use it at once.
type Ledger struct{ dir string }

// Open finds the ledger, and touches nothing.
func Open(getenv func(string) string) Ledger {
	if state := config.StateDir(getenv); state != "" {
		return Ledger{filepath.Join(state, "usage")}
	}
	return Ledger{}
}

// Append adds an entry to the file of its month in UTC.
func (l Ledger) Append(e Entry) error {
	if l.dir == "" {
		return errNoHome
	}
	e.Time = e.Time.UTC().Truncate(time.Millisecond)
	e.Model, e.Conversation = clip.Head(e.Model, maxName), clip.Head(e.Conversation, maxName)
	data, err := json.Marshal(line{version, e})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(filepath.Join(l.dir, e.Time.Format(monthLayout)+extension), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if endsMidLine(f) {
		data = append([]byte{'\n'}, data...)
	}
	// One write keeps the line whole among those of other writers.
	_, err = f.Write(append(data, '\n'))
	return errors.Join(err, f.Close())
}

// endsMidLine may also catch another writer at work, which costs a blank line.
func endsMidLine(f *os.File) bool {
	info, err := f.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = f.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}
