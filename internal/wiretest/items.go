package wiretest

import (
	"cmp"
	"encoding/json"
	"strings"
)

func chatCall(it Item) Object {
	call := dense(Object{"id": it.ID, "type": "function", "function": Object{"name": it.Name, "arguments": it.Text}})
	if it.Kind == "custom" {
		call = Object{"id": it.ID, "type": "custom", "custom": Object{"name": it.Name, "input": it.Text}}
	}
	if it.Signature != "" {
		call["extra_content"] = Object{"google": Object{"thought_signature": it.Signature}}
	}
	return call
}

func chatDetail(it Item) Object { return Object{"type": "reasoning.encrypted", "data": it.Signature} }

// chatMessage holds all that the assistant said at once.
func chatMessage(items []Item) Object {
	var text, thought string
	var calls, details []Object
	for _, it := range items {
		switch {
		case it.isCall():
			calls = append(calls, chatCall(it))
		case it.Kind == "text":
			text += it.Text
		default:
			if thought += it.Text; it.Signature != "" {
				details = append(details, chatDetail(it))
			}
		}
	}
	message := dense(Object{"role": "assistant", "reasoning_content": thought, "tool_calls": calls, "reasoning_details": details})
	message["content"] = text
	return message
}

func readChatCall(call Doc) Item {
	it := Call(call.Str("id"), call.Str("function.name"), call.Str("function.arguments"))
	if call.Str("custom.name") != "" {
		it = Item{Kind: "custom", ID: it.ID, Name: call.Str("custom.name"), Text: call.Str("custom.input")}
	}
	it.Signature = call.Str("extra_content.google.thought_signature")
	return it
}

func readChatMessage(message Doc) (items []Item) {
	switch role := message.Str("role"); role {
	case "assistant":
	case "tool":
		return []Item{Result(message.Str("tool_call_id"), message.At("content").text())}
	default:
		return []Item{Say(role, message.At("content").text())}
	}
	thought := message.Str("reasoning_content")
	for _, detail := range message.At("reasoning_details").List() {
		items, thought = append(items, Item{Kind: "thought", Text: thought, Signature: detail.Str("data")}), ""
	}
	if thought != "" {
		items = append(items, Say("thought", thought))
	}
	if text := message.At("content").text(); text != "" {
		items = append(items, Say("text", text))
	}
	for _, call := range message.At("tool_calls").List() {
		items = append(items, readChatCall(call))
	}
	return items
}

func responsesItem(it Item) Object {
	switch it.Kind {
	case "text":
		return Object{"type": "message", "role": "assistant", "content": []Object{{"type": "output_text", "text": it.Text}}}
	case "thought":
		return dense(Object{"type": "reasoning", "summary": []Object{{"type": "summary_text", "text": it.Text}}, "encrypted_content": it.Signature})
	case "call":
		call := dense(Object{"type": "function_call", "call_id": it.ID, "namespace": it.Namespace, "name": it.Name})
		call["arguments"] = it.Text
		return call
	case "custom":
		return dense(Object{"type": "custom_tool_call", "call_id": it.ID, "namespace": it.Namespace, "name": it.Name, "input": it.Text})
	case "result":
		return dense(Object{"type": "function_call_output", "call_id": it.ID, "output": it.Text})
	}
	return Object{"type": "message", "role": it.Kind, "content": []Object{{"type": "input_text", "text": it.Text}}}
}

func readResponsesItem(v Doc) Item {
	it := Item{Kind: v.Str("type"), ID: v.Str("call_id"), Namespace: v.Str("namespace"), Name: v.Str("name")}
	switch it.Kind {
	case "message":
		return Say(strings.Replace(v.Str("role"), "assistant", "text", 1), v.At("content").text())
	case "reasoning":
		return Item{Kind: "thought", Text: v.At("summary").text() + v.At("content").text(), Signature: v.Str("encrypted_content")}
	case "function_call":
		it.Kind, it.Text = "call", v.Str("arguments")
	case "custom_tool_call":
		it.Kind, it.Text = "custom", v.Str("input")
	case "function_call_output", "custom_tool_call_output":
		it.Kind, it.Text = "result", v.At("output").text()
	}
	return it
}

func messagesBlock(it Item) Object {
	switch it.Kind {
	case "thought":
		if it.Text == "" {
			return Object{"type": "redacted_thinking", "data": it.Signature}
		}
		return Object{"type": "thinking", "thinking": it.Text, "signature": it.Signature}
	case "call":
		input := json.RawMessage(it.Text)
		if !json.Valid(input) {
			input = json.RawMessage("{}")
		}
		return dense(Object{"type": "tool_use", "id": it.ID, "name": it.Name, "input": input})
	case "result":
		return dense(Object{"type": "tool_result", "tool_use_id": it.ID, "content": it.Text})
	}
	return Object{"type": "text", "text": it.Text}
}

func readMessagesBlock(v Doc, role string) Item {
	switch v.Str("type") {
	case "thinking", "redacted_thinking":
		return Item{Kind: "thought", Text: v.Str("thinking"), Signature: cmp.Or(v.Str("signature"), v.Str("data"))}
	case "tool_use":
		return Call(v.Str("id"), v.Str("name"), JSON(v.At("input").Value))
	case "tool_result":
		return Result(v.Str("tool_use_id"), v.At("content").text())
	}
	return Say(strings.Replace(role, "assistant", "text", 1), Doc{[]any{v.Value}}.text())
}
