package wire

import "github.com/ralphflow/ralphflow/llm"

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
