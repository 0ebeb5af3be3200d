package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"

	"github.com/ralphflow/ralphflow/bridge/internal/sse"
	"github.com/ralphflow/ralphflow/llm"
)

// Decoder turns one provider's reply into events. It does no I/O, and its
// events are valid until its next call.
type Decoder interface {
	// Push takes the data of one event.
	Push(data []byte) ([]llm.Event, error)
	// PushWhole takes a reply that was not streamed.
	PushWhole(data []byte) ([]llm.Event, error)
	// Stopped reports whether the reply is whole, and Ended whether nothing at all is to follow.
	Stopped() bool
	Ended() bool
	// Spent is the usage so far, which counts even if the reply fails.
	Spent() llm.Usage
	Finish() ([]llm.Event, error)
}

// DecodeReply yields the events of a successful response's body, up to one
// Completed event or one error: an *llm.Error, or the reader's own. Servers
// mislabel their bodies, so the bytes alone say whether this is a stream.
func DecodeReply(body io.Reader, d Decoder, target *Target) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		forward := func(events []llm.Event, err error) bool {
			if err != nil {
				yield(llm.Event{}, err)
				return false
			}
			for _, event := range events {
				if !yield(event, nil) {
					return false
				}
			}
			return true
		}
		var end ending
		for frame, err := range sse.Read(body) {
			end.readErr = err
			switch {
			case err != nil:
			case frame.Kind == sse.Failure:
				forward(nil, DecodeError(0, frame.Bytes, target))
				return
			case frame.Kind == sse.Stray:
				end.stray = append(append(end.stray, frame.Bytes...), '\n')
			case frame.Kind == sse.Unterminated && string(frame.Bytes) != Done && !json.Valid(frame.Bytes):
				// The stream was cut inside this event.
			case !forward(d.Push(frame.Bytes)):
				return
			}
			if d.Ended() {
				break
			}
		}
		if forward(end.settle(d, target)) {
			forward(d.Finish())
		}
	}
}

// Done is the data that ends a Chat stream, and that some servers add to others.
const Done = "[DONE]"

// ending is how a body ended.
type ending struct {
	readErr error
	// stray is the text outside any event: a plain reply, an error or a web page.
	stray []byte
}

// settle returns an error unless the reply proved that it is whole.
func (e *ending) settle(d Decoder, target *Target) ([]llm.Event, error) {
	stray := bytes.TrimSpace(e.stray)
	switch {
	case errors.Is(e.readErr, sse.ErrTooLarge):
		return nil, Unavailable(e.readErr.Error())
	case json.Valid(stray) && (stray[0] == '{' || stray[0] == '['):
		return d.PushWhole(stray)
	case d.Stopped():
		return nil, nil
	case e.readErr != nil:
		return nil, e.readErr
	case len(stray) > 0:
		return nil, DecodeError(0, stray, target)
	}
	return nil, Unavailable("the stream ended before the reply did")
}
