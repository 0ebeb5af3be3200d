package chat

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/ralphflow/ralphflow/llm"
)

const (
	abortedResult = "This call was aborted before it returned a result."
	// blankReasoning satisfies a check for reasoning without putting words in the model's mouth.
	blankReasoning = " "
	// waivedSignature is Google's value for calls that Gemini did not make.
	waivedSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`
)

func encodeTurns(turns []*turn, target *Target) []message {
	messages := make([]message, 0, 2*len(turns))
	ids := callIDs{}
	for _, t := range turns {
		switch t.role {
		case llm.Assistant:
			messages = appendAssistant(messages, t, target, ids)
		case llm.User:
			messages = append(messages, message{Role: openai.ChatMessageRoleUser, Content: &t.text})
		default:
			messages = appendSystem(messages, t, target)
		}
	}
	return messages
}

func appendSystem(messages []message, t *turn, target *Target) []message {
	role := openai.ChatMessageRoleSystem
	switch {
	case t.role == llm.Developer && target.DeveloperRole:
		role = openai.ChatMessageRoleDeveloper
	case target.LateSystem || len(messages) == 0:
	case len(messages) == 1 && messages[0].Role == role:
		messages[0].Content = new(*messages[0].Content + "\n\n" + t.text)
		return messages
	default:
		// Merging it into the first message would void the provider's cache.
		role = openai.ChatMessageRoleUser
	}
	return append(messages, message{Role: role, Content: &t.text})
}

func appendAssistant(messages []message, t *turn, target *Target, ids callIDs) []message {
	reply := message{Role: openai.ChatMessageRoleAssistant}
	if t.text != "" {
		reply.Content = &t.text
	}
	attachReasoning(&reply, t, target)
	for _, e := range t.calls {
		reply.ToolCalls = append(reply.ToolCalls, encodeCall(e.call, target, ids))
	}
	// Of parallel calls, only the first is signed.
	if target.NeedsSignature && len(t.calls) > 0 && reply.ToolCalls[0].ExtraContent == nil {
		reply.ToolCalls[0].ExtraContent = json.RawMessage(waivedSignature)
	}
	messages = append(messages, reply)
	for i, e := range t.calls {
		result := e.result
		if !e.answered {
			result = abortedResult
		}
		messages = append(messages, message{Role: openai.ChatMessageRoleTool, Content: &result, ToolCallID: reply.ToolCalls[i].ID})
	}
	return messages
}

func attachReasoning(reply *message, t *turn, target *Target) {
	var thought strings.Builder
	form := target.Reasoning
	for _, item := range t.reasoning {
		own := target.unseal(item.Opaque)
		thought.WriteString(item.Text())
		form = cmp.Or(own.Form, form)
		reply.ReasoningDetails = append(reply.ReasoningDetails, own.Details...)
	}
	if len(t.reasoning) > 1 {
		reply.ReasoningDetails = joinDetails(reply.ReasoningDetails)
	}
	switch {
	case form == InReasoningContent:
		reply.ReasoningContent = thought.String()
	case form == InReasoning:
		reply.Reasoning = thought.String()
	case form == InThinkTags && thought.Len() > 0:
		reply.Content = new(openThink + thought.String() + closeThink + "\n\n" + t.text)
	}
	if target.NeedsReasoning {
		reply.ReasoningContent = cmp.Or(reply.ReasoningContent, blankReasoning)
	}
}

func encodeCall(call llm.Item, target *Target, ids callIDs) toolCall {
	own := target.unseal(call.Opaque)
	id := own.CallID
	if id == "" || ids[id] {
		id = ids.claim(call.CallID)
	}
	ids[id] = true

	// Servers parse past arguments, so one bad call would fail every later request.
	arguments := call.Arguments
	if !isObject(arguments) {
		arguments = "{}"
	}
	function := openai.FunctionCall{Name: call.Name, Arguments: arguments}
	return toolCall{openai.ToolCall{ID: id, Type: openai.ToolTypeFunction, Function: function}, own.Extra}
}

func isObject(text string) bool {
	text = strings.Trim(text, whitespace)
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && json.Valid([]byte(text))
}
