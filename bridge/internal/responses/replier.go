package responses

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// replier is the wire.Replier of Responses. Reasoning goes in the summary,
// which clients both show and send back.
type replier struct {
	in      *wire.Incoming
	created int
	// searches is set if the client has its own search for tools.
	searches bool
	sequence int
	output   []object
	// The open item is number index, has the given id, and has had a delta if begun.
	open  *llm.Item
	index int
	id    string
	begun bool
}

var none = []object{}

func (r *replier) send(kind string, members ...any) {
	r.in.Frames.Event(append(append(make(object, 0, 4+len(members)), "type", kind, "sequence_number", r.sequence), members...))
	r.sequence++
}

func (r *replier) sendOnItem(kind string, members ...any) {
	r.send(kind, append(append(make([]any, 0, 4+len(members)), "item_id", r.id, "output_index", r.index), members...)...)
}

func (r *replier) response(status string, output []object, failure, incomplete, usage any) object {
	return object{
		"id", r.in.ID, "object", "response", "created_at", r.created, "status", status, "model", r.in.Model, "output", output,
		"error", failure, "incomplete_details", incomplete, "usage", usage, "previous_response_id", wire.OrNull(r.in.Previous),
		"instructions", wire.Null, "tools", none, "tool_choice", "auto", "parallel_tool_calls", !r.in.SerialCalls,
		"temperature", wire.Null, "top_p", wire.Null, "metadata", object{},
	}
}

func (r *replier) Start() {
	r.send("response.created", "response", r.response("in_progress", none, wire.Null, wire.Null, nil))
	r.Ping()
}

func (r *replier) Ping() {
	r.send("response.in_progress", "response", r.response("in_progress", none, wire.Null, wire.Null, nil))
}

func (r *replier) begin(item *llm.Item) {
	if r.open != nil {
		r.index++
	}
	prefix := "rs_"
	switch {
	case item.Type == llm.Message:
		prefix = "msg_"
	case item.Freeform:
		prefix = "ctc_"
	case item.Type == llm.FunctionCall:
		prefix = "fc_"
	}
	r.open, r.id, r.begun = item, prefix+strings.TrimPrefix(r.in.ID, "resp_")+"_"+strconv.Itoa(r.index), false
}

func isForeign(item *llm.Item) bool {
	return item.Type == llm.Hosted && wire.Own(item.Native, wire.Responses) == nil
}

func (r *replier) Open(item *llm.Item) {
	if isForeign(item) {
		return
	}
	r.begin(item)
	blank := *item
	blank.Content, blank.Arguments, blank.Opaque = nil, "", nil
	r.send("response.output_item.added", "output_index", r.index, "item", r.encode(&blank, "in_progress"))
	if item.Type == llm.Message {
		r.sendOnItem("response.content_part.added", "content_index", 0, "part", outputText(""))
	}
}

func (r *replier) Delta(text string) {
	switch {
	case r.open.Type == llm.Message:
		r.sendOnItem("response.output_text.delta", "content_index", 0, "delta", text, "logprobs", none)
	case r.open.Type == llm.Reasoning:
		if !r.begun {
			r.sendOnItem("response.reasoning_summary_part.added", "summary_index", 0, "part", summaryText(""))
		}
		r.sendOnItem("response.reasoning_summary_text.delta", "summary_index", 0, "delta", text)
	case r.open.Freeform:
		r.sendOnItem("response.custom_tool_call_input.delta", "delta", text)
	case !r.isSearch(r.open):
		r.sendOnItem("response.function_call_arguments.delta", "delta", text)
	}
	r.begun = true
}

func (r *replier) Close(item *llm.Item) {
	switch text := item.Text(); {
	case isForeign(item):
		return
	case item.Type == llm.Message:
		r.sendOnItem("response.output_text.done", "content_index", 0, "text", text, "logprobs", none)
		r.sendOnItem("response.content_part.done", "content_index", 0, "part", outputText(text))
	case item.Type == llm.Reasoning && r.begun:
		r.sendOnItem("response.reasoning_summary_text.done", "summary_index", 0, "text", text)
		r.sendOnItem("response.reasoning_summary_part.done", "summary_index", 0, "part", summaryText(text))
	case item.Freeform:
		r.sendOnItem("response.custom_tool_call_input.done", "input", item.Arguments)
	case item.Type == llm.FunctionCall && !r.isSearch(item):
		r.sendOnItem("response.function_call_arguments.done", "name", item.Name, "arguments", item.Arguments)
	}
	encoded := r.encode(item, "completed")
	r.output = append(r.output, encoded)
	r.send("response.output_item.done", "output_index", r.index, "item", encoded)
}

func (r *replier) Finish(response *llm.Response) {
	status, final := r.final(response)
	r.send("response."+status, "response", final)
}

func (r *replier) Whole(response *llm.Response) object {
	for _, item := range wire.WithCarriers(response.Output) {
		if !isForeign(&item) {
			r.begin(&item)
			r.output = append(r.output, r.encode(&item, "completed"))
		}
	}
	_, final := r.final(response)
	return final
}

func (r *replier) final(response *llm.Response) (status string, final object) {
	u := response.Usage
	usage := object{
		"input_tokens", u.InputTokens, "input_tokens_details", object{"cached_tokens", u.CachedTokens, "cache_write_tokens", u.CacheWriteTokens},
		"output_tokens", u.OutputTokens, "output_tokens_details", object{"reasoning_tokens", u.ReasoningTokens},
		"total_tokens", u.InputTokens + u.OutputTokens,
	}
	if response.Stop == llm.StopLength || response.Stop == llm.StopContentFilter {
		return "incomplete", r.response("incomplete", r.output, wire.Null, object{"reason", string(response.Stop)}, usage)
	}
	return "completed", r.response("completed", r.output, wire.Null, wire.Null, usage)
}

// Fail uses the codes by which Codex decides whether to try again.
func (r *replier) Fail(failure *llm.Error) {
	code, message := "invalid_prompt", failure.Error()
	switch failure.Kind {
	case llm.Unavailable:
		code = "server_error"
	case llm.ContextOverflow:
		code = "context_length_exceeded"
	case llm.Quota:
		code = "insufficient_quota"
	case llm.RateLimited:
		code = "rate_limit_exceeded"
		if failure.RetryAfter > 0 && !strings.Contains(message, "try again in") {
			message += fmt.Sprintf(" (try again in %gs)", failure.RetryAfter.Seconds())
		}
	}
	r.send("response.failed", "response", r.response("failed", r.output, object{"code", code, "message", message}, wire.Null, nil))
}

func (r *replier) isSearch(item *llm.Item) bool {
	return r.searches && item.Namespace == "" && item.Name == toolSearch
}

func (r *replier) encode(item *llm.Item, status string) object {
	entry := object{}
	switch text := item.Text(); {
	case item.Type == llm.Message:
		entry = object{"type", "message", "id", r.id, "status", status, "role", "assistant", "content", unlessEmpty(text, outputText)}
	case item.Type == llm.Reasoning:
		entry = object{"type", "reasoning", "id", r.id, "summary", unlessEmpty(text, summaryText), "encrypted_content", wire.Opt(wire.Token(item, false))}
	case item.Freeform:
		entry = object{"type", "custom_tool_call", "id", r.id, "status", status, "call_id", item.CallID,
			"namespace", wire.Opt(item.Namespace), "name", item.Name, "input", item.Arguments}
	case r.isSearch(item):
		var arguments any = object{}
		if wire.IsObject(item.Arguments) {
			arguments = json.RawMessage(item.Arguments)
		}
		entry = object{"type", "tool_search_call", "id", r.id, "status", status, "call_id", item.CallID, "execution", "client", "arguments", arguments}
	case item.Type == llm.FunctionCall:
		entry = object{"type", "function_call", "id", r.id, "status", status, "call_id", item.CallID,
			"namespace", wire.Opt(item.Namespace), "name", item.Name, "arguments", item.Arguments}
	}
	return entry.With(wire.Own(item.Native, wire.Responses))
}

func unlessEmpty(text string, part func(string) object) []object {
	if text == "" {
		return none
	}
	return []object{part(text)}
}

func outputText(text string) object {
	return object{"type", "output_text", "text", text, "annotations", none, "logprobs", none}
}

func summaryText(text string) object { return object{"type", "summary_text", "text", text} }
