package wire

import (
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// Relay gives a Replier the items of a reply one after another, as clients
// need them. It holds an item back only while an earlier one is unfinished.
type Relay struct {
	Replier Replier
	// ObjectsOnly fails a reply whose arguments are no JSON object. Clients of
	// Messages would run the call with as much of them as they can make out.
	ObjectsOnly bool

	slots   []*slot
	open    *slot
	waiting []*slot
}

type slot struct {
	item         llm.Item
	text         strings.Builder
	done, closed bool
}

// Push takes the next event of the reply.
func (r *Relay) Push(event llm.Event) error {
	switch event.Type {
	case llm.ItemAdded:
		r.carry(event.Item, nil)
		r.slots = append(r.slots, r.enqueue(*event.Item))
	case llm.ItemDelta:
		return r.grow(event.Index, event.Delta)
	case llm.ItemDone:
		if call := event.Item; r.ObjectsOnly && call.Type == llm.FunctionCall && !IsObject(call.Arguments) {
			return Unavailable("the model's arguments for a tool call are not a JSON object")
		}
		s := r.slots[event.Index]
		r.carry(event.Item, s.item.Opaque)
		s.item, s.done = *event.Item, true
	case llm.Completed:
		r.abandonCutCalls()
		r.advance()
		r.Replier.Finish(event.Response)
		return nil
	}
	r.advance()
	return nil
}

func (r *Relay) enqueue(item llm.Item) *slot {
	s := &slot{item: item}
	r.waiting = append(r.waiting, s)
	return s
}

// carry sends a call's state, unless that is what was sent before.
func (r *Relay) carry(item *llm.Item, sent *llm.Opaque) {
	if item.Type == llm.FunctionCall && item.Opaque != nil && (sent == nil || string(sent.Data) != string(item.Opaque.Data)) {
		r.enqueue(carrier(item)).done = true
	}
}

func (r *Relay) grow(index int, text string) error {
	s := r.slots[index]
	switch {
	case !s.closed:
		s.text.WriteString(text)
		if s == r.open {
			r.Replier.Delta(text)
		}
	case s.item.Type == llm.Message:
		r.slots[index] = r.enqueue(s.item)
		r.slots[index].text.WriteString(text)
		r.advance()
	case strings.Trim(text, Whitespace) != "":
		return Unavailable("the reply added to a tool call's arguments after their end")
	}
	return nil
}

func (r *Relay) advance() {
	for {
		if s := r.open; s != nil {
			if !s.done && (len(r.waiting) == 0 || !s.canYield()) {
				return
			}
			r.close(s)
		}
		if len(r.waiting) == 0 {
			return
		}
		r.open, r.waiting = r.waiting[0], r.waiting[1:]
		r.Replier.Open(&r.open.item)
		if r.open.text.Len() > 0 {
			r.Replier.Delta(r.open.text.String())
		}
	}
}

// canYield reports whether an item that is not done may be closed all the same.
// More text can become another message; more arguments cannot.
func (s *slot) canYield() bool {
	return s.item.Type == llm.Message || s.item.Type == llm.FunctionCall && !s.item.Freeform && IsObject(s.text.String())
}

func (r *Relay) close(s *slot) {
	item := s.item
	if item.Type == llm.FunctionCall {
		item.Arguments = s.text.String()
	} else {
		item.Content = []llm.Part{llm.NewPart(s.text.String())}
	}
	r.Replier.Close(&item)
	s.closed, r.open = true, nil
}

func (r *Relay) abandonCutCalls() {
	if r.open != nil && !r.open.done {
		r.open = nil
	}
	whole := r.waiting[:0]
	for _, s := range r.waiting {
		if s.done {
			whole = append(whole, s)
		}
	}
	r.waiting = whole
}
