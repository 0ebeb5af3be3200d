package anthropic

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// replier is the wire.Replier of Messages.
type replier struct {
	in    *wire.Incoming
	open  *llm.Item
	index int
}

func (r *replier) send(kind string, members ...any) {
	r.in.Frames.Event(append(append(make(object, 0, 2+len(members)), "type", kind), members...))
}

func (r *replier) sendDelta(kind, field, text string) {
	r.send("content_block_delta", "index", r.index, "delta", object{"type", kind, field, text})
}

func (r *replier) message(content []object, stop object, usage llm.Usage) object {
	counts := append(encodeUsage(usage), "cache_creation", wire.Null, "inference_geo", wire.Null, "service_tier", wire.Null, "speed", wire.Null)
	return append(object{
		"id", r.in.ID, "type", "message", "role", "assistant", "model", r.in.Model, "content", content, "usage", counts, "diagnostics", wire.Null,
	}, stop...)
}

// Start has no counts to give: most providers send theirs last.
func (r *replier) Start() {
	r.send("message_start", "message", r.message([]object{}, encodeStop(wire.Null, wire.Null), llm.Usage{}))
}

func (r *replier) Ping() { r.send("ping") }

func isForeign(item *llm.Item) bool {
	return item.Type == llm.Hosted && wire.Own(item.Native, wire.Anthropic) == nil
}

func (r *replier) Open(item *llm.Item) {
	if r.open = item; isForeign(item) {
		return
	}
	r.index++
	blank := *item
	if blank.Content, blank.Arguments = nil, "{}"; !wire.IsCarrier(item) {
		blank.Opaque = nil
	}
	r.send("content_block_start", "index", r.index, "content_block", encodeBlock(&blank))
}

func (r *replier) Delta(text string) {
	switch r.open.Type {
	case llm.Message:
		r.sendDelta("text_delta", "text", text)
	case llm.Reasoning:
		r.sendDelta("thinking_delta", "thinking", text)
	case llm.FunctionCall:
		r.sendDelta("input_json_delta", "partial_json", text)
	}
}

func (r *replier) Close(item *llm.Item) {
	if isForeign(item) {
		return
	}
	if item.Type == llm.Reasoning && item.Opaque != nil && !wire.IsCarrier(item) {
		r.sendDelta("signature_delta", "signature", wire.Token(item, false))
	}
	r.send("content_block_stop", "index", r.index)
}

func (r *replier) Finish(response *llm.Response) {
	r.send("message_delta", "delta", stopOf(response), "usage", encodeUsage(response.Usage))
	r.send("message_stop")
}

func (r *replier) Fail(failure *llm.Error) {
	_, body := EncodeError(failure)
	r.in.Frames.Event(body)
}

func (r *replier) Whole(response *llm.Response) object {
	content := []object{}
	for _, item := range wire.WithCarriers(response.Output) {
		if !isForeign(&item) {
			content = append(content, encodeBlock(&item))
		}
	}
	return r.message(content, stopOf(response), response.Usage)
}

func encodeBlock(item *llm.Item) object {
	native := wire.Own(item.Native, wire.Anthropic)
	switch {
	case item.Type == llm.Message:
		return object{"type", "text", "text", item.Text(), "citations", wire.Null}
	case wire.IsCarrier(item):
		return object{"type", "redacted_thinking", "data", wire.Token(item, false)}
	case item.Type == llm.Reasoning:
		return object{"type", "thinking", "thinking", item.Text(), "signature", wire.Token(item, false)}
	case item.Type == llm.FunctionCall:
		// The input has to be an object. This one fails the tool's own check, so the model is told.
		var input any = object{"invalid_json", item.Arguments}
		if wire.IsObject(item.Arguments) {
			input = json.RawMessage(item.Arguments)
		}
		caller := wire.If(native == nil || native.Fields["caller"] == nil, object{"type", "direct"})
		return object{"type", "tool_use", "id", item.CallID, "name", item.Name, "input", input, "caller", caller}.With(native)
	}
	return object{}.With(native)
}

func stopOf(response *llm.Response) object {
	switch native := wire.Own(response.Native, wire.Anthropic); {
	case response.Stop == llm.StopToolCall:
		return encodeStop("tool_use", wire.Null)
	case response.Stop == llm.StopLength:
		return encodeStop("max_tokens", wire.Null)
	case response.Stop == llm.StopContentFilter:
		return encodeStop("refusal", wire.Null)
	case native == nil:
		return encodeStop("end_turn", wire.Null)
	case native.Fields["stop_sequence"] == nil:
		return encodeStop(native.Fields["stop_reason"], wire.Null)
	default:
		return encodeStop(native.Fields["stop_reason"], native.Fields["stop_sequence"])
	}
}

func encodeStop(reason, sequence any) object {
	return object{"stop_reason", reason, "stop_sequence", sequence, "stop_details", wire.Null, "container", wire.Null}
}

func encodeUsage(u llm.Usage) object {
	return object{
		"input_tokens", max(u.InputTokens-u.CachedTokens-u.CacheWriteTokens, 0),
		"cache_read_input_tokens", u.CachedTokens, "cache_creation_input_tokens", u.CacheWriteTokens,
		"output_tokens", u.OutputTokens, "output_tokens_details", object{"thinking_tokens", u.ReasoningTokens}, "server_tool_use", wire.Null,
	}
}

// EncodeError returns the status and body by which a client is told of a failure.
func EncodeError(failure *llm.Error) (int, wire.Object) {
	const tooLong = "prompt is too long" // Claude Code compacts on these words.
	status, message := wire.Status(failure), failure.Error()
	switch {
	case failure.Kind == llm.Quota:
		status = http.StatusPaymentRequired
	case failure.Kind == llm.ContextOverflow && !strings.Contains(message, tooLong):
		message = tooLong + ": " + message
	}
	return status, ErrorBody(status, message)
}

// ErrorBody names an error after its status.
func ErrorBody(status int, message string) wire.Object {
	const statusOverloaded = 529
	kind := map[int]string{
		http.StatusUnauthorized: "authentication_error", http.StatusPaymentRequired: "billing_error", http.StatusForbidden: "permission_error",
		http.StatusNotFound: "not_found_error", http.StatusTooManyRequests: "rate_limit_error", statusOverloaded: "overloaded_error",
	}[status]
	if kind == "" {
		if kind = "invalid_request_error"; status >= http.StatusInternalServerError {
			kind = "api_error"
		}
	}
	return object{"type", "error", "error", object{"type", kind, "message", message}, "request_id", wire.Null}
}
