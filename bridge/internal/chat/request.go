package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/ralphflow/ralphflow/llm"
)

// request replaces go-openai's messages and tools, which escape HTML whatever
// the encoder is told. Messages come last, so that a longer conversation only
// changes the end of the body.
type request struct {
	openai.ChatCompletionRequest
	Thinking json.RawMessage `json:"thinking,omitempty"`
	Tools    []tool          `json:"tools,omitempty"`
	Messages []message       `json:"messages"`
}

type tool struct {
	Type     openai.ToolType           `json:"type"`
	Function openai.FunctionDefinition `json:"function"`
}

// message is our own because go-openai's omits an empty tool result and has no
// place for reasoning, reasoning_details or extra_content.
type message struct {
	Role             string            `json:"role"`
	Content          *string           `json:"content,omitempty"`
	ReasoningContent string            `json:"reasoning_content,omitempty"`
	Reasoning        string            `json:"reasoning,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []toolCall        `json:"tool_calls,omitempty"`
	ToolCallID       string            `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	openai.ToolCall
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

// EncodeRequest returns the body of a streaming request. Adding whole turns to
// req only appends to the body's messages, which keeps provider caches warm.
func EncodeRequest(req *llm.Request, target *Target) ([]byte, error) {
	turns, err := arrange(req)
	if err != nil {
		return nil, err
	}
	body := request{Thinking: target.Thinking, Messages: encodeTurns(turns, target)}
	body.Model = target.Model
	body.Stream = true
	body.StreamOptions = &openai.StreamOptions{IncludeUsage: true}

	limit := cmp.Or(max(req.MaxOutputTokens, 0), target.MaxOutputTokens)
	if target.MaxOutputTokens > 0 {
		limit = min(limit, target.MaxOutputTokens)
	}
	if target.MaxCompletionTokens {
		body.MaxCompletionTokens = limit
	} else {
		body.MaxTokens = limit //nolint:staticcheck // Deprecated by OpenAI, but all that most servers know.
	}

	for _, t := range req.Tools {
		schema, err := objectSchema(t.Parameters)
		if err != nil {
			return nil, fmt.Errorf("the parameters of tool %q are not a JSON Schema object: %w", t.Name, err)
		}
		function := openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: schema}
		if target.NeedsDescription {
			function.Description = cmp.Or(t.Description, t.Name)
		}
		body.Tools = append(body.Tools, tool{openai.ToolTypeFunction, function})
	}
	isModel := func(prefix string) bool { return strings.HasPrefix(target.Model, prefix) }
	if len(req.Tools) > 0 && slices.ContainsFunc(target.ToolsWithoutReasoning, isModel) {
		body.ReasoningEffort = openai.ReasoningEffortNone
	}
	return marshal(body)
}

// objectSchema gives a schema the root type and properties that providers insist on.
func objectSchema(schema json.RawMessage) (json.RawMessage, error) {
	var root map[string]json.RawMessage
	if len(schema) > 0 {
		if err := json.Unmarshal(schema, &root); err != nil {
			return nil, err
		}
	}
	if string(root["type"]) == `"object"` && present(root["properties"]) {
		return schema, nil
	}
	if root == nil {
		root = map[string]json.RawMessage{}
	}
	root["type"] = json.RawMessage(`"object"`)
	if !present(root["properties"]) {
		root["properties"] = json.RawMessage(`{}`)
	}
	return marshal(root)
}

func present(value json.RawMessage) bool {
	return len(value) > 0 && string(value) != "null"
}

// marshal is json.Marshal without HTML escaping, which bloats source code.
func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), nil
}
