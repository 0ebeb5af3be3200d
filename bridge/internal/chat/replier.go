package chat

import (
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// replier is the wire.Replier of Chat Completions. Reasoning goes where
// DeepSeek puts it, and signatures where OpenRouter and Gemini put theirs,
// since those are the fields that clients send back.
type replier struct {
	in         *wire.Incoming
	created    int
	wantsUsage bool
	open       *llm.Item
	calls      int
	details    int
}

func (r *replier) envelope(kind string, members ...any) object {
	return append(object{"id", r.in.ID, "object", kind, "created", r.created, "model", r.in.Model}, members...)
}

func (r *replier) send(delta object, finish string) {
	choice := object{"index", 0, "delta", delta, "logprobs", wire.Null, "finish_reason", wire.OrNull(finish)}
	r.in.Frames.Data(r.envelope("chat.completion.chunk", "choices", []object{choice}))
}

func (r *replier) sendCall(call object) {
	r.send(object{"tool_calls", []object{append(object{"index", r.calls - 1}, call...)}}, "")
}

func (r *replier) Start() { r.send(object{"role", "assistant", "content", ""}, "") }

func (r *replier) Ping() { r.send(object{}, "") }

func (r *replier) Open(item *llm.Item) {
	r.open = item
	if item.Type == llm.FunctionCall && !item.Freeform {
		r.calls++
		announced := *item
		announced.Arguments = ""
		r.sendCall(encodeCall(&announced))
	}
}

func (r *replier) Delta(text string) {
	switch {
	case r.open.Type == llm.Message:
		r.send(object{"content", text}, "")
	case r.open.Type == llm.Reasoning:
		r.send(object{"reasoning_content", text}, "")
	case !r.open.Freeform:
		r.sendCall(object{"function", object{"arguments", text}})
	}
}

func (r *replier) Close(item *llm.Item) {
	if item.Freeform {
		r.calls++
		// A chunk's calls can only be functions, and the SDKs lose any other kind.
		call := *item
		call.Freeform = false
		r.sendCall(append(encodeCall(&call), "custom", object{"name", call.Name, "input", call.Arguments}))
	} else if detail := r.encodeDetail(item); detail != nil {
		r.send(object{"reasoning_details", []object{detail}}, "")
	}
}

func (r *replier) Finish(response *llm.Response) {
	r.send(object{}, finishReason(response.Stop))
	if r.wantsUsage {
		r.in.Frames.Data(r.envelope("chat.completion.chunk", "choices", []object{}, "usage", encodeUsage(response.Usage)))
	}
	r.in.Frames = append(r.in.Frames, "data: "+wire.Done+"\n\n"...)
}

func (r *replier) Fail(failure *llm.Error) { r.in.Frames.Data(wire.OpenAIError(failure)) }

func (r *replier) Whole(response *llm.Response) object {
	var text, thought strings.Builder
	var details, calls []object
	for _, item := range response.Output {
		switch item.Type {
		case llm.Message:
			text.WriteString(item.Text())
		case llm.Reasoning:
			thought.WriteString(item.Text())
			if detail := r.encodeDetail(&item); detail != nil {
				details = append(details, detail)
			}
		case llm.FunctionCall:
			calls = append(calls, encodeCall(&item))
		}
	}
	message := object{
		"role", "assistant", "content", wire.OrNull(text.String()), "refusal", wire.Null,
		"reasoning_content", wire.Opt(thought.String()), "reasoning_details", wire.If(len(details) > 0, details),
		"tool_calls", wire.If(len(calls) > 0, calls),
	}
	choice := object{"index", 0, "message", message, "logprobs", wire.Null, "finish_reason", finishReason(response.Stop)}
	return r.envelope("chat.completion", "choices", []object{choice}, "usage", encodeUsage(response.Usage))
}

func encodeCall(call *llm.Item) object {
	entry := object{"id", call.CallID, "type", "function", "function", object{"name", call.Name, "arguments", call.Arguments}}
	if call.Freeform {
		entry = object{"id", call.CallID, "type", "custom", "custom", object{"name", call.Name, "input", call.Arguments}}
	}
	return append(entry, "extra_content", wire.Group{"google", wire.Group{"thought_signature", wire.Opt(wire.Token(call, false))}})
}

// encodeDetail returns nil unless item is reasoning with state. Clients join
// streamed entries by their index.
func (r *replier) encodeDetail(item *llm.Item) object {
	if item.Type != llm.Reasoning || item.Opaque == nil {
		return nil
	}
	r.details++
	return object{"type", "reasoning.encrypted", "index", r.details - 1, "data", wire.Token(item, true)}
}

func finishReason(stop llm.StopReason) string {
	switch stop {
	case llm.StopToolCall:
		return "tool_calls"
	case llm.StopLength:
		return "length"
	case llm.StopContentFilter:
		return "content_filter"
	}
	return "stop"
}

func encodeUsage(u llm.Usage) object {
	return object{
		"prompt_tokens", u.InputTokens, "completion_tokens", u.OutputTokens, "total_tokens", u.InputTokens + u.OutputTokens,
		"prompt_tokens_details", object{"cached_tokens", u.CachedTokens, "cache_write_tokens", wire.Opt(u.CacheWriteTokens)},
		"completion_tokens_details", object{"reasoning_tokens", u.ReasoningTokens},
	}
}
