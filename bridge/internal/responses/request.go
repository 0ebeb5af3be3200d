// Package responses translates between the llm vocabulary and OpenAI's
// Responses API. go-openai's types for it lose tools' names and encrypted reasoning.
package responses

import (
	"cmp"
	"slices"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

type object = wire.Object

const (
	encryptedReasoning = "reasoning.encrypted_content"
	// minOutputTokens is the least that OpenAI takes.
	minOutputTokens = 16
)

// EncodeRequest returns the body of a streaming request. The provider is asked
// to store nothing, so any other can take over the conversation.
func EncodeRequest(req *llm.Request, target *wire.Target) ([]byte, error) {
	conversation := *req
	conversation.Instructions = ""
	turns, err := wire.Arrange(&conversation)
	if err != nil {
		return nil, err
	}
	if len(req.StopSequences) > 0 {
		target.Drop("stop sequences")
	}
	reasons, limit := !target.IsModel(wire.UnreasoningModels...), target.OutputCap(req)
	body := object{
		"model", target.Model,
		"stream", true,
		"store", false,
		"include", wire.If(reasons && !target.Imitation, []string{encryptedReasoning}),
		"max_output_tokens", wire.If(limit > 0, max(limit, minOutputTokens)),
		"temperature", req.Temperature,
		"top_p", req.TopP,
		"reasoning", wire.Group{"effort", wire.Opt(effort(req.Thinking, reasons, target))},
		"text", wire.Group{"format", encodeFormat(req.Format)},
		"tool_choice", encodeToolChoice(req),
		"parallel_tool_calls", wire.If(req.SerialCalls, false),
		"tools", wire.If(len(req.Tools) > 0, encodeTools(req.Tools)),
		"instructions", wire.Opt(req.Instructions),
	}.With(req.Native)
	return wire.Encode(req, append(body, "input", encodeTurns(turns, target))), nil
}

func effort(thinking *llm.Thinking, reasons bool, target *wire.Target) string {
	switch {
	case thinking == nil:
		return ""
	case !reasons:
		target.Drop("the reasoning effort")
		return ""
	case target.Client == wire.Responses:
		return thinking.Effort
	}
	return wire.CommonEffort(thinking)
}

func encodeFormat(format *llm.Format) object {
	switch {
	case format == nil:
		return nil
	case format.Schema == nil:
		return object{"type", "json_object"}
	}
	return append(object{"type", "json_schema"}, wire.SchemaFormat(format)...)
}

func encodeToolChoice(req *llm.Request) any {
	choice := req.ToolChoice
	if choice.Name == "" {
		return wire.Opt(string(choice.Mode))
	}
	if slices.ContainsFunc(req.Tools, func(tool llm.Tool) bool { return tool.Name == choice.Name && tool.Freeform }) {
		return object{"type", "custom", "name", choice.Name}
	}
	return object{"type", "function", "namespace", wire.Opt(choice.Namespace), "name", choice.Name}
}

func encodeTools(tools []llm.Tool) (list []object) {
	grouped := map[string][]object{}
	for _, tool := range tools {
		grouped[tool.Namespace] = append(grouped[tool.Namespace], encodeTool(tool))
	}
	for _, tool := range tools {
		if name := tool.Namespace; name == "" {
			list, grouped[""] = append(list, grouped[""][0]), grouped[""][1:]
		} else if members := grouped[name]; members != nil {
			list = append(list, object{"type", "namespace", "name", name, "description", "Tools of " + name + ".", "tools", members})
			delete(grouped, name)
		}
	}
	return list
}

func encodeTool(tool llm.Tool) object {
	entry := object{}
	switch {
	case tool.Freeform:
		grammar := object{"type", "grammar", "syntax", tool.Syntax, "definition", tool.Grammar}
		entry = object{"type", "custom", "name", tool.Name, "description", wire.Opt(tool.Description), "format", wire.If(tool.Grammar != "", grammar)}
	case tool.Name != "":
		// Here alone a tool is strict unless it says otherwise.
		entry = object{"type", "function", "name", tool.Name, "description", wire.Opt(tool.Description), "strict", tool.Strict, "parameters", tool.Parameters}
	}
	return entry.With(tool.Native)
}

func encodeTurns(turns []*wire.Turn, target *wire.Target) []object {
	input := make([]object, 0, 2*len(turns))
	ids := make(wire.CallIDs, len(turns))
	for _, t := range turns {
		var results []object
		for _, item := range t.Items {
			switch item.Type {
			case llm.Message:
				input = append(input, encodeMessage(item, target))
			case llm.Reasoning:
				if reasoning := encodeReasoning(item, target); reasoning != nil {
					input = append(input, reasoning)
				}
			case llm.FunctionCall:
				e := t.Calls[len(results)]
				call, result := encodeExchange(e, ids.Replay(e.Call, target.Unseal(e.Call.Opaque)))
				input, results = append(input, call), append(results, result)
			default:
				input = append(input, object{}.With(item.Native))
			}
		}
		input = append(input, results...)
	}
	return input
}

func encodeMessage(message *llm.Item, target *wire.Target) object {
	role, content := message.Role, encodeContent(message.Content)
	switch {
	case role == llm.Assistant:
		content = wire.Joined(message.Content)
	case role == llm.Developer && target.Imitation && !target.DeveloperRole:
		role = llm.System
	}
	return object{"type", "message", "role", string(role), "content", content}.With(message.Native)
}

func encodeContent(parts []llm.Part) any {
	if !slices.ContainsFunc(parts, wire.HasBody) {
		return wire.Joined(parts)
	}
	var list []object
	for _, part := range parts {
		entry := object{}
		if part.Image != nil {
			entry = object{"type", "input_image", "image_url", part.Image.URL, "detail", cmp.Or(part.Image.Detail, "auto")}
		} else if !wire.HasBody(part) {
			entry = object{"type", "input_text", "text", part.Text}
		}
		list = append(list, entry.With(part.Native))
	}
	return list
}

// encodeReasoning returns nil for reasoning that the provider would refuse.
func encodeReasoning(item *llm.Item, target *wire.Target) object {
	own := target.Unseal(item.Opaque)
	text := func(form wire.ReasoningForm) []object {
		if len(item.Content) == 0 || cmp.Or(own.Form, wire.InReasoningText) != form {
			return []object{}
		}
		return []object{{"type", string(form), "text", wire.Joined(item.Content)}}
	}
	content := text(wire.InReasoningText)
	takesText := own.Form == wire.InReasoningText || target.Reasoning != ""
	if own.Signature == "" && (!takesText || len(content) == 0) {
		target.Drop("unsigned reasoning")
		return nil
	}
	return object{
		"type", "reasoning", "id", wire.Opt(own.CallID), "summary", text(wire.InSummary),
		"content", wire.If(len(content) > 0, content), "encrypted_content", wire.Opt(own.Signature),
	}
}

func encodeExchange(e *wire.Exchange, id string) (call, result object) {
	kind, field, arguments := "custom_tool_call", "input", e.Call.Arguments
	if !e.Call.Freeform {
		kind, field, arguments = "function_call", "arguments", e.Arguments()
	}
	call = object{"type", kind, "call_id", id, "namespace", wire.Opt(e.Call.Namespace), "name", e.Call.Name, field, arguments}
	result = object{"type", kind + "_output", "call_id", id, "output", encodeContent(e.Result.Content)}
	return call.With(e.Call.Native), result.With(e.Result.Native)
}
