package agent

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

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
	file *os.File
	// named is whether the file's name is known to be on disk.
	named bool
	// broken is the failed write after which nothing more may be appended.
	broken error
}

// Open loads the transcript at path, or creates it.
func Open(path string) (*Conversation, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("open transcript: %w", err)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open transcript: %w", err)
	}
	c := &Conversation{file: file, state: state{ended: map[string]Reply{}, notes: map[string]bool{}}}
	if err := c.load(); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("read transcript %s: %w", path, err)
	}
	return c, nil
}

// Close releases the transcript's file.
func (c *Conversation) Close() error { return c.file.Close() }

// Empty reports whether nothing has been asked yet.
func (c *Conversation) Empty() bool { return len(c.history) == 0 }

// load folds the file and leaves it ready for appending, less a torn last line.
func (c *Conversation) load() error {
	lines := bufio.NewReader(c.file)
	var whole int64
	for n := 1; ; n++ {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(line) == 0 {
			return nil
		}
		if _, end := lines.Peek(1); err != nil || errors.Is(end, io.EOF) && !json.Valid(line) {
			if err := c.file.Truncate(whole); err != nil {
				return err
			}
			_, err := c.file.Seek(whole, io.SeekStart)
			return err
		}
		if err := c.fold(line); err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
		whole += int64(len(line))
	}
}

func (c *Conversation) fold(line []byte) error {
	var e entry
	if err := json.Unmarshal(line, &e); err != nil {
		return err
	}
	if e.V != transcriptVersion {
		return fmt.Errorf("written in format %d, and this ralphflow reads format %d", e.V, transcriptVersion)
	}
	return c.apply(e)
}

// record appends an entry that nothing acts on yet; the next commit syncs it.
func (c *Conversation) record(e entry) error { return c.append(e, false) }

// commit appends an entry and returns once it would survive a power cut.
func (c *Conversation) commit(e entry) error { return c.append(e, true) }

func (c *Conversation) append(e entry, durable bool) error {
	if c.broken != nil {
		return c.broken
	}
	e.V = transcriptVersion
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(e)
	if err == nil {
		_, err = c.file.Write(line.Bytes())
	}
	if err == nil && durable {
		err = c.sync()
	}
	if err != nil {
		c.broken = fmt.Errorf("write transcript: %w", err)
		return c.broken
	}
	// Folding the line, not e, makes a live conversation equal a resumed one.
	return c.fold(line.Bytes())
}

func (c *Conversation) sync() error {
	if err := c.file.Sync(); err != nil || c.named {
		return err
	}
	c.named = true
	dir, err := os.Open(filepath.Dir(c.file.Name()))
	if err != nil {
		return err
	}
	_ = dir.Sync() // Not every system can sync a folder.
	return dir.Close()
}
