// Package llm is the one vocabulary in which ralphflow talks to models. It is
// shaped like the items of OpenAI's Responses API, because an ordered list of
// items can carry what every other protocol says without losing order.
package llm

import "encoding/json"

// Request asks a model for its next turn. Zero values leave a choice to the provider.
type Request struct {
	// Model is "provider/model" or any other name that the Client can route.
	Model string
	// Instructions is the system prompt.
	Instructions string
	// Input is the conversation so far, oldest first.
	Input []Item
	// Tools are those that the model may call, and ToolChoice whether it must.
	Tools      []Tool
	ToolChoice ToolChoice
	// SerialCalls asks for at most one call in a turn.
	SerialCalls bool
	// MaxOutputTokens caps the reply; 0 leaves that to the route.
	MaxOutputTokens int
	// Temperature and TopP steer sampling, where the model allows that.
	Temperature, TopP *float64
	// StopSequences end the reply where it would write one of them.
	StopSequences []string
	// Thinking, if it is set, asks for reasoning.
	Thinking *Thinking
	// Format, if it is set, asks for JSON.
	Format *Format
	// Native has the other members of a client's request.
	Native *Native
}

// Tool is something that the model may call. One with no Name is hosted by the
// provider, and is wholly in Native.
type Tool struct {
	// Namespace groups tools, and may be empty. A call names both it and Name.
	Namespace string
	Name      string
	// Description tells the model what the tool does.
	Description string
	// Parameters is the JSON Schema of the arguments.
	Parameters json.RawMessage
	// Strict asks that the arguments keep to the schema.
	Strict bool
	// Freeform takes one text in place of arguments. Grammar may describe that
	// text, in the Syntax "lark" or "regex".
	Freeform        bool
	Grammar, Syntax string
	Native          *Native
}

// ToolChoice says by its Mode whether the model must call a tool. A Name and its Namespace say which.
type ToolChoice struct {
	Mode            ToolMode
	Namespace, Name string
}

// ToolMode is how free the model is to call tools. The zero value leaves it free.
type ToolMode string

// The modes that bind the model.
const (
	NoTool   ToolMode = "none"
	MustCall ToolMode = "required"
)

// Thinking says how much the model should reason. The zero value lets it decide.
type Thinking struct {
	// Effort is "none", "minimal", "low", "medium", "high" or a provider's word for more.
	Effort string
	// Budget is in tokens.
	Budget int
}

// Format asks for a reply in JSON: any object, or one that fits Schema.
type Format struct {
	// Name and Description tell the model what the Schema is for.
	Name, Description string
	Schema            json.RawMessage
	// Strict asks that the reply keep to the Schema.
	Strict bool
}

// Native is what a protocol said that this vocabulary has no word for. It goes
// only to a provider of the same protocol.
type Native struct {
	// Protocol is "chat", "responses" or "anthropic".
	Protocol string `json:"protocol"`
	// Fields has members by name. One inside an object is named "object.member".
	Fields map[string]json.RawMessage `json:"fields"`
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
	// Output can be added as it is to the Input of the next request.
	Output []Item `json:"output"`
	// Stop is StopToolCall if Output has calls.
	Stop StopReason `json:"stop"`
	// Usage is zero if the provider reported none.
	Usage Usage `json:"usage"`
	// Model is the "provider/model" that answered, which may be a fallback.
	Model string `json:"model,omitempty"`
	// Native has the other members of the provider's reply.
	Native *Native `json:"native,omitempty"`
}

// Usage counts tokens, as the provider reported them.
type Usage struct {
	// InputTokens includes CachedTokens, which were read from a cache, and CacheWriteTokens.
	InputTokens      int `json:"input_tokens"`
	CachedTokens     int `json:"cached_tokens"`
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`
	// OutputTokens includes ReasoningTokens.
	OutputTokens    int `json:"output_tokens"`
	ReasoningTokens int `json:"reasoning_tokens"`
}
