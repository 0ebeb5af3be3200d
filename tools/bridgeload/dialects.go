package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

// request builds the same conversation in any dialect: 12 KB of instructions,
// 12 tools, and turns of one tool call followed by a 2 KB result.
func request(dialect, model string, turns int) []byte {
	system := filler(12<<10, 0)
	schema := obj{"type": "object", "required": []string{"path"}, "properties": obj{
		"path":    obj{"type": "string", "description": "File path, relative to the repository root."},
		"content": obj{"type": "string", "description": "Text to write to the file."}}}
	var tools []obj
	for i := range 12 {
		name, about := fmt.Sprint("tool_", i), strings.Repeat("Reads or edits a file in the workspace. ", 8)
		tools = append(tools, map[string]obj{
			"chat":      {"type": "function", "function": obj{"name": name, "description": about, "parameters": schema}},
			"responses": {"type": "function", "name": name, "description": about, "parameters": schema},
			"messages":  {"name": name, "description": about, "input_schema": schema}}[dialect])
	}
	items := []obj{{"role": "user", "content": "Fix the failing test."}}
	for i := range turns {
		id, name, out := fmt.Sprint("call_", i), fmt.Sprint("tool_", i%12), filler(2<<10, i)
		in := obj{"path": fmt.Sprintf("src/file%d.go", i)}
		items = append(items, map[string][]obj{
			"chat": {{"role": "assistant", "tool_calls": []obj{{"id": id, "type": "function", "function": obj{"name": name, "arguments": toJSON(in)}}}},
				{"role": "tool", "tool_call_id": id, "content": out}},
			"responses": {{"type": "function_call", "call_id": id, "name": name, "arguments": toJSON(in)},
				{"type": "function_call_output", "call_id": id, "output": out}},
			"messages": {{"role": "assistant", "content": []obj{{"type": "tool_use", "id": id, "name": name, "input": in}}},
				{"role": "user", "content": []obj{{"type": "tool_result", "tool_use_id": id, "content": out}}}}}[dialect]...)
	}
	body := map[string]obj{
		"chat":      {"messages": append([]obj{{"role": "system", "content": system}}, items...)},
		"responses": {"instructions": system, "input": items, "store": false},
		"messages":  {"system": system, "messages": items, "max_tokens": 8192}}[dialect]
	body["model"], body["stream"], body["tools"] = model, true, tools
	return []byte(toJSON(body))
}

// A decoder reads one SSE data payload: its text, its tool-argument fragment,
// and whether it is the dialect's successful terminal event.
type decoder func(data []byte) (text, args string, done bool, err error)

var decoders = map[string]decoder{
	"chat": func(data []byte) (text, args string, done bool, err error) {
		if string(data) == "[DONE]" {
			return "", "", true, nil
		}
		var e struct {
			Choices []struct {
				Delta struct {
					Content string
					Calls   []struct{ Function struct{ Arguments string } } `json:"tool_calls"`
				}
			}
		}
		err = json.Unmarshal(data, &e)
		for _, c := range e.Choices {
			text += c.Delta.Content
			for _, call := range c.Delta.Calls {
				args += call.Function.Arguments
			}
		}
		return text, args, false, err
	},
	"responses": func(data []byte) (text, args string, done bool, err error) {
		var e struct{ Type, Delta string }
		err = json.Unmarshal(data, &e)
		switch e.Type {
		case "response.output_text.delta":
			text = e.Delta
		case "response.function_call_arguments.delta":
			args = e.Delta
		}
		return text, args, e.Type == "response.completed", err
	},
	"messages": func(data []byte) (text, args string, done bool, err error) {
		var e struct {
			Type  string
			Delta struct {
				Text string
				Args string `json:"partial_json"`
			}
		}
		err = json.Unmarshal(data, &e)
		return e.Delta.Text, e.Delta.Args, e.Type == "message_stop", err
	},
}
