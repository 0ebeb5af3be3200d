// Package wire is what the codecs of all protocols share.
package wire

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// Target is the model that a request goes to.
type Target struct {
	// Protocol is the provider's, and Client that of the request, if it had one.
	Protocol, Client string
	Model            string
	// Issuer marks the opaque state of this model's replies.
	Issuer string
	// MaxOutputTokens is the model's own limit, or 0 if that is unknown.
	MaxOutputTokens int
	TextOnly        bool
	// Dropped is told what the provider cannot be sent.
	Dropped func(what string)
	Quirks
}

// Drop reports something that is not passed on.
func (t *Target) Drop(what string) {
	if t.Dropped != nil {
		t.Dropped(what)
	}
}

// OutputCap is the cap to ask for, or 0 for none.
func (t *Target) OutputCap(req *llm.Request) int {
	limit := cmp.Or(max(req.MaxOutputTokens, 0), t.MaxOutputTokens)
	return min(limit, cmp.Or(t.MaxOutputTokens, limit))
}

// IsModel reports whether the model's name starts with any of the prefixes.
func (t *Target) IsModel(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(t.Model, prefix) })
}

// Quirks is how a provider departs from what any server accepts, which is the
// zero value.
type Quirks struct {
	// Imitation speaks Responses or Messages, with only plain function tools.
	Imitation bool
	// MaxCompletionTokens names the output cap so, and not max_tokens.
	MaxCompletionTokens bool
	// DeveloperRole is set where that role exists.
	DeveloperRole bool
	// LateSystem allows system messages after the first message.
	LateSystem bool
	// Reasoning is how to send reasoning that the model did not write itself.
	// Its own goes back the way it came.
	Reasoning ReasoningForm
	// NoReasoning refuses even the reasoning that a client sends back unsigned.
	NoReasoning bool
	// NeedsReasoning refuses an assistant message that has none.
	NeedsReasoning bool
	// NeedsSignature refuses calls that come without a thought signature.
	NeedsSignature bool
	// NeedsDescription refuses a tool that has none.
	NeedsDescription bool
	// OwnCallIDs wants back the ids it issued, in its own spelling.
	OwnCallIDs bool
	// ThinkingSwitch is the Chat field that says how much to reason.
	ThinkingSwitch string
	// KeepThinking has to be asked not to drop the reasoning that is sent back.
	KeepThinking bool
	// ToolsWithoutReasoning lists, by prefix, the models that refuse tools
	// over Chat unless reasoning is switched off.
	ToolsWithoutReasoning []string
	// FreeToolChoice refuses to force or forbid a call.
	FreeToolChoice bool
	// FixedSampling lists, by prefix, the models that refuse a temperature or top_p.
	FixedSampling []string
	// UnitTemperature takes a temperature above 0 and up to 1.
	UnitTemperature bool
	// MaxStops is the most stop sequences it takes, or 0 for any number.
	MaxStops int
	// NoSchemaFormat can promise JSON, but not a schema.
	NoSchemaFormat bool
	// Schemas is the dialect of JSON Schema that tools must be in.
	Schemas Dialect
	// Codes holds the error codes that mean something else here.
	Codes map[string]llm.ErrorKind
}

// Dialect is a subset of JSON Schema. The zero value is all of it.
type Dialect int

// The dialects.
const (
	KimiSchemas Dialect = iota + 1
	GeminiSchemas
)

// ReasoningForm is where a message carries its reasoning. The zero value is nowhere.
type ReasoningForm string

// The forms of reasoning.
const (
	InReasoningContent ReasoningForm = "reasoning_content"
	InReasoning        ReasoningForm = "reasoning"
	InThinkTags        ReasoningForm = "think"
	InThinkingBlock    ReasoningForm = "thinking"
	InRedactedBlock    ReasoningForm = "redacted_thinking"
	InSummary          ReasoningForm = "summary_text"
	InReasoningText    ReasoningForm = "reasoning_text"
)

// BlankReasoning satisfies a check for reasoning without putting words in the model's mouth.
const BlankReasoning = " "

// State is what codecs keep in an item's Opaque. Transcripts and clients store
// it, so its JSON form must stay readable.
type State struct {
	Form    ReasoningForm     `json:"form,omitempty"`
	Details []json.RawMessage `json:"reasoning_details,omitempty"`
	// CallID is the provider's own id for a call, or for encrypted reasoning.
	CallID string          `json:"id,omitempty"`
	Extra  json.RawMessage `json:"extra_content,omitempty"`
	// Signature is also the encrypted or redacted form of the reasoning.
	Signature string `json:"signature,omitempty"`
}

// Seal returns nil for an empty state.
func (t *Target) Seal(s State) *llm.Opaque {
	data := Append(nil, Object{
		"form", Opt(string(s.Form)), "reasoning_details", If(len(s.Details) > 0, s.Details),
		"id", Opt(s.CallID), "extra_content", s.Extra, "signature", Opt(s.Signature),
	})
	if string(data) == "{}" {
		return nil
	}
	return &llm.Opaque{Issuer: t.Issuer, Data: data}
}

// Unseal returns nothing for state that another model issued.
func (t *Target) Unseal(opaque *llm.Opaque) State {
	if opaque == nil {
		return State{}
	}
	var s State
	if opaque.Issuer != t.Issuer || json.Unmarshal(opaque.Data, &s) != nil {
		t.Drop("another model's reasoning signature")
		return State{}
	}
	return s
}

// efforts gives a budget in tokens to each effort, for a provider that takes only the other.
var efforts = []struct {
	name   string
	budget int
}{{"minimal", 1024}, {"low", 2048}, {"medium", 8192}, {"high", 16384}}

// Effort returns "" if the model is left to decide.
func Effort(thinking *llm.Thinking) string {
	if thinking.Effort != "" || thinking.Budget == 0 {
		return thinking.Effort
	}
	for _, effort := range efforts[1:] { // Few models know "minimal".
		if thinking.Budget <= effort.budget {
			return effort.name
		}
	}
	return "high"
}

// CommonEffort is Effort in the words that every reasoning model knows.
func CommonEffort(thinking *llm.Thinking) string {
	switch effort := Effort(thinking); effort {
	case "", "none", "low", "medium":
		return effort
	case "minimal":
		return "low"
	}
	return "high"
}

// Budget is in tokens.
func Budget(thinking *llm.Thinking) int {
	for _, effort := range efforts {
		if effort.name == cmp.Or(thinking.Effort, "medium") {
			return cmp.Or(thinking.Budget, effort.budget)
		}
	}
	return cmp.Or(thinking.Budget, efforts[len(efforts)-1].budget)
}

// UnreasoningModels lists, by prefix, OpenAI's models that refuse any word about reasoning.
var UnreasoningModels = []string{"gpt-3", "gpt-4"}
