package runner

import (
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/transcript"
)

// TranscriptReader goes through any runner's transcript, which may still be growing. It never writes.
type TranscriptReader struct {
	Path string
	// Builtin says that the built-in agent wrote it.
	Builtin bool

	offset int64
	// key is that of the latest prompt, and said the agent's words if nothing has followed them.
	key, said string
}

// Read returns the lines that have not been read yet. It asks place about the key of their
// exchange: it skips them if that is negative, and leaves them for later if it is positive.
func (r *TranscriptReader) Read(place func(key string) int) (read []agent.Line, err error) {
	for data, err := range transcript.Lines(r.Path, r.offset) {
		if err != nil {
			return read, err
		}
		lines, err := r.decode(data)
		if err != nil {
			return read, fmt.Errorf("read transcript %s: %w", r.Path, err)
		}
		if len(lines) > 0 && lines[0].Kind == agent.LinePrompt {
			if place(lines[0].Key) > 0 {
				return read, nil
			}
			r.key = lines[0].Key
		}
		if r.offset += int64(len(data)); place(r.key) == 0 {
			read = append(read, lines...)
		}
	}
	return read, nil
}

func (r *TranscriptReader) decode(data []byte) (lines []agent.Line, err error) {
	if r.Builtin {
		return agent.Lines(data)
	}
	e, err := parseEntry(data)
	switch {
	case err != nil:
		return nil, err
	case e.Prompt != nil:
		lines = []agent.Line{{Kind: agent.LinePrompt, Text: e.Prompt.Text, Key: e.Prompt.Key}}
	case e.Said != "":
		lines = []agent.Line{{Kind: agent.LineMessage, Text: e.Said}}
	case e.Tool != "":
		tool, subject, _ := strings.Cut(e.Tool, ": ")
		lines = []agent.Line{{Kind: agent.LineCall, Text: subject, Tool: tool}}
	case e.Result != "":
		lines = []agent.Line{{Kind: agent.LineResult, Text: e.Result}}
	case e.Error != "":
		lines = []agent.Line{{Kind: agent.LineError, Text: e.Error}}
	case e.Reply == nil:
		return nil, nil
	case e.Reply.Stop != agent.Finished:
		lines = []agent.Line{e.Reply.Stop.Line()}
	// A program's result repeats its last words.
	case strings.TrimSpace(e.Reply.Text) != r.said:
		lines = []agent.Line{{Kind: agent.LineMessage, Text: e.Reply.Text}}
	}
	r.said = strings.TrimSpace(e.Said)
	return lines, nil
}
