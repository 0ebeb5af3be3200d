package agent

import (
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// Note is a message from a person that joins an exchange under way.
type Note struct {
	// Key names the note within its conversation.
	Key string `json:"key"`
	// Text is never shortened or dropped.
	Text string `json:"text"`
}

// hearNotes records the notes that are new to c. No call may be open.
func (a *Agent) hearNotes(c *Conversation) error {
	if a.Notes == nil {
		return nil
	}
	for _, note := range a.Notes() {
		if c.notes[note.Key] {
			continue
		}
		note.Text = a.redact(note.Text)
		if err := c.commit(entry{Note: &note}); err != nil {
			return err
		}
	}
	return nil
}

// applyNote also takes back the reply that finished the exchange, if one has.
func (s *state) applyNote(note Note) {
	s.notes[note.Key] = true
	// Providers refuse an empty message.
	if strings.TrimSpace(note.Text) == "" {
		return
	}
	s.history = append(s.history, turn{note: true, items: []llm.Item{llm.NewMessage(llm.User, note.Text)}})
	delete(s.ended, s.current.key)
}
