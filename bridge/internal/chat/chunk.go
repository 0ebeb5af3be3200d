package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"unicode/utf8"

	"github.com/sashabaranov/go-openai"

	"github.com/ralphflow/ralphflow/llm"
)

// chunk is a piece of a streamed reply, or the whole of a plain one. It is our
// own because go-openai's drops errors, reasoning and signatures, and refuses
// array content and object arguments.
type chunk struct {
	// Only one choice is ever asked for.
	Choices  [1]choice       `json:"choices"`
	Usage    *usage          `json:"usage"`
	Object   string          `json:"object"`
	Error    json.RawMessage `json:"error"`
	BaseResp baseResp        `json:"base_resp"`
}

type choice struct {
	Delta        *delta              `json:"delta"`
	Message      *delta              `json:"message"`
	FinishReason openai.FinishReason `json:"finish_reason"`
	Usage        *usage              `json:"usage"`
	Error        json.RawMessage     `json:"error"`
}

type delta struct {
	Content          content           `json:"content"`
	Refusal          string            `json:"refusal"`
	ReasoningContent string            `json:"reasoning_content"`
	Reasoning        string            `json:"reasoning"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details"`
	ToolCalls        []callDelta       `json:"tool_calls"`
}

type callDelta struct {
	Index    *int       `json:"index"`
	ID       verbatim   `json:"id"`
	Function callDetail `json:"function"`

	ExtraContent json.RawMessage `json:"extra_content"`
}

type callDetail struct {
	Name      string   `json:"name"`
	Arguments verbatim `json:"arguments"`
}

// verbatim is a JSON string's value, or the source of any other value but null.
type verbatim string

func (v *verbatim) UnmarshalJSON(data []byte) error {
	switch {
	case !present(data):
	case data[0] != '"':
		*v = verbatim(data)
	case bytes.IndexByte(data, '\\') < 0 && utf8.Valid(data):
		*v = verbatim(data[1 : len(data)-1]) // Most deltas need no second parse.
	default:
		return json.Unmarshal(data, (*string)(v))
	}
	return nil
}

// content is a string, or an array of text and thinking parts.
type content struct {
	text, thinking string
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return (*verbatim)(&c.text).UnmarshalJSON(data)
	}
	var parts []struct {
		Text     string `json:"text"`
		Thinking any    `json:"thinking"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var text, thinking []byte
	for _, part := range parts {
		text = append(text, part.Text...)
		thinking = appendThinking(thinking, part.Thinking)
	}
	c.text, c.thinking = string(text), string(thinking)
	return nil
}

// appendThinking reads a string, or parts that hold one.
func appendThinking(text []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		text = append(text, value...)
	case map[string]any:
		text = appendThinking(text, value["text"])
	case []any:
		for _, part := range value {
			text = appendThinking(text, part)
		}
	}
	return text
}

type usage struct {
	openai.Usage
	CachedTokens         int `json:"cached_tokens"`
	PromptCacheHitTokens int `json:"prompt_cache_hit_tokens"`
}

// mergeInto keeps the highest of each count: servers repeat running totals, or
// follow the real counts with zeros.
func (u *usage) mergeInto(total *llm.Usage) {
	if u == nil {
		return
	}
	var cached, reasoning, unlisted int
	if u.PromptTokensDetails != nil {
		cached = u.PromptTokensDetails.CachedTokens
	}
	if u.CompletionTokensDetails != nil {
		reasoning = u.CompletionTokensDetails.ReasoningTokens
	}
	if u.PromptTokens > 0 {
		// Gemini counts thinking in the total alone.
		unlisted = max(u.TotalTokens-u.PromptTokens-u.CompletionTokens, 0)
	}
	total.InputTokens = max(total.InputTokens, u.PromptTokens)
	total.OutputTokens = max(total.OutputTokens, u.CompletionTokens+unlisted)
	total.CachedTokens = max(total.CachedTokens, cmp.Or(cached, u.CachedTokens, u.PromptCacheHitTokens))
	total.ReasoningTokens = max(total.ReasoningTokens, cmp.Or(reasoning, unlisted))
}

func (c *chunk) failed() bool {
	return isError(c.Error) || isError(c.Choices[0].Error) || c.Object == "error" || c.BaseResp.StatusCode != 0
}

func isError(value json.RawMessage) bool {
	switch string(value) {
	case "", "null", "false", `""`, "{}":
		return false
	}
	return true
}
