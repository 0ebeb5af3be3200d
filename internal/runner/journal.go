package runner

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/ralphflow/ralphflow/internal/agent"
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
	file *os.File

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

func openJournal(path string) (*journal, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("open transcript: %w", err)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open transcript: %w", err)
	}
	j := &journal{file: file, heard: map[string]bool{}, ended: map[string]agent.Reply{}}
	if err := j.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("read transcript %s: %w", path, err), file.Close())
	}
	return j, nil
}

func (j *journal) Close() error { return j.file.Close() }

// load folds the file, and cuts off a torn last line.
func (j *journal) load() error {
	lines := bufio.NewReader(j.file)
	var whole int64
	for n := 1; ; n++ {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if _, end := lines.Peek(1); err != nil || errors.Is(end, io.EOF) && !json.Valid(line) {
			return j.file.Truncate(whole)
		}
		var e entry
		if err := json.Unmarshal(line, &e); err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
		if e.V != journalVersion {
			return fmt.Errorf("written in format %d, and this ralphflow reads format %d", e.V, journalVersion)
		}
		j.apply(e)
		whole += int64(len(line))
	}
}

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
	encoder := json.NewEncoder(j.file)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(e)
	if err == nil && (e.Session != nil || e.Reply != nil) {
		err = j.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("write transcript: %w", err)
	}
	j.apply(e)
	return nil
}
