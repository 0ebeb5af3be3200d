package desk

import (
	"os"
	"time"
)

// PollInterval is how often either side looks for the other's move.
const PollInterval = 25 * time.Millisecond

// A turn goes: the driver posts a prompt, a hook begins the turn and later
// answers it, and the driver collects the reply. Each step is one rename, so a
// process may die between any two.

// Prompt is the run's next message to the conversation.
type Prompt struct {
	// ID is different for every prompt, so that no reply can answer another.
	ID   string
	Text string
	// Brief is all that a conversation needs that has forgotten the step.
	Brief string
}

type reply struct{ ID, Text string }

// Post leaves a prompt for the conversation.
func (d Desk) Post(prompt Prompt) error { return d.write(promptFile, prompt) }

// Begin takes the prompt that is waiting, if one is.
func (d Desk) Begin() (Prompt, bool) {
	if os.Rename(d.path(promptFile), d.path(turnFile)) != nil {
		return Prompt{}, false
	}
	return d.Turn()
}

// Turn returns the prompt that the conversation is working on.
func (d Desk) Turn() (Prompt, bool) { return read[Prompt](d, turnFile) }

// Begun reports whether a turn is under way.
func (d Desk) Begun() bool {
	_, err := os.Stat(d.path(turnFile))
	return err == nil
}

// Answer ends a turn. The driver then withdraws it.
func (d Desk) Answer(turn Prompt, text string) error { return d.write(replyFile, reply{turn.ID, text}) }

// Answered reports whether a turn has its reply, and returns that.
func (d Desk) Answered(turn Prompt) (string, bool) {
	r, ok := read[reply](d, replyFile)
	return r.Text, ok && r.ID == turn.ID
}

// Repeats reports whether a message has an id, and is the one that was last asked about.
func (d Desk) Repeats(id string) bool {
	if last, _ := read[string](d, messageFile); id == "" || id == last {
		return id != ""
	}
	_ = d.write(messageFile, id) // At worst a reply is heard twice, and its work is checked all the same.
	return false
}

// Spill returns the path of a file that holds text.
func (d Desk) Spill(text string) (string, error) {
	return d.path(spillFile), os.WriteFile(d.path(spillFile), []byte(text), 0o600)
}

// Withdraw takes back whatever the conversation has been asked.
func (d Desk) Withdraw() { d.remove(promptFile, turnFile, notesFile, activityFile) }

// PostNotes leaves words for the conversation to hear in mid-turn, in place of any earlier.
func (d Desk) PostNotes(text string) error { return d.write(notesFile, text) }

// TakeNotes returns the words that nobody has yet taken.
func (d Desk) TakeNotes() string {
	text, _ := take[string](d, notesFile)
	return text
}

// PostActivity says what the conversation has just done.
func (d Desk) PostActivity(text string) error { return d.write(activityFile, text) }

// TakeActivity returns the latest activity, once.
func (d Desk) TakeActivity() (string, bool) { return take[string](d, activityFile) }
