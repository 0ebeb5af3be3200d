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
	note := p.lastActivity(state.Start.Run)
	if note.Text != "" && note.Time.Before(state.Updated) && p.movedOnSince(state.Start.Run, note.Time) {
		return ""
	}
	return note.Text
}

// ActivitySince is Activity for one who knows the time of the last event that MovesOn.
func (p *Project) ActivitySince(run string, movedOn time.Time) string {
	if note := p.lastActivity(run); !movedOn.After(note.Time) {
		return note.Text
	}
	return ""
}

// MovesOn reports whether an event ends the work that came before it.
func MovesOn(e engine.Event) bool {
	return e.Type != engine.ModelCall && e.Type != engine.Steer && e.Type != engine.Notice
}

func (p *Project) lastActivity(run string) (note activity) {
	data, err := os.ReadFile(p.activityFile(run))
	if err != nil || json.Unmarshal(data, &note) != nil || time.Since(note.Time) > activityExpiry {
		return activity{}
	}
	return note
}

func (p *Project) movedOnSince(run string, then time.Time) bool {
	for event, err := range p.Runs.Reader(run).Events() {
		if err != nil || MovesOn(event) && event.Time.After(then) {
			return true
		}
	}
	return false
}
