package anthropic

import (
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// DecodeRequest reads a client's request. Its mistakes are in the body's Err.
func DecodeRequest(body *wire.Value) *wire.Incoming {
	in := &wire.Incoming{ID: wire.NewID("msg_"), Stream: body.Get("stream").Bool(false)}
	in.Reply = &replier{in: in, index: -1}
	in.Model, in.MaxOutputTokens = body.Get("model").Str(), body.Get("max_tokens").Int()
	in.Temperature, in.TopP, in.StopSequences = body.Get("temperature").Float(), body.Get("top_p").Float(), body.Get("stop_sequences").Strings()
	in.Thinking = readThinking(body)
	for _, format := range []*wire.Value{body.Get("output_format"), body.Get("output_config").Get("format")} {
		if format != nil {
			in.Format = wire.ReadFormat(format.Get("type"), format)
		}
	}
	in.ToolChoice = readToolChoice(body.Get("tool_choice"))
	in.SerialCalls = body.Get("tool_choice").Get("disable_parallel_tool_use").Bool(false)
	for tool := range body.Get("tools").All {
		in.Tools = append(in.Tools, readTool(tool))
	}

	messages := body.Get("messages")
	if messages.Len() == 0 {
		body.Fail("needs messages, an array of one or more")
	}
	in.Input = make([]llm.Item, 0, 1+messages.Len())
	if system := body.Get("system"); system != nil {
		in.Input = append(in.Input, llm.Item{Type: llm.Message, Role: llm.System, Content: wire.ReadParts(system, readPart)})
	}
	for message := range messages.All {
		in.Input = appendMessage(in.Input, message)
		if rest := message.Rest(wire.Anthropic); rest != nil {
			for key := range rest.Fields {
				in.Dropped = append(in.Dropped, "the message field "+key)
			}
		}
	}
	in.Input = wire.WithoutCarriers(in.Input)
	in.Native = body.Rest(wire.Anthropic)
	return in
}

func readThinking(body *wire.Value) *llm.Thinking {
	v := body.Get("thinking")
	switch v.Get("type").Str() {
	case "":
		return nil
	case "disabled":
		return &llm.Thinking{Effort: "none"}
	}
	return &llm.Thinking{Budget: v.Get("budget_tokens").Int(), Effort: body.Get("output_config").Get("effort").Str()}
}

func readToolChoice(v *wire.Value) llm.ToolChoice {
	switch v.Get("type").Str() {
	case "", "auto":
	case "none":
		return llm.ToolChoice{Mode: llm.NoTool}
	case "any":
		return llm.ToolChoice{Mode: llm.MustCall}
	case "tool":
		return llm.ToolChoice{Mode: llm.MustCall, Name: wire.ReadName(v, v)}
	default:
		v.Fail("must have the type auto, any, tool or none")
	}
	return llm.ToolChoice{}
}

func readTool(v *wire.Value) llm.Tool {
	if kind := v.Get("type").Str(); kind != "" && kind != "custom" {
		return llm.Tool{Native: v.Whole(wire.Anthropic)}
	}
	tool := llm.Tool{
		Name: wire.ReadName(v, v), Description: v.Get("description").Str(), Parameters: v.Get("input_schema").Raw(), Strict: v.Get("strict").Bool(false),
	}
	tool.Native = v.Rest(wire.Anthropic)
	return tool
}

// appendMessage makes one item of each run of plain blocks, and one of each other block.
func appendMessage(items []llm.Item, v *wire.Value) []llm.Item {
	role, content := wire.ReadRole(v), v.Get("content")
	if content.IsString() {
		return append(items, llm.Item{Type: llm.Message, Role: role, Content: []llm.Part{{Text: content.Text()}}})
	}
	first := len(items)
	for block := range content.All {
		if item, ok := readBlock(block, role); ok {
			items = append(items, item)
			continue
		}
		if len(items) == first || items[len(items)-1].Type != llm.Message {
			items = append(items, llm.Item{Type: llm.Message, Role: role})
		}
		message := &items[len(items)-1]
		message.Content = append(message.Content, readPart(block))
	}
	return items
}

// readBlock reports false for a block that is only a part of a message.
func readBlock(v *wire.Value, role llm.Role) (item llm.Item, ok bool) {
	switch kind := v.Get("type").Str(); {
	case kind == "thinking":
		item = wire.ReadToken(v.Get("signature").Str())
		if text := v.Get("thinking").Text(); text.Len() > 0 {
			item.Content = []llm.Part{{Text: text}}
		}
		return item, true
	case kind == "redacted_thinking":
		return wire.ReadToken(v.Get("data").Str()), true
	case kind == "tool_use":
		item = llm.Item{Type: llm.FunctionCall, CallID: v.Get("id").Str(), Name: wire.ReadName(v, v), Arguments: v.Get("input").Source()}
		skipDirectCaller(v)
	case kind == "tool_result":
		item = llm.Item{
			Type: llm.FunctionCallOutput, CallID: v.Get("tool_use_id").Str(), Failed: v.Get("is_error").Bool(false),
			Content: wire.ReadParts(v.Get("content"), readPart),
		}
	case role == llm.Assistant && kind != "text":
		return llm.Item{Type: llm.Hosted, Native: wire.ReadOther(v, wire.Anthropic)}, true
	default:
		return item, false
	}
	item.Native = v.Rest(wire.Anthropic)
	return item, true
}

// skipDirectCaller drops the default caller, which imitations do not know.
func skipDirectCaller(call *wire.Value) {
	for key, caller := range call.Members {
		if key == "caller" && caller.IsObject() && caller.Get("type").Source() == "direct" {
			call.Skip(key)
		}
	}
}

func readPart(v *wire.Value) (part llm.Part) {
	kind := v.Get("type").Str()
	source := func(key string) string {
		if s := v.Get("source"); s.IsObject() {
			return s.Get(key).Str()
		}
		return ""
	}
	switch {
	case kind == "text":
		part.Text = v.Get("text").Text()
	case kind == "image" && source("type") == "base64":
		part.Image = &llm.Image{URL: "data:" + source("media_type") + ";base64," + source("data")}
	case kind == "image" && source("type") == "url":
		part.Image = &llm.Image{URL: source("url")}
	case kind == "document" && source("type") == "text":
		return llm.Part{Text: llm.NewText(source("data")), Native: v.Whole(wire.Anthropic)}
	case kind == "tool_reference":
		return llm.Part{Text: llm.NewText("The tool " + v.Get("tool_name").Str() + " can now be called."), Native: v.Whole(wire.Anthropic)}
	default:
		return llm.Part{Native: wire.ReadOther(v, wire.Anthropic)}
	}
	part.Native = v.Rest(wire.Anthropic)
	return part
}
