package chat

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// waivedSignature is Google's value for calls that Gemini did not make.
var waivedSignature = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)

func encodeTurns(turns []*wire.Turn, target *wire.Target) []object {
	messages := make([]object, 0, 2*len(turns))
	if system, rest := mergeSystem(turns, target); len(system) > 0 {
		messages, turns = append(messages, object{"role", "system", "content", encodeContent(system)}), rest
	}
	ids := make(wire.CallIDs, len(turns))
	for _, t := range turns {
		if t.Role == llm.Assistant {
			messages = appendAssistant(messages, t, target, ids)
		} else {
			message := t.Items[0]
			messages = append(messages, object{"role", roleFor(t.Role, target), "content", encodeContent(message.Content)}.With(message.Native))
		}
	}
	return messages
}

// mergeSystem makes one message of the opening system messages, where a
// provider allows no more.
func mergeSystem(turns []*wire.Turn, target *wire.Target) (system []llm.Part, rest []*wire.Turn) {
	for !target.LateSystem && len(turns) > 0 && (turns[0].Role == llm.System || turns[0].Role == llm.Developer && !target.DeveloperRole) {
		system, turns = append(system, turns[0].Items[0].Content...), turns[1:]
	}
	return system, turns
}

func roleFor(role llm.Role, target *wire.Target) string {
	switch {
	case role == llm.Developer && target.DeveloperRole:
		return string(role)
	case role != llm.User && target.LateSystem:
		return string(llm.System)
	}
	// Merging a late system message into the first would void the provider's cache.
	return string(llm.User)
}

// encodeContent prefers a string, which is all that some servers take.
func encodeContent(parts []llm.Part) any {
	if !slices.ContainsFunc(parts, func(part llm.Part) bool { return part.Image != nil || part.Native != nil }) {
		return wire.Joined(parts)
	}
	var list []object
	for _, part := range parts {
		switch {
		case part.Image != nil:
			image := object{"url", part.Image.URL, "detail", wire.If(part.Image.Detail != "original", wire.Opt(part.Image.Detail))}
			list = append(list, object{"type", "image_url", "image_url", image}.With(part.Native))
		case wire.HasBody(part):
			list = append(list, object{}.With(part.Native))
		case part.Text.Len() > 0:
			list = append(list, object{"type", "text", "text", part.Text}.With(part.Native))
		}
	}
	return list
}

func appendAssistant(messages []object, t *wire.Turn, target *wire.Target, ids wire.CallIDs) []object {
	at := len(messages)
	messages = append(messages, nil)
	calls := make([]object, len(t.Calls))
	var images []llm.Part
	for i, e := range t.Calls {
		own := target.Unseal(e.Call.Opaque)
		id := ids.Replay(e.Call, own)
		// Of parallel calls, only the first is signed.
		if target.NeedsSignature && i == 0 && own.Extra == nil {
			own.Extra = waivedSignature
		}
		calls[i] = object{"id", id, "type", "function", "function", object{"name", e.Call.Name, "arguments", e.Arguments()}, "extra_content", own.Extra}
		result, shown := withoutImages(e.Result.Content, id)
		images = append(images, shown...)
		messages = append(messages, object{"role", "tool", "content", encodeContent(result), "tool_call_id", id}.With(e.Result.Native))
	}
	reply, native := encodeReply(t, target)
	messages[at] = append(reply, "tool_calls", wire.If(len(calls) > 0, calls)).With(native)
	if len(images) > 0 {
		messages = append(messages, object{"role", "user", "content", encodeContent(images)})
	}
	return messages
}

// withoutImages moves a result's images out, since only a user message can hold them.
func withoutImages(result []llm.Part, callID string) (text, images []llm.Part) {
	if !slices.ContainsFunc(result, func(part llm.Part) bool { return part.Image != nil }) {
		return result, nil
	}
	images = []llm.Part{llm.NewPart("The images from tool call " + callID + ":")}
	for _, part := range result {
		if part.Image != nil {
			images, part = append(images, part), llm.NewPart("[An image, which follows the tool results.]")
		}
		text = append(text, part)
	}
	return text, images
}

// encodeReply returns an assistant message without its calls, and the extras of its text.
func encodeReply(t *wire.Turn, target *wire.Target) (reply object, native *llm.Native) {
	var text, thought []llm.Part
	var details []json.RawMessage
	form := target.Reasoning
	for _, item := range t.Items {
		switch item.Type {
		case llm.Message:
			text, native = append(text, item.Content...), cmp.Or(native, item.Native)
		case llm.Reasoning:
			own := target.Unseal(item.Opaque)
			if item.Opaque == nil && !target.NoReasoning {
				own.Form = cmp.Or(form, wire.InReasoningContent)
			}
			form, details = cmp.Or(own.Form, form), append(details, own.Details...)
			if slices.ContainsFunc(item.Content, func(part llm.Part) bool { return part.Text.Len() > 0 }) {
				thought = append(thought, item.Content...)
			}
		}
	}
	if len(thought) == 0 && target.NeedsReasoning {
		thought, form = []llm.Part{llm.NewPart(wire.BlankReasoning)}, wire.InReasoningContent
	}
	var reasoning object
	switch {
	case len(thought) == 0:
	case form == wire.InReasoningContent || target.NeedsReasoning:
		reasoning = object{"reasoning_content", runTogether(thought)}
	case form == wire.InReasoning:
		reasoning = object{"reasoning", runTogether(thought)}
	case form == wire.InThinkTags:
		text = []llm.Part{llm.NewPart(openThink + runTogether(thought).String() + closeThink + "\n\n" + llm.Item{Content: text}.Text())}
	case len(details) == 0:
		target.Drop("another model's reasoning")
	}
	reply = append(make(object, 0, 10), "role", "assistant", "content", wire.If(len(text) > 0, wire.Joined(text)))
	if reply = append(reply, reasoning...); len(details) > 0 {
		reply = append(reply, "reasoning_details", joinDetails(details))
	}
	return reply, native
}

// runTogether joins reasoning that was one field when it came.
func runTogether(parts []llm.Part) llm.Text {
	if len(parts) == 1 {
		return parts[0].Text
	}
	var text []byte
	for _, part := range parts {
		text = append(text, part.Text.String()...)
	}
	return llm.NewText(string(text))
}
