package mcp

import (
	"bytes"
	"encoding/json"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	// shortestField is how far a field is cut before the structured result is given up.
	shortestField = 128
	// maxTask keeps a long task, which the caller wrote, from coming back in every result.
	maxTask = 1 << 10
)

// result blanks out keys, and then cuts the result until it takes at most limit bytes as it is sent.
func (c *call) result(err error, redact func(string) string, limit int) *sdk.CallToolResult {
	text, fields := c.text.String(), map[string]any(nil)
	if err != nil {
		text += err.Error()
	} else {
		fields = fieldsOf(c.structured)
	}
	text = strings.TrimSpace(redact(words.Printable(text)))
	if fields != nil {
		fields = mapStrings(fields, redact).(map[string]any)
		if task, ok := fields["task"].(string); ok {
			fields["task"] = clip.Middle(task, maxTask)
		}
		// Some hosts show a model the structured result in place of the text.
		fields["message"] = text
	}
	for room := limit; ; room = room * 3 / 4 {
		if fields != nil && room < shortestField {
			fields, room = nil, limit
		}
		cut := func(s string) string { return clip.Middle(s, room) }
		result := &sdk.CallToolResult{IsError: err != nil, Content: []sdk.Content{&sdk.TextContent{Text: cut(text)}}}
		if fields != nil {
			result.StructuredContent = mapStrings(fields, cut)
		}
		if sent, _ := json.Marshal(result); len(sent) <= limit {
			return result
		}
	}
}

// fieldsOf returns a value as a JSON object, or nil if it is none.
func fieldsOf(value any) (fields map[string]any) {
	data, _ := json.Marshal(value)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&fields)
	return fields
}

// mapStrings returns a copy of a JSON value with each string changed.
func mapStrings(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mapStrings(item, change)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			fields[name] = mapStrings(field, change)
		}
		return fields
	}
	return value
}
