// Package chat translates between the llm vocabulary and Chat Completions.
//
// go-openai's request types are not used: they omit an empty tool result and a
// temperature of 0, and have no place for reasoning or signatures.
package chat

import (
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

type object = wire.Object

// EncodeRequest returns the body of a streaming request. Adding whole turns to
// req only appends to the body's messages, which keeps provider caches warm.
func EncodeRequest(req *llm.Request, target *wire.Target) ([]byte, error) {
	turns, err := wire.Arrange(req)
	if err != nil {
		return nil, err
	}
	limit := "max_tokens"
	if target.MaxCompletionTokens {
		limit = "max_completion_tokens"
	}
	body := object{
		"model", target.Model,
		limit, wire.Opt(target.OutputCap(req)),
		"stream", true,
		"stream_options", object{"include_usage", true},
		"temperature", req.Temperature,
		"top_p", req.TopP,
		"stop", wire.If(len(req.StopSequences) > 0, req.StopSequences),
		"response_format", encodeFormat(req.Format),
		"tool_choice", encodeToolChoice(req.ToolChoice),
		"parallel_tool_calls", wire.If(req.SerialCalls, false),
		"tools", wire.If(len(req.Tools) > 0, encodeTools(req.Tools)),
	}
	body = append(body, encodeThinking(req, target)...).With(req.Native)
	return wire.Encode(req, append(body, "messages", encodeTurns(turns, target))), nil
}

func encodeTools(tools []llm.Tool) (list []object) {
	for _, tool := range tools {
		entry := object{}
		if tool.Name != "" {
			entry = object{"type", "function", "function", object{
				"name", tool.Name, "description", wire.Opt(tool.Description), "strict", wire.Opt(tool.Strict), "parameters", tool.Parameters,
			}}
		}
		list = append(list, entry.With(tool.Native))
	}
	return list
}

func encodeToolChoice(choice llm.ToolChoice) any {
	if choice.Name != "" {
		return object{"type", "function", "function", object{"name", choice.Name}}
	}
	return wire.Opt(string(choice.Mode))
}

func encodeFormat(format *llm.Format) object {
	switch {
	case format == nil:
		return nil
	case format.Schema == nil:
		return object{"type", "json_object"}
	}
	return object{"type", "json_schema", "json_schema", wire.SchemaFormat(format)}
}

// ThinkingSwitches lists the fields by which providers are told how much to reason.
var ThinkingSwitches = []string{"reasoning_effort", "reasoning", "thinking", "enable_thinking", "chat_template_kwargs"}

func encodeThinking(req *llm.Request, target *wire.Target) object {
	thinking := req.Thinking
	switch {
	case len(req.Tools) > 0 && target.IsModel(target.ToolsWithoutReasoning...):
		if thinking != nil {
			target.Drop("reasoning, which this model refuses beside tools")
		}
		return object{"reasoning_effort", "none"}
	case thinking == nil && target.KeepThinking && (req.Native == nil || req.Native.Fields["thinking"] == nil):
		thinking = &llm.Thinking{}
	case thinking == nil:
		return nil
	}
	on := thinking.Effort != "none"
	switch target.ThinkingSwitch {
	case "reasoning":
		return object{"reasoning", object{"enabled", on, "effort", wire.If(on, wire.Opt(wire.CommonEffort(thinking)))}}
	case "thinking":
		if !on {
			return object{"thinking", object{"type", "disabled"}}
		}
		return object{"thinking", object{"type", "enabled", "clear_thinking", wire.If(target.KeepThinking, false)}}
	case "enable_thinking":
		return object{"enable_thinking", on, "thinking_budget", wire.Opt(thinking.Budget)}
	case "chat_template_kwargs":
		return object{"chat_template_kwargs", object{"enable_thinking", on}}
	}
	switch {
	case target.Client == wire.Chat:
		return object{"reasoning_effort", wire.Opt(thinking.Effort)}
	case target.ThinkingSwitch == "reasoning_effort" && !target.IsModel(wire.UnreasoningModels...):
		return object{"reasoning_effort", wire.Opt(wire.CommonEffort(thinking))}
	}
	target.Drop("the reasoning effort: set the provider's thinking to pass it on")
	return nil
}
