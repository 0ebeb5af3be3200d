package wire

import "github.com/ralphflow/ralphflow/llm"

// Incoming is a client's request.
type Incoming struct {
	llm.Request
	Stream bool
	// ID is that of the reply, and Previous that of the reply which this one follows.
	ID, Previous string
	// Store asks that a later request can name this one as its Previous.
	Store bool
	// Declared is the tools that came in the input, and so belong to the conversation.
	Declared []llm.Tool
	// Dropped lists what no provider can be sent.
	Dropped []string
	Reply   Replier
	Frames  Frames
}

// Replier writes a reply in a client's protocol. A streamed one goes to the
// request's Frames, an item at a time: Open, any Deltas, and Close. A call that
// was cut off is never closed.
type Replier interface {
	Start()
	Open(item *llm.Item)
	Delta(text string)
	Close(item *llm.Item)
	// Ping is an event that says nothing, but that clients count as life.
	Ping()
	Finish(response *llm.Response)
	Fail(failure *llm.Error)
	// Whole is the body of a reply that is not streamed.
	Whole(response *llm.Response) Object
}

// Frames is server-sent events that wait to be sent.
type Frames []byte

// Event adds an event that is named after its type, which must be its first member.
func (f *Frames) Event(data Object) {
	*f = append(append(append(*f, "event: "...), data[1].(string)...), '\n')
	f.Data(data)
}

// Data adds an event with no name.
func (f *Frames) Data(data Object) {
	*f = append(data.append(append(*f, "data: "...)), "\n\n"...)
}
