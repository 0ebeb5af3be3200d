// Package anthropic translates between the llm vocabulary and Anthropic's Messages API.
package anthropic

import (
	"cmp"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/llm"
)

type object = wire.Object

const (
	// Version is that of the API, which every request must name.
	Version = "2023-06-01"
	// The API needs an output cap. These are the most that every model of the kind takes.
	claudeOutputTokens, otherOutputTokens = 32000, 8192
	minBudget                             = 1024
)

// budgetModels are the Claude models from before adaptive thinking.
var budgetModels = lazy.Regexp(`claude-(3|[a-z]+-4(-[015])?(-\d{8})?$)`)

// tunableModels are the Claude models that still take a temperature, top_p or a thinking budget.
var tunableModels = lazy.Regexp(`claude-(3|[a-z]+-4([-.][0156])?(-\d{8})?$)`)

func isUntunable(target *wire.Target) bool {
	return target.IsModel("claude") && !target.Imitation && !tunableModels().MatchString(target.Model)
}

// EncodeRequest returns the body of a streaming request.
func EncodeRequest(req *llm.Request, target *wire.Target) ([]byte, error) {
	turns, err := wire.Arrange(req)
	if err != nil {
		return nil, err
	}
	limit := target.OutputCap(req)
	if limit == 0 && target.IsModel("claude") {
		limit = claudeOutputTokens
	}
	limit = cmp.Or(limit, otherOutputTokens)
	thinking, effort := encodeThinking(req, limit, target)
	temperature, topP := encodeSampling(req, thinking != nil && req.Thinking.Effort != "none", target)
	system, messages := encodeTurns(turns, target)
	var format object
	if req.Format != nil && req.Format.Schema != nil {
		format = object{"type", "json_schema", "schema", req.Format.Schema}
	}
	body := object{
		"model", target.Model,
		"max_tokens", limit,
		"stream", true,
		"temperature", temperature,
		"top_p", topP,
		"stop_sequences", wire.If(len(req.StopSequences) > 0, req.StopSequences),
		"thinking", thinking,
		"output_config", wire.Group{"effort", wire.Opt(effort), "format", format},
		"tool_choice", encodeToolChoice(req),
		"tools", wire.If(len(req.Tools) > 0, encodeTools(req.Tools)),
		"system", wire.If(len(system) > 0, system),
	}.With(req.Native)
	return wire.Encode(req, append(body, "messages", messages)), nil
}

func encodeThinking(req *llm.Request, limit int, target *wire.Target) (thinking object, effort string) {
	asked := req.Thinking
	switch {
	case asked == nil:
		return nil, ""
	case asked.Effort == "none":
		return object{"type", "disabled"}, ""
	case req.ToolChoice.Mode == llm.MustCall && target.Client != wire.Anthropic:
		target.Drop("thinking, which cannot go with a forced tool")
		return nil, ""
	}
	adaptive := !target.Imitation && !budgetModels().MatchString(target.Model)
	if adaptive || target.Client == wire.Anthropic {
		if effort = asked.Effort; effort == "minimal" {
			effort = "low"
		}
	}
	switch {
	case adaptive && asked.Budget == 0:
		return object{"type", "adaptive"}, effort
	case isUntunable(target):
		return object{"type", "adaptive"}, cmp.Or(effort, wire.CommonEffort(asked))
	case limit <= minBudget:
		target.Drop("thinking, for which the output cap has no room")
		return nil, effort
	}
	budget := wire.Budget(asked)
	if budget >= limit {
		budget = limit / 2 // The reply needs room too.
	}
	return object{"type", "enabled", "budget_tokens", max(budget, minBudget)}, effort
}

func encodeSampling(req *llm.Request, thinks bool, target *wire.Target) (temperature, topP *float64) {
	switch {
	case req.Temperature == nil && req.TopP == nil:
		return nil, nil
	case isUntunable(target):
		target.Drop("temperature and top_p")
		return nil, nil
	case target.Client == wire.Anthropic:
		return req.Temperature, req.TopP
	case thinks:
		target.Drop("temperature and top_p, which cannot go with thinking")
		return nil, nil
	case req.Temperature == nil:
		return nil, req.TopP
	case req.TopP != nil:
		target.Drop("top_p, which cannot go with a temperature")
	}
	if *req.Temperature > 1 {
		target.Drop("a temperature above 1, which is lowered to that")
	}
	return new(min(*req.Temperature, 1)), nil
}

func encodeToolChoice(req *llm.Request) object {
	serial := wire.Opt(req.SerialCalls)
	switch choice := req.ToolChoice; {
	case choice.Name != "":
		return object{"type", "tool", "name", choice.Name, "disable_parallel_tool_use", serial}
	case choice.Mode == llm.MustCall:
		return object{"type", "any", "disable_parallel_tool_use", serial}
	case choice.Mode == llm.NoTool:
		return object{"type", "none"}
	case req.SerialCalls:
		return object{"type", "auto", "disable_parallel_tool_use", serial}
	}
	return nil
}

func encodeTools(tools []llm.Tool) (list []object) {
	for _, tool := range tools {
		entry := object{}
		if tool.Name != "" {
			entry = object{"name", tool.Name, "description", wire.Opt(tool.Description), "strict", wire.Opt(tool.Strict), "input_schema", tool.Parameters}
		}
		list = append(list, entry.With(tool.Native))
	}
	return list
}
