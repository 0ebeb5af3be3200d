package notify

import (
	"fmt"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/words"
)

// Events names what there is to be told of: a pause at a gate, any other pause, and a run that is completed or cancelled.
var Events = []string{"gate", "pause", "end"}

// event is what a command reads and a plain webhook is sent. Scripts depend on it.
type event struct {
	V     int       `json:"v"`
	Event string    `json:"event"`
	Time  time.Time `json:"ts"`
	// Seq is that of the run's latest event, so with Run it identifies a notification.
	Seq         int                `json:"seq"`
	Project     string             `json:"project"`
	Run         string             `json:"run"`
	Workflow    string             `json:"workflow"`
	Task        string             `json:"task"`
	Status      engine.Status      `json:"status"`
	Step        string             `json:"step"`
	Item        string             `json:"item"`
	PauseReason engine.PauseReason `json:"pause_reason"`
	Gate        engine.Gate        `json:"gate"`
	Title       string             `json:"title"`
	Reason      string             `json:"reason"`
	Next        string             `json:"next"`
	Usage       engine.Usage       `json:"usage"`
	ElapsedMS   int64              `json:"elapsed_ms"`
}

func eventOf(state engine.State, project string) (_ event, stopped bool) {
	if state.Status != engine.Paused && !state.Status.Finished() {
		return event{}, false
	}
	at := state.Focus()
	e := event{
		V: 1, Event: "end", Time: state.Updated, Seq: state.Seq, Project: line(project, 100),
		Run: state.Start.Run, Workflow: line(state.Start.Workflow, 100), Task: line(state.Start.Task, 200),
		Status: state.Status, Step: at.Attempt.Step, Item: line(at.Branch.Name, 100),
		Next: "ralphflow status " + state.Start.Run, Usage: state.Usage, ElapsedMS: state.Elapsed.Milliseconds(),
	}
	standing := words.Standing(state)
	if state.Status == engine.Paused {
		e.Event, e.PauseReason, e.Gate, e.Reason, e.Next = "pause", state.Hold.Reason, state.Hold.Gate, state.Hold.Detail, state.Next()
	}
	if e.PauseReason == engine.PauseGate {
		e.Event, e.Reason, standing = "gate", at.Attempt.Summary, "waits for approval at "+e.Step
	}
	e.Title = line(fmt.Sprintf("%s: %s %s", e.Project, e.Workflow, standing), 200)
	e.Reason = clip.Middle(strings.TrimSpace(words.Printable(e.Reason)), 6000)
	return e, true
}

func line(text string, most int) string { return clip.Line(words.Printable(text), most) }

// message is an event for a chat. All but the commands may hold what a model or a user wrote.
type message struct{ title, body, commands string }

// messageOf keeps to Discord's 2000 characters, the least that any chat takes.
func messageOf(e event) message {
	const mostReason = 800
	var body []string
	if e.Task != "" {
		body = append(body, "Task: "+e.Task)
	}
	if e.Status == engine.Paused {
		body = append(body, words.Branch(e.Item)+words.Pause(e.PauseReason, e.Gate))
	}
	if e.Reason != "" {
		// Marked as a quotation, so that it cannot pass for the command to type.
		reason := "│ " + strings.ReplaceAll(e.Reason, "\n", "\n│ ")
		if len(reason) > mostReason {
			reason = clip.Head(reason, mostReason/2) + " … " + clip.Tail(reason, mostReason/2)
		}
		body = append(body, reason)
	}
	body = append(body, "Spent: "+words.Spent(time.Duration(e.ElapsedMS)*time.Millisecond, e.Usage))
	commands := map[string]string{
		"gate":  "Approve: %[1]s\nRequest changes: %[1]s --reject \"why\"",
		"pause": "Go on: %s",
		"end":   "See it: %s",
	}[e.Event]
	return message{"ralphflow · " + e.Title, strings.Join(body, "\n"), fmt.Sprintf(commands, e.Next)}
}

func (m message) String() string { return m.title + "\n" + m.body + "\n" + m.commands }
