package wire

import (
	"net/http"

	"github.com/ralphflow/ralphflow/llm"
)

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

// Status is the HTTP status with which a client is told of a failure.
func Status(failure *llm.Error) int {
	switch failure.Kind {
	case llm.RateLimited, llm.Quota:
		return http.StatusTooManyRequests
	case llm.Auth:
		return http.StatusUnauthorized
	case llm.Unavailable:
		if failure.Status >= http.StatusInternalServerError {
			return failure.Status
		}
		return http.StatusServiceUnavailable
	case llm.InvalidRequest:
		if failure.Status == http.StatusNotFound {
			return failure.Status
		}
	}
	return http.StatusBadRequest
}

// OpenAIError is a failure as Chat and Responses word it.
func OpenAIError(failure *llm.Error) Object {
	kind, code := "invalid_request_error", failure.Code
	switch failure.Kind {
	case llm.ContextOverflow:
		code = "context_length_exceeded"
	case llm.Auth:
		kind, code = "authentication_error", "invalid_api_key"
	case llm.Quota:
		kind, code = "insufficient_quota", "insufficient_quota"
	case llm.RateLimited:
		kind, code = "rate_limit_error", "rate_limit_exceeded"
	case llm.Unavailable:
		kind, code = "server_error", "server_error"
	}
	return Object{"error", Object{"message", failure.Error(), "type", kind, "param", Null, "code", OrNull(code)}}
}
