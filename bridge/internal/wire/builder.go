package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// Limits on what one reply can make us hold.
const (
	maxReplyBytes = 64 << 20
	// MaxCalls is the most calls in one reply.
	MaxCalls = 1024
	// Overhead makes a flood of tiny pieces count for the memory it takes.
	Overhead = 256
)

// Draft is an item that is still growing.
type Draft struct {
	Item  llm.Item
	Text  strings.Builder
	State State
	index int
	done  bool
}

// Builder turns the pieces of one reply into events. Calls are done only at
// Finish, since only the stop reason says whether they are whole.
type Builder struct {
	Target *Target
	// History has the call ids that the reply must not use again.
	History []llm.Item
	Stop    llm.StopReason
	Usage   llm.Usage
	Native  *llm.Native
	// Size counts the bytes held. Grow adds to it, and decoders add the rest.
	Size int

	drafts []*Draft
	calls  int
	ids    CallIDs
	events []llm.Event
}

// Stopped reports whether the model has ended its turn. Usage may still follow.
func (b *Builder) Stopped() bool { return b.Stop != "" }

// Spent implements Decoder.
func (b *Builder) Spent() llm.Usage { return b.Usage }

// Empty reports whether no item has been added.
func (b *Builder) Empty() bool { return len(b.drafts) == 0 }

// Add announces an item, and the text that it has so far. A call's id is made
// legal and unique.
func (b *Builder) Add(d *Draft) {
	if d.Item.Type == llm.FunctionCall {
		b.calls++
		own := d.Item.CallID
		if d.Item.CallID = b.claim(own); b.Target.OwnCallIDs && d.Item.CallID != own {
			d.State.CallID = own
		}
		d.Item.Opaque = b.Target.Seal(d.State)
	}
	b.Size += Overhead
	d.index = len(b.drafts)
	b.drafts = append(b.drafts, d)
	b.events = append(b.events, llm.Event{Type: llm.ItemAdded, Index: d.index, Item: new(d.Item)})
	b.emitDelta(d, d.Text.String())
}

func (b *Builder) claim(id string) string {
	if b.ids == nil {
		b.ids = make(CallIDs, len(b.History)/2)
		for i := range b.History {
			if used := b.History[i].CallID; used != "" {
				b.ids[used] = true
			}
		}
	}
	return b.ids.Claim(id)
}

// Grow adds to the text or arguments of an item that has been added and is not done.
func (b *Builder) Grow(d *Draft, text string) {
	if !d.done {
		b.Size += len(text)
		d.Text.WriteString(text)
		b.emitDelta(d, text)
	}
}

func (b *Builder) emitDelta(d *Draft, text string) {
	if text != "" {
		b.events = append(b.events, llm.Event{Type: llm.ItemDelta, Index: d.index, Delta: text})
	}
}

// Complete ends an item, unless it is a call.
func (b *Builder) Complete(d *Draft) {
	if d.Item.Type != llm.FunctionCall {
		b.complete(d)
	}
}

func (b *Builder) complete(d *Draft) {
	switch {
	case d.done:
		return
	case d.Item.Type == llm.FunctionCall:
		if !d.Item.Freeform && strings.Trim(d.Text.String(), Whitespace) == "" {
			b.Grow(d, "{}")
		}
		d.Item.Arguments = d.Text.String()
	case d.Text.Len() > 0:
		d.Item.Content = []llm.Part{llm.NewPart(d.Text.String())}
	}
	d.Item.Opaque, d.done = b.Target.Seal(d.State), true
	b.events = append(b.events, llm.Event{Type: llm.ItemDone, Index: d.index, Item: new(d.Item)})
}

// Take returns the events so far, which are valid until more are made.
func (b *Builder) Take() ([]llm.Event, error) {
	events := b.events
	b.events = b.events[:0]
	switch {
	case b.Size > maxReplyBytes:
		return nil, Unavailable("the reply is over 64 MiB")
	case b.calls > MaxCalls:
		return nil, TooManyCalls()
	}
	return events, nil
}

// TakeAfter is Take, unless the event that was just read had a value of the wrong type.
func (b *Builder) TakeAfter(event *Value) ([]llm.Event, error) {
	if err := event.Err(); err != nil {
		return nil, Unavailable("a garbled event: " + err.Error())
	}
	return b.Take()
}

// TooManyCalls is the error for a reply with over MaxCalls.
func TooManyCalls() error { return Unavailable("the reply has over 1024 tool calls") }

// Finish returns the last events of a stream that ended cleanly.
func (b *Builder) Finish() ([]llm.Event, error) {
	response := &llm.Response{Stop: cmp.Or(b.Stop, llm.StopEnd), Usage: b.Usage, Native: b.Native}
	// The calls decide, because servers end calls as text and text as calls.
	if response.Stop == llm.StopEnd && b.calls > 0 {
		if slices.ContainsFunc(b.drafts, func(d *Draft) bool { return d.Item.Type == llm.FunctionCall && d.Item.Name == "" }) {
			return nil, Unavailable("the reply has a tool call with no name")
		}
		response.Stop = llm.StopToolCall
	}
	for _, d := range b.drafts {
		if d.Item.Type != llm.FunctionCall || response.Stop == llm.StopToolCall {
			b.complete(d)
			response.Output = append(response.Output, d.Item)
		}
	}
	b.events = append(b.events, llm.Event{Type: llm.Completed, Response: response})
	return b.Take()
}
