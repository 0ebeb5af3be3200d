// Package chat translates between the llm vocabulary and Chat Completions.
package chat

import (
	"encoding/json"

	"github.com/ralphflow/ralphflow/llm"
)

// Target is the model that a request goes to.
type Target struct {
	Model string
	// Issuer marks the opaque state of this model's replies.
	Issuer string
	// MaxOutputTokens is the model's own limit, or 0 if that is unknown.
	MaxOutputTokens int
	Quirks
}

// Quirks is how a provider departs from what any server accepts, which is the
// zero value.
type Quirks struct {
	// MaxCompletionTokens names the output cap so, and not max_tokens.
	MaxCompletionTokens bool
	// DeveloperRole is set where that role exists.
	DeveloperRole bool
	// LateSystem allows system messages after the first message.
	LateSystem bool
	// Reasoning is how to send reasoning that the model did not write itself.
	// Its own goes back the way it came.
	Reasoning ReasoningForm
	// NeedsReasoning refuses an assistant message that has none.
	NeedsReasoning bool
	// NeedsSignature refuses calls that come without a thought signature.
	NeedsSignature bool
	// NeedsDescription refuses a tool that has none.
	NeedsDescription bool
	// OwnCallIDs wants back the ids it issued, in its own spelling.
	OwnCallIDs bool
	// Thinking is the value of the request's thinking field.
	Thinking json.RawMessage
	// ToolsWithoutReasoning lists, by prefix, the models that refuse tools
	// unless reasoning is switched off.
	ToolsWithoutReasoning []string
	// Codes holds the error codes that mean something else here.
	Codes map[string]llm.ErrorKind
}

// ReasoningForm is where a message carries its reasoning. The zero value is nowhere.
type ReasoningForm string

// The forms of reasoning.
const (
	InReasoningContent ReasoningForm = "reasoning_content"
	InReasoning        ReasoningForm = "reasoning"
	InThinkTags        ReasoningForm = "think"
)

// state is what this codec keeps in an item's Opaque. Transcripts store it, so
// its JSON form must stay readable.
type state struct {
	Form    ReasoningForm     `json:"form,omitempty"`
	Details []json.RawMessage `json:"reasoning_details,omitempty"`
	CallID  string            `json:"id,omitempty"`
	Extra   json.RawMessage   `json:"extra_content,omitempty"`
}

func (t *Target) seal(s state) *llm.Opaque {
	data, err := marshal(s)
	if err != nil || string(data) == "{}" {
		return nil
	}
	return &llm.Opaque{Issuer: t.Issuer, Data: data}
}

// unseal returns nothing for state that another model issued.
func (t *Target) unseal(opaque *llm.Opaque) state {
	var s state
	if opaque == nil || opaque.Issuer != t.Issuer || json.Unmarshal(opaque.Data, &s) != nil {
		return state{}
	}
	return s
}
