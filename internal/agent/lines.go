package agent

import (
	"encoding/json"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// Line is one thing that happened in a conversation, for people to read.
type Line struct {
	Kind LineKind `json:"kind"`
	// Text, of a call, is what it is about: the command or the file.
	Text string `json:"text"`
	Tool string `json:"tool,omitempty"`
	// Arguments are as the model wrote them. Only the built-in agent keeps them.
	Arguments string `json:"arguments,omitempty"`
	// Key is that of the exchange that a prompt begins.
	Key string `json:"-"`
}

// LineKind says what a Line is.
type LineKind string

// The kinds of line.
const (
	LinePrompt    LineKind = "prompt"
	LineNote      LineKind = "note" // from a person, while the agent works
	LineReasoning LineKind = "reasoning"
	LineMessage   LineKind = "message"
	LineCall      LineKind = "call"
	LineResult    LineKind = "result"
	LineError     LineKind = "error"
)

// Lines returns what one entry of a transcript has to say.
func Lines(data []byte) ([]Line, error) {
	e, err := parseEntry(data)
	switch {
	case err != nil:
		return nil, err
	case e.Prompt != nil:
		text := strings.Join(append([]string{e.Prompt.Text}, e.Prompt.Evidence...), "\n\n")
		return []Line{{Kind: LinePrompt, Text: text, Key: e.Prompt.Key}}, nil
	case e.Reply != nil:
		return replyLines(e.Reply), nil
	case e.Result != nil:
		return []Line{{Kind: LineResult, Text: e.Result.Text}}, nil
	case e.Note != nil:
		return []Line{{Kind: LineNote, Text: e.Note.Text}}, nil
	case e.Stop != "":
		return []Line{e.Stop.Line()}, nil
	}
	return nil, nil
}

// Line tells of an exchange that ended without a reply.
func (s Stop) Line() Line {
	return Line{Kind: LineError, Text: "Stopped: " + strings.ReplaceAll(string(s), "_", " ") + "."}
}

func replyLines(r *llm.Response) (lines []Line) {
	for _, item := range r.Output {
		switch text := item.Text(); {
		case item.Type == llm.FunctionCall:
			var about struct{ Command, Pattern, Path string }
			object, _ := argumentObject(item.Arguments)
			_ = json.Unmarshal([]byte(object), &about) // A call that is wrong is still shown.
			subject := strings.TrimSpace(about.Command + about.Pattern + " " + about.Path)
			lines = append(lines, Line{Kind: LineCall, Text: subject, Tool: item.Name, Arguments: item.Arguments})
		case strings.TrimSpace(text) == "":
		case item.Type == llm.Reasoning:
			lines = append(lines, Line{Kind: LineReasoning, Text: text})
		case item.Type == llm.Message:
			lines = append(lines, Line{Kind: LineMessage, Text: text})
		}
	}
	switch r.Stop {
	case llm.StopLength:
		lines = append(lines, Line{Kind: LineError, Text: "The reply was cut off at the output limit."})
	case llm.StopContentFilter:
		lines = append(lines, Refused.Line())
	}
	return lines
}
