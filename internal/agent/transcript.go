package agent

import (
	"encoding/json"

	"github.com/ralphflow/ralphflow/internal/transcript"
	"github.com/ralphflow/ralphflow/llm"
)

const transcriptVersion = 1

// entry is one line of a transcript. It has V and one other field.
type entry struct {
	V      int           `json:"v"`
	Prompt *Prompt       `json:"prompt,omitempty"`
	Reply  *llm.Response `json:"reply,omitempty"`
	Start  *start        `json:"start,omitempty"`
	Result *result       `json:"result,omitempty"`
	Note   *Note         `json:"note,omitempty"`
	Trim   *trim         `json:"trim,omitempty"`
	// Stop ends an exchange that no reply has ended.
	Stop Stop `json:"stop,omitempty"`
}

func parseEntry(line []byte) (e entry, err error) {
	if err := json.Unmarshal(line, &e); err != nil {
		return e, err
	}
	return e, transcript.CheckVersion(e.V, transcriptVersion)
}

// start says that the first open call may have run.
type start struct {
	CallID string `json:"call_id"`
}

// result answers the first open call.
type result struct {
	CallID string `json:"call_id"`
	Text   string `json:"text"`
}

// Conversation is a transcript on disk and what follows from it. It serves one
// Ask at a time.
type Conversation struct {
	state
	file *transcript.Writer
}

// Open loads the transcript at path, or creates it.
func Open(path string) (c *Conversation, err error) {
	c = &Conversation{state: state{ended: map[string]Reply{}, notes: map[string]bool{}}}
	if c.file, err = transcript.Open(path, c.fold); err != nil {
		return nil, err
	}
	return c, nil
}

// Close releases the transcript's file.
func (c *Conversation) Close() error { return c.file.Close() }

// Empty reports whether nothing has been asked yet.
func (c *Conversation) Empty() bool { return len(c.history) == 0 }

func (c *Conversation) fold(line []byte) error {
	e, err := parseEntry(line)
	if err != nil {
		return err
	}
	return c.apply(e)
}

// record appends an entry that nothing acts on yet; the next commit syncs it.
func (c *Conversation) record(e entry) error { return c.append(e, false) }

// commit appends an entry and returns once it would survive a power cut.
func (c *Conversation) commit(e entry) error { return c.append(e, true) }

func (c *Conversation) append(e entry, durable bool) error {
	e.V = transcriptVersion
	line, err := c.file.Append(e, durable)
	if err != nil {
		return err
	}
	// Folding the line, not e, makes a live conversation equal a resumed one.
	return c.fold(line)
}
