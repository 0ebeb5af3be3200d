package ruflo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// strictness is whether an odd input is refused or repaired.
type strictness int

const (
	strict strictness = iota
	lenient
)

var roles = []string{"system", "developer", "user", "assistant", "tool"}

// readMessages checks as much as any Chat request must have.
func readMessages(input object, mode strictness) ([]object, error) {
	messages, err := input.objects("messages")
	if err != nil {
		return nil, err
	}
	if len(messages) == 0 {
		return nil, errors.New(`there are no messages; send "messages": [{"role": "user", "content": …}]`)
	}
	for i, message := range messages {
		if mode == lenient {
			lowerRole(message)
		}
		if role := message.text("role"); !slices.Contains(roles, role) {
			return nil, fmt.Errorf("messages[%d] has the role %s; the roles are %s", i, yamlfile.Quote(role), strings.Join(roles, ", "))
		}
	}
	return messages, nil
}

func lowerRole(message object) {
	if role := message.text("role"); role != "" {
		message.set("role", strings.ToLower(strings.TrimSpace(role)))
	}
}

// complete gives messages and the input's tools the exact shapes of Chat, and puts them in input.
func complete(input object, messages []object, mode strictness) error {
	h := history{mode: mode}
	for i, message := range messages {
		if err := h.add(message); err != nil {
			return fmt.Errorf("messages[%d]: %w", i, err)
		}
	}
	input.set("messages", messages)
	tools, err := input.objects("tools")
	if err != nil {
		return err
	}
	for i, tool := range tools {
		tool.move("input_schema", tool, "parameters")
		function, ok := nestFunction(tool, "name", "description", "parameters", "strict")
		if !ok {
			return fmt.Errorf("tools[%d] has no name", i)
		}
		tool.set("function", function)
	}
	// Some providers refuse an empty list.
	if delete(input, "tools"); len(tools) > 0 {
		input.set("tools", tools)
	}
	return nil
}

// nestFunction finds a tool's or a call's function, which may have been
// written flat, and reports whether it has a name.
func nestFunction(outer object, keys ...string) (object, bool) {
	function, nested := decode[object](outer["function"])
	if !nested {
		function = object{}
		for _, key := range keys {
			outer.move(key, function, key)
		}
	}
	outer.set("type", "function")
	return function, function.text("name") != ""
}

// history pairs calls with their results.
type history struct {
	mode       strictness
	calls      int
	unanswered []string
}

func (h *history) add(message object) error {
	calls, err := message.objects("tool_calls")
	if err != nil {
		return err
	}
	if delete(message, "tool_calls"); len(calls) > 0 {
		h.unanswered = nil
		for i, call := range calls {
			if err := h.addCall(call); err != nil {
				return fmt.Errorf("tool_calls[%d] %w", i, err)
			}
		}
		message.set("tool_calls", calls)
	} else if !message.has("content") {
		if err := h.supply(message, "content", ""); err != nil {
			return fmt.Errorf("it %w", err)
		}
	}
	if message.text("role") == "tool" {
		return h.addResult(message)
	}
	return nil
}

func (h *history) addCall(call object) error {
	function, ok := nestFunction(call, "name", "arguments")
	if !ok {
		return errors.New("has no name")
	}
	h.calls++
	if call.text("id") == "" {
		if err := h.supply(call, "id", fmt.Sprint("ruflo_call_", h.calls)); err != nil {
			return err
		}
	}
	if !function.has("arguments") {
		if err := h.supply(function, "arguments", "{}"); err != nil {
			return err
		}
	}
	function.set("arguments", textOf(function["arguments"]))
	call.set("function", function)
	h.unanswered = append(h.unanswered, call.text("id"))
	return nil
}

func (h *history) addResult(message object) error {
	if message.text("tool_call_id") == "" {
		if len(h.unanswered) == 0 {
			return errors.New("it has no tool_call_id, and no call awaits a result")
		}
		if err := h.supply(message, "tool_call_id", h.unanswered[0]); err != nil {
			return fmt.Errorf("it %w", err)
		}
	}
	if i := slices.Index(h.unanswered, message.text("tool_call_id")); i >= 0 {
		h.unanswered = slices.Delete(h.unanswered, i, i+1)
	}
	if parts, err := message.objects("content"); err != nil || len(parts) == 0 || slices.ContainsFunc(parts, isData) {
		message.set("content", textOf(message["content"]))
	}
	return nil
}

// isData tells a tool's own JSON from a part of a Chat message.
func isData(part object) bool {
	kind := part.text("type")
	return kind != "text" && kind != "image_url" || !part.has(kind)
}

// supply fills in an absent field, if the parse is lenient.
func (h *history) supply(o object, key, value string) error {
	if h.mode == strict {
		return fmt.Errorf("has no %s; add it, or turn on retry_on_parse_fail", key)
	}
	o.set(key, value)
	return nil
}
