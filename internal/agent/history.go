package agent

import (
	"encoding/json"
	"slices"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/llm"
)

const (
	// stubBytes is what remains of an old result or argument: enough to recall what it was.
	stubBytes = 160
	// itemBytes stands for the framing of an item on the wire.
	itemBytes = 32

	cutMark     = "\n[… cut to fit the context window …]\n"
	droppedMark = "[Some of the conversation after this message was dropped to fit the context window. The files hold the work done so far.]"
)

// history is what the model is shown. It starts with a prompt.
type history []turn

// turn is a prompt, a note, or a reply with the results of its calls. Turns are
// kept or dropped whole, so no call loses its result.
type turn struct {
	prompt, note bool
	items        []llm.Item
	// gap is whether turns after this one were dropped.
	gap bool
}

// trim is a way to shorten a history.
type trim struct {
	// Clear reduces the results and arguments of this many turns, oldest first, to stubs.
	Clear int `json:"clear,omitempty"`
	// Drop removes this many turns, oldest first, except notes, the first prompt
	// and the prompt that the remaining replies answer.
	Drop int `json:"drop,omitempty"`
	// Cap, unless 0, is the most bytes left of any evidence, result, argument or reply.
	Cap int `json:"cap,omitempty"`
}

func (h history) items() []llm.Item {
	var items []llm.Item
	for _, t := range h {
		items = append(items, t.items...)
		if t.gap {
			last := &items[len(items)-1]
			last.Content = append(slices.Clip(last.Content), llm.NewPart(droppedMark))
		}
	}
	return items
}

func (h history) size() int {
	size := 0
	for _, t := range h {
		if t.gap {
			size += len(droppedMark)
		}
		for _, item := range t.items {
			size += itemBytes + len(item.CallID) + len(item.Name) + len(item.Arguments)
			for _, part := range item.Content {
				size += len(part.Text.String()) // Len would differ once read back from the transcript.
			}
			if item.Opaque != nil {
				size += len(item.Opaque.Data)
			}
		}
	}
	return size
}

// oldTurns counts those before the latest prompt or reply. Notes after it do
// not make it old: the model has yet to see its results.
func (h history) oldTurns() int {
	latest := len(h) - 1
	for h[latest].note {
		latest--
	}
	return latest
}

// trimmed returns a shorter copy of h.
func (h history) trimmed(how trim) history {
	answered := 0
	for i, t := range h {
		if t.prompt && i <= how.Drop {
			answered = i
		}
	}
	var kept history
	for i, t := range h {
		if i < how.Drop && i != 0 && i != answered && !t.note {
			kept[len(kept)-1].gap = true
			continue
		}
		t.items = slices.Clone(t.items)
		for j, item := range t.items {
			switch {
			case i < how.Clear && item.Type != llm.Message:
				t.items[j] = shortenItem(item, stubBytes)
			case how.Cap > 0:
				t.items[j] = shortenItem(item, how.Cap)
			}
		}
		kept = append(kept, t)
	}
	return kept
}

func shortenItem(item llm.Item, limit int) llm.Item {
	// Reasoning may be signed, and then has to go back untouched.
	if item.Type == llm.Reasoning {
		return item
	}
	item.Arguments = shortenArguments(item.Arguments, limit)
	item.Content = slices.Clone(item.Content)
	for i, part := range item.Content {
		if item.Role != llm.User || i > 0 {
			item.Content[i].Text = llm.NewText(shorten(part.Text.String(), limit))
		}
	}
	return item
}

// shortenArguments shortens each value, so that the whole stays a JSON object.
func shortenArguments(arguments string, limit int) string {
	var values map[string]json.RawMessage
	if len(arguments) <= limit || json.Unmarshal([]byte(arguments), &values) != nil {
		return arguments
	}
	for name, value := range values {
		text := string(value)
		_ = json.Unmarshal(value, &text) // Anything but a string is shortened as its JSON.
		if short := shorten(text, limit); short != text {
			values[name], _ = json.Marshal(short)
		}
	}
	if short, err := json.Marshal(values); err == nil && len(short) < len(arguments) {
		return string(short)
	}
	return arguments
}

// shorten keeps the two ends of text. Doing it again changes nothing.
func shorten(text string, limit int) string {
	if len(text) <= limit+len(cutMark) {
		return text
	}
	return clip.Head(text, limit/2) + cutMark + clip.Tail(text, limit/2)
}
