package runner

import (
	"encoding/json"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/transcript"
)

const journalVersion = 1

// entry is one line of a program's transcript. It has V and one other field.
type entry struct {
	V       int      `json:"v"`
	Session *session `json:"session,omitempty"`
	Prompt  *message `json:"prompt,omitempty"`
	// Said, Tool and Result are the agent's words, its calls and what they gave, shortened.
	Said   string `json:"said,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Result string `json:"result,omitempty"`
	Meter  *meter `json:"meter,omitempty"`
	Error  string `json:"error,omitempty"`
	// Reply ends the exchange of the latest prompt.
	Reply *ending `json:"reply,omitempty"`
}

func parseEntry(line []byte) (e entry, err error) {
	if err := json.Unmarshal(line, &e); err != nil {
		return e, err
	}
	return e, transcript.CheckVersion(e.V, journalVersion)
}

// session is the program's own record of the conversation. Without an ID there is none.
type session struct {
	ID string `json:"id,omitempty"`
	// Bridged says that its history came through the bridge.
	Bridged bool `json:"bridged,omitempty"`
}

// message is a program's standard input.
type message struct {
	Key   string   `json:"key"`
	Text  string   `json:"text"`
	Notes []string `json:"notes,omitempty"`
}

type ending struct {
	Text string     `json:"text"`
	Stop agent.Stop `json:"stop"`
}

// journal is a transcript on disk and what follows from it.
type journal struct {
	file *transcript.Writer

	session session
	meter   meter
	// sent is the latest prompt, and delivered the key of the latest that the agent acted on.
	sent      message
	delivered string
	// briefed says that the session knows the task, and worked that any agent has acted on it.
	briefed, worked bool
	heard           map[string]bool
	ended           map[string]agent.Reply
	lastReply       string
}

func openJournal(path string) (j *journal, err error) {
	j = &journal{heard: map[string]bool{}, ended: map[string]agent.Reply{}}
	j.file, err = transcript.Open(path, func(line []byte) error {
		e, err := parseEntry(line)
		j.apply(e)
		return err
	})
	return j, err
}

func (j *journal) Close() error { return j.file.Close() }

func (j *journal) apply(e entry) {
	switch {
	case e.Session != nil:
		if e.Session.ID == "" {
			j.meter, j.briefed, j.delivered = meter{}, false, ""
		}
		j.session = *e.Session
	case e.Prompt != nil:
		j.sent = *e.Prompt
		delete(j.ended, j.sent.Key)
	case e.Meter != nil:
		j.meter = *e.Meter
	case e.Reply != nil:
		j.ended[j.sent.Key], j.lastReply = agent.Reply(*e.Reply), e.Reply.Text
		fallthrough
	case e.Said != "" || e.Tool != "":
		j.delivered, j.briefed, j.worked = j.sent.Key, j.session.ID != "", true
		for _, key := range j.sent.Notes {
			j.heard[key] = true
		}
	}
}

// write appends an entry. What a resumed run relies on is synced.
func (j *journal) write(e entry) error {
	e.V = journalVersion
	if _, err := j.file.Append(e, e.Session != nil || e.Reply != nil); err != nil {
		return err
	}
	j.apply(e)
	return nil
}
