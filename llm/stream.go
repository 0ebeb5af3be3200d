package llm

import (
	"context"
	"iter"
)

// Client gets replies from models.
type Client interface {
	// Stream yields events up to one Completed event or one error. The error is
	// an *Error, or the context's own. Leaving the loop abandons the request.
	Stream(ctx context.Context, req *Request) iter.Seq2[Event, error]
}

// EventType says which fields of an Event are in use.
type EventType string

// Each output item is added, grows by deltas and is done. A call that the
// output cap cut off is never done.
const (
	ItemAdded EventType = "item_added" // Index, Item (without its text or arguments)
	ItemDelta EventType = "item_delta" // Index, Delta
	ItemDone  EventType = "item_done"  // Index, Item
	Completed EventType = "completed"  // Response
)

// Event is one step of a streamed reply.
type Event struct {
	// Type says which of the other fields are set.
	Type EventType
	// Index numbers the items of a reply from 0, in the order they were added.
	Index int
	// Item is the one that was added or is done.
	Item *Item
	// Delta is more of its text, or of a call's arguments.
	Delta string
	// Response is the whole reply.
	Response *Response
}

// Collect reads a stream to its end. One that stops short of its Completed
// event is an Unavailable error, never a reply.
func Collect(stream iter.Seq2[Event, error]) (*Response, error) {
	for event, err := range stream {
		if err != nil {
			return nil, err
		}
		if event.Type == Completed {
			return event.Response, nil
		}
	}
	return nil, &Error{Kind: Unavailable, Message: "the stream ended before the reply did"}
}
