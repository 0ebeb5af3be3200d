// Package llm is the one vocabulary in which ralphflow talks to models. It is
// shaped like the items of OpenAI's Responses API, because an ordered list of
// items can carry what every other protocol says without losing order.
package llm

import (
	"encoding/json"
	"strings"
)

// Request asks a model for its next turn.
type Request struct {
	// Model is "provider/model" or any other name that the Client can route.
	Model string
	// Instructions is the system prompt.
	Instructions string
	Input        []Item
	Tools        []Tool
	// MaxOutputTokens caps the reply; 0 leaves that to the route.
	MaxOutputTokens int
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description string
	// Parameters is the JSON Schema of the arguments.
	Parameters json.RawMessage
}

// ItemType says which fields of an Item are in use.
type ItemType string

// The types of item.
const (
	Message            ItemType = "message"              // Role, Content
	Reasoning          ItemType = "reasoning"            // Content, Opaque
	FunctionCall       ItemType = "function_call"        // CallID, Name, Arguments, Opaque
	FunctionCallOutput ItemType = "function_call_output" // CallID, Content
)

// Role is the author of a message.
type Role string

// The roles.
const (
	System    Role = "system"
	Developer Role = "developer"
	User      Role = "user"
	Assistant Role = "assistant"
)

// Item is one entry of a conversation. Its JSON form is stable.
type Item struct {
	Type    ItemType `json:"type"`
	Role    Role     `json:"role,omitempty"`
	Content []Part   `json:"content,omitempty"`
	CallID  string   `json:"call_id,omitempty"`
	Name    string   `json:"name,omitempty"`
	// Arguments is what the model wrote, which need not be valid JSON.
	Arguments string  `json:"arguments,omitempty"`
	Opaque    *Opaque `json:"opaque,omitempty"`
}

// Part is one piece of an item's content.
type Part struct {
	Text string `json:"text"`
}

// Opaque is provider state, such as a reasoning signature, that goes back
// untouched to its issuer and to nobody else.
type Opaque struct {
	Issuer string          `json:"issuer"`
	Data   json.RawMessage `json:"data"`
}

// NewMessage returns a message of one text part.
func NewMessage(role Role, text string) Item {
	return Item{Type: Message, Role: role, Content: []Part{{Text: text}}}
}

// NewOutput returns the result of the call with the given id.
func NewOutput(callID, text string) Item {
	return Item{Type: FunctionCallOutput, CallID: callID, Content: []Part{{Text: text}}}
}

// Text returns the item's parts, separated by blank lines.
func (it Item) Text() string {
	texts := make([]string, len(it.Content))
	for i, part := range it.Content {
		texts[i] = part.Text
	}
	return strings.Join(texts, "\n\n")
}

// StopReason says why a model ended its turn.
type StopReason string

// The reasons for a turn to end.
const (
	StopEnd      StopReason = "end"
	StopToolCall StopReason = "tool_call"
	// StopLength is a reply cut off by the output cap. It holds no calls.
	StopLength        StopReason = "max_output_tokens"
	StopContentFilter StopReason = "content_filter"
)

// Response is one whole turn of a model.
type Response struct {
	Output []Item     `json:"output"`
	Stop   StopReason `json:"stop"`
	Usage  Usage      `json:"usage"`
}

// Usage counts tokens. Cached tokens are part of the input, and reasoning
// tokens part of the output.
type Usage struct {
	InputTokens     int `json:"input_tokens"`
	CachedTokens    int `json:"cached_tokens"`
	OutputTokens    int `json:"output_tokens"`
	ReasoningTokens int `json:"reasoning_tokens"`
}
