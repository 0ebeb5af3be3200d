package ruflo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"
)

// A conversion makes an input into a Chat request, in place.
type conversion func(input object, mode strictness) error

var builtins = map[string]conversion{
	"codex-v1":          fromCodex,
	"claude-code-local": fromClaude,
	"passthrough":       fromChat,
}

type builtin struct {
	convert conversion
	timeout time.Duration
}

func (b builtin) parse(ctx context.Context, input json.RawMessage, mode strictness) (object, error) {
	return within(ctx, b.timeout, func() (object, error) {
		chat, ok := decode[object](input)
		if !ok {
			return nil, errors.New("input must be an object with messages")
		}
		if err := b.convert(chat, mode); err != nil {
			return nil, misread{err}
		}
		return chat, nil
	})
}

func (builtin) format(context.Context, *completion) (object, error) { return nil, nil }

func (builtin) execute(context.Context, toolCall) (json.RawMessage, error) { return nil, nil }

func fromChat(input object, mode strictness) error {
	messages, err := readMessages(input, mode)
	input.set("messages", messages)
	return err
}

func fromCodex(input object, mode strictness) error {
	messages, err := readMessages(input, mode)
	if err != nil {
		return err
	}
	return complete(input, messages, mode)
}

func fromClaude(input object, mode strictness) error {
	messages, err := readMessages(input, mode)
	if err != nil {
		return err
	}
	params, ok := decode[object](input["claude_params"])
	if !ok && input.has("claude_params") {
		return errors.New("claude_params must be an object with system or max_tokens")
	}
	delete(input, "claude_params")
	maps.Copy(input, params)
	input.move("stop_sequences", input, "stop")
	switch choice, _ := decode[object](input["tool_choice"]); choice.text("type") {
	case "auto", "none":
		input["tool_choice"] = choice["type"]
	case "any":
		input.set("tool_choice", "required")
	case "tool":
		input.set("tool_choice", object{"type": encode("function"), "function": encode(object{"name": choice["name"]})})
	}

	var flat []object
	for _, message := range messages {
		flat = append(flat, splitToolBlocks(message)...)
	}
	if err := complete(input, flat, mode); err != nil {
		return err
	}
	if input.has("system") {
		input.set("messages", slices.Insert(flat, 0, object{"role": encode("system"), "content": input["system"]}))
	}
	delete(input, "system")
	return nil
}

// chatParts rewrites the images in a list of content as Chat has them, and returns the list.
func chatParts(holder object) []object {
	blocks, _ := holder.objects("content")
	for i, block := range blocks {
		if source, ok := decode[object](block["source"]); ok && block.text("type") == "image" {
			url := cmp.Or(source.text("url"), "data:"+source.text("media_type")+";base64,"+source.text("data"))
			blocks[i] = object{"type": encode("image_url"), "image_url": encode(object{"url": encode(url)})}
		}
	}
	if blocks != nil {
		holder.set("content", blocks)
	}
	return blocks
}

// splitToolBlocks makes tool_use blocks into calls, and tool_result blocks into messages.
func splitToolBlocks(message object) (messages []object) {
	blocks := chatParts(message)
	var calls, rest []object
	for _, block := range blocks {
		switch block.text("type") {
		case "tool_use":
			calls = append(calls, object{"id": block["id"], "name": block["name"], "arguments": block["input"]})
		case "tool_result":
			result := object{"role": encode("tool"), "tool_call_id": block["tool_use_id"], "content": encode("")}
			parts := chatParts(block)
			block.move("content", result, "content")
			if string(block["is_error"]) == "true" && parts == nil {
				result.set("content", "Error: "+textOf(result["content"]))
			} else if string(block["is_error"]) == "true" {
				result.set("content", slices.Insert(parts, 0, object{"type": encode("text"), "text": encode("Error:")}))
			}
			messages = append(messages, result)
		default:
			rest = append(rest, block)
		}
	}
	if len(rest) == len(blocks) {
		return []object{message}
	}
	if calls == nil && rest == nil {
		return messages
	}
	message.set("content", rest)
	if calls != nil {
		message.set("tool_calls", calls)
	}
	return append(messages, message)
}
