package chat

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/ralphflow/ralphflow/bridge/internal/sse"
	"github.com/ralphflow/ralphflow/llm"
)

// DecodeReply yields the events of a successful response's body, up to one
// Completed event or one error: an *llm.Error, or the reader's own. Servers
// mislabel their bodies, so the bytes alone say whether this is a stream.
func DecodeReply(body io.Reader, a *Assembler) iter.Seq2[llm.Event, error] {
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
			end.done = frame.Kind != sse.Failure && string(frame.Bytes) == "[DONE]"
			if err != nil || end.done {
				break
			}
			switch {
			case frame.Kind == sse.Failure:
				forward(nil, DecodeError(0, frame.Bytes, a.target))
				return
			case frame.Kind == sse.Stray:
				end.stray = append(append(end.stray, frame.Bytes...), '\n')
			case frame.Kind == sse.Unterminated && !json.Valid(frame.Bytes):
				// The stream was cut inside this chunk.
			case !forward(a.Push(frame.Bytes)):
				return
			}
		}
		if forward(end.settle(a)) {
			forward(a.Finish())
		}
	}
}

// ending is how a body ended.
type ending struct {
	done    bool
	readErr error
	// stray is the text outside any event: a plain reply, an error or a web page.
	stray []byte
}

// settle returns an error unless the reply proved that it is whole.
func (e *ending) settle(a *Assembler) ([]llm.Event, error) {
	stray := bytes.TrimSpace(e.stray)
	switch {
	case errors.Is(e.readErr, sse.ErrTooLarge):
		return nil, unavailable(e.readErr.Error())
	case json.Valid(stray) && (stray[0] == '{' || stray[0] == '['):
		return a.PushWhole(stray)
	case e.done || a.Stopped():
		return nil, nil
	case e.readErr != nil:
		return nil, e.readErr
	case len(stray) > 0:
		return nil, DecodeError(0, stray, a.target)
	}
	return nil, unavailable("the stream ended before the reply did")
}

// stopReason returns "" while the turn goes on.
func stopReason(finish openai.FinishReason) (llm.StopReason, error) {
	reason := openai.FinishReason(strings.ToLower(string(finish)))
	switch reason {
	case "", openai.FinishReasonNull:
		return "", nil
	case openai.FinishReasonLength, "max_tokens":
		return llm.StopLength, nil
	case openai.FinishReasonContentFilter, "sensitive", "refusal", "safety":
		return llm.StopContentFilter, nil
	case "model_context_window_exceeded":
		return "", &llm.Error{Kind: llm.ContextOverflow, Code: string(finish), Message: "the reply ran out of context window"}
	case "error", "network_error", "insufficient_system_resource", "aborted", "abort",
		"malformed_function_call", "function_call_filter: malformed_function_call":
		return "", &llm.Error{Kind: llm.Unavailable, Code: string(finish), Message: "the reply was interrupted: " + string(finish)}
	}
	if strings.HasPrefix(string(reason), "content_filter") {
		return llm.StopContentFilter, nil
	}
	return llm.StopEnd, nil
}

func unavailable(message string) *llm.Error {
	return &llm.Error{Kind: llm.Unavailable, Message: message}
}
