package ruflo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ralphflow/ralphflow/internal/ruflo/script"
)

// scripted is a user's adapter.
type scripted struct {
	in   *invocation
	file script.File
}

func (s scripted) call(ctx context.Context, c script.Call) (script.Result, error) {
	c.Log = s.in.events.console
	return s.in.service.scripts.Call(ctx, s.file, c)
}

func (s scripted) parse(ctx context.Context, input json.RawMessage, mode strictness) (object, error) {
	if mode == lenient {
		input = tidy(input)
	}
	result, err := s.call(ctx, script.Call{Function: "parseInput", Argument: input, Timeout: s.in.limits.ParseTimeout})
	if _, thrown := errors.AsType[script.Exception](err); thrown {
		return nil, misread{err}
	}
	if err != nil {
		return nil, err
	}
	if !result.Exported {
		return nil, errors.New("it exports no parseInput; add `export function parseInput(input)`")
	}
	chat, ok := decode[object](result.Value)
	if !ok {
		return nil, misread{errors.New("parseInput must return {messages, tools}")}
	}
	if err := fromCodex(chat, mode); err != nil {
		return nil, misread{fmt.Errorf("in what parseInput returned, %w", err)}
	}
	return chat, nil
}

// tidy repairs what it can recognise in an input of unknown format.
func tidy(raw json.RawMessage) json.RawMessage {
	input, ok := decode[object](raw)
	if !ok {
		return raw
	}
	if messages, _ := input.objects("messages"); len(messages) > 0 {
		for _, message := range messages {
			lowerRole(message)
		}
		input.set("messages", messages)
	}
	if !input.has("tools") {
		input.set("tools", []object{})
	}
	return encode(input)
}

func (s scripted) format(ctx context.Context, reply *completion) (object, error) {
	result, err := s.call(ctx, script.Call{Function: "formatOutput", Argument: encode(reply.body), Timeout: s.in.limits.FormatTimeout})
	switch {
	case err != nil || !result.Exported:
		return nil, err
	case result.Value == nil:
		return nil, errors.New("formatOutput returned nothing; return the reply's body")
	}
	if body, ok := decode[object](result.Value); ok {
		return body, nil
	}
	// Only an object can carry the request's id.
	return object{"output": result.Value}, nil
}

func (s scripted) execute(ctx context.Context, call toolCall) (json.RawMessage, error) {
	result, err := s.call(ctx, script.Call{
		Function: "executeTool", Argument: encode(call), Timeout: s.in.limits.ToolTimeout, RunTool: s.in.runCommand,
	})
	if len(result.Value) > maxToolOutput {
		return nil, fmt.Errorf("executeTool returned over %d MB; return less", maxToolOutput>>20)
	}
	return result.Value, err
}
