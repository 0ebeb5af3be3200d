package chat

import (
	"cmp"
	"time"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// DecodeRequest reads a client's request. Its mistakes are in the body's Err.
func DecodeRequest(body *wire.Value) *wire.Incoming {
	in := &wire.Incoming{ID: wire.NewID("chatcmpl-"), Stream: body.Get("stream").Bool(false)}
	in.Model = body.Get("model").Str()
	in.MaxOutputTokens = cmp.Or(body.Get("max_completion_tokens").Int(), body.Get("max_tokens").Int())
	in.Temperature, in.TopP, in.StopSequences = body.Get("temperature").Float(), body.Get("top_p").Float(), body.Get("stop").Strings()
	in.SerialCalls = !body.Get("parallel_tool_calls").Bool(true)
	in.ToolChoice = readToolChoice(body.Get("tool_choice"))
	in.Format = wire.ReadFormat(body.Get("response_format").Get("type"), body.Get("response_format").Get("json_schema"))
	if effort := body.Get("reasoning_effort").Str(); effort != "" {
		in.Thinking = &llm.Thinking{Effort: effort}
	}
	for tool := range body.Get("tools").All {
		in.Tools = append(in.Tools, readTool(tool))
	}
	messages := body.Get("messages")
	if messages.Len() == 0 {
		body.Fail("needs messages, an array of one or more")
	}
	in.Input = make([]llm.Item, 0, messages.Len())
	for message := range messages.All {
		in.Input = appendMessage(in.Input, message)
	}
	in.Input = wire.WithoutCarriers(in.Input)
	markFreeformCalls(&in.Request)
	refuseWhatRepliesLack(body)
	in.Reply = &replier{in: in, created: int(time.Now().Unix()), wantsUsage: body.Get("stream_options").Get("include_usage").Bool(false)}
	in.Native = body.Rest(wire.Chat)
	return in
}

// markFreeformCalls finds the calls of custom tools that were streamed as functions.
func markFreeformCalls(req *llm.Request) {
	freeform := map[string]bool{}
	for _, tool := range req.Tools {
		if tool.Freeform {
			freeform[tool.Name] = true
		}
	}
	for i := range req.Input {
		if call := &req.Input[i]; freeform[call.Name] {
			call.Freeform = true
		}
	}
}

func refuseWhatRepliesLack(body *wire.Value) {
	if n := body.Get("n"); n.Int() > 1 {
		n.Fail("must be 1: send the request once for each reply")
	}
	if logprobs := body.Get("logprobs"); logprobs.Bool(false) {
		logprobs.Fail("cannot be passed on: leave it out")
	}
	if audio := body.Get("audio"); audio != nil {
		audio.Fail("cannot be passed on: ask for text")
	}
	if functions := body.Get("functions"); functions != nil {
		functions.Fail("is obsolete: use tools")
	}
}

func readTool(v *wire.Value) llm.Tool {
	kind := cmp.Or(v.Get("type").Str(), "function")
	if kind != "function" && kind != "custom" {
		return llm.Tool{Native: v.Whole(wire.Chat)}
	}
	details := v.Get(kind)
	tool := llm.Tool{Name: wire.ReadName(details, v), Description: details.Get("description").Str(), Freeform: kind == "custom"}
	if tool.Freeform {
		grammar := details.Get("format").Get("grammar")
		tool.Grammar, tool.Syntax = grammar.Get("definition").Str(), grammar.Get("syntax").Str()
		return tool
	}
	tool.Parameters, tool.Strict = details.Get("parameters").Raw(), details.Get("strict").Bool(false)
	tool.Native = v.Rest(wire.Chat)
	return tool
}

func readToolChoice(v *wire.Value) llm.ToolChoice {
	if !v.IsObject() {
		return llm.ToolChoice{Mode: wire.ReadToolMode(v)}
	}
	kind := cmp.Or(v.Get("type").Str(), "function")
	if kind != "function" && kind != "custom" {
		v.Fail("of type %.40q cannot be passed on: send only the tools that may be called", kind)
	}
	return llm.ToolChoice{Mode: llm.MustCall, Name: wire.ReadName(v.Get(kind), v)}
}

func appendMessage(items []llm.Item, v *wire.Value) []llm.Item {
	content := wire.ReadParts(v.Get("content"), readPart)
	if v.Get("role").Str() == "tool" {
		id := v.Get("tool_call_id").Str()
		return append(items, llm.Item{Type: llm.FunctionCallOutput, CallID: id, Content: content, Native: v.Rest(wire.Chat)})
	}
	message := llm.Item{Type: llm.Message, Role: wire.ReadRole(v), Content: content}
	if message.Role != llm.Assistant {
		message.Native = v.Rest(wire.Chat)
		return append(items, message)
	}
	if refusal := v.Get("refusal"); refusal != nil {
		message.Content = append(message.Content, llm.Part{Text: refusal.Text()})
	}
	items = appendReasoning(items, v)
	v.Skip("annotations", "tool_calls")
	message.Native = v.Rest(wire.Chat)
	if len(message.Content) > 0 {
		items = append(items, message)
	}
	for call := range v.Get("tool_calls").All {
		items = appendCall(items, call)
	}
	return items
}

// appendReasoning prefers the bridge's own tokens, which hold each text beside its signature.
func appendReasoning(items []llm.Item, message *wire.Value) []llm.Item {
	text := cmp.Or(message.Get("reasoning_content"), message.Get("reasoning"))
	for detail := range message.Get("reasoning_details").All {
		item := wire.ReadToken(cmp.Or(detail.Get("data"), detail.Get("signature")).Str())
		if item.Opaque != nil {
			items = append(items, item)
		}
		if len(item.Content) > 0 {
			text = nil
		}
	}
	if text.IsString() {
		items = append(items, llm.Item{Type: llm.Reasoning, Content: []llm.Part{{Text: text.Text()}}})
	}
	return items
}

func appendCall(items []llm.Item, v *wire.Value) []llm.Item {
	call := llm.Item{Type: llm.FunctionCall, CallID: v.Get("id").Str(), Freeform: v.Get("type").Str() == "custom"}
	if call.Freeform {
		call.Name, call.Arguments = wire.ReadName(v.Get("custom"), v), v.Get("custom").Get("input").Str()
	} else {
		call.Name, call.Arguments = wire.ReadName(v.Get("function"), v), v.Get("function").Get("arguments").Source()
	}
	call.Opaque = wire.ReadToken(v.Get("extra_content").Get("google").Get("thought_signature").Str()).Opaque
	return append(items, call)
}

func readPart(v *wire.Value) (part llm.Part) {
	switch kind := v.Get("type").Str(); kind {
	case "text", "refusal":
		part.Text = v.Get(kind).Text()
	case "image_url":
		if image := v.Get(kind); image.IsString() {
			part.Image = &llm.Image{URL: image.Str()}
		} else {
			part.Image = &llm.Image{URL: image.Get("url").Str(), Detail: image.Get("detail").Str()}
		}
	default:
		return llm.Part{Native: wire.ReadOther(v, wire.Chat)}
	}
	part.Native = v.Rest(wire.Chat)
	return part
}
