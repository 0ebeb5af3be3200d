package driver

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	maxActivity    = 200
	activityExpiry = 10 * time.Minute
)

type activity struct {
	Time time.Time `json:"ts"`
	Text string    `json:"text"`
}

func (p *Project) activityFile(run string) string { return filepath.Join(p.home(run), "activity.json") }

// NoteActivity says what a run is doing now, for status. Any process may call it.
// Nothing depends on the note, so it is not synced and a failure is not reported.
func (p *Project) NoteActivity(run, text string) {
	file, err := os.CreateTemp(p.home(run), ".activity-")
	if err != nil {
		return
	}
	note := activity{time.Now(), clip.Line(words.Printable(text), maxActivity)}
	if errors.Join(json.NewEncoder(file).Encode(note), file.Close()) != nil || os.Rename(file.Name(), p.activityFile(run)) != nil {
		_ = os.Remove(file.Name())
	}
}

// Activity returns the last note on a running run, unless it is old or about earlier work.
// The state is one from Inspect.
func (p *Project) Activity(state engine.State) string {
	if state.Status != engine.Running {
		return ""
	}
	var note activity
	data, err := os.ReadFile(p.activityFile(state.Start.Run))
	if err != nil || json.Unmarshal(data, &note) != nil || time.Since(note.Time) > activityExpiry {
		return ""
	}
	if note.Time.Before(state.Updated) && p.movedOnSince(state.Start.Run, note.Time) {
		return ""
	}
	return note.Text
}

func (p *Project) movedOnSince(run string, then time.Time) bool {
	for event, err := range p.Runs.Reader(run).Events() {
		sameWork := event.Type == engine.ModelCall || event.Type == engine.Steer || event.Type == engine.Notice
		if err != nil || !sameWork && event.Time.After(then) {
			return true
		}
	}
	return false
}
