package chat

import (
	"cmp"
	"encoding/json"
	"strings"

	fastjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/sashabaranov/go-openai"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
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
	BaseResp wire.BaseResp   `json:"base_resp"`
	// Message and Detail are an error that comes with no wrapper.
	Message json.RawMessage `json:"message"`
	Detail  json.RawMessage `json:"detail"`
}

// lenient reads as encoding/json does where servers need it, and is faster.
var lenient = fastjson.JoinOptions(
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsonv1.UnmarshalArrayFromAnyLength(true),
)

func (c *chunk) read(data []byte) error { return fastjson.Unmarshal(data, c, lenient) }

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
	// FunctionCall is the form from before tool_calls.
	FunctionCall *callDetail `json:"function_call"`
	Images       []struct{}  `json:"images"`
	Annotations  []struct{}  `json:"annotations"`
}

type callDelta struct {
	Index    *int          `json:"index"`
	ID       wire.Verbatim `json:"id"`
	Function callDetail    `json:"function"`

	ExtraContent json.RawMessage `json:"extra_content"`
}

type callDetail struct {
	Name      string        `json:"name"`
	Arguments wire.Verbatim `json:"arguments"`
}

// content is a string, or an array of text and thinking parts.
type content struct {
	text, thinking string
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return (*wire.Verbatim)(&c.text).UnmarshalJSON(data)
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
	// PromptTokensDetails replaces go-openai's, which lacks what OpenRouter adds.
	PromptTokensDetails struct {
		CachedTokens     int `json:"cached_tokens"`
		CacheWriteTokens int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CachedTokens         int `json:"cached_tokens"`
	PromptCacheHitTokens int `json:"prompt_cache_hit_tokens"`
}

// mergeInto keeps the highest of each count: servers repeat running totals, or
// follow the real counts with zeros.
func (u *usage) mergeInto(total *llm.Usage) {
	if u == nil {
		return
	}
	var reasoning, unlisted int
	if u.CompletionTokensDetails != nil {
		reasoning = u.CompletionTokensDetails.ReasoningTokens
	}
	if u.PromptTokens > 0 {
		// Gemini counts thinking in the total alone.
		unlisted = max(u.TotalTokens-u.PromptTokens-u.CompletionTokens, 0)
	}
	total.InputTokens = max(total.InputTokens, u.PromptTokens)
	total.OutputTokens = max(total.OutputTokens, u.CompletionTokens+unlisted)
	total.CachedTokens = max(total.CachedTokens, cmp.Or(u.PromptTokensDetails.CachedTokens, u.CachedTokens, u.PromptCacheHitTokens))
	total.CacheWriteTokens = max(total.CacheWriteTokens, u.PromptTokensDetails.CacheWriteTokens)
	total.ReasoningTokens = max(total.ReasoningTokens, cmp.Or(reasoning, unlisted))
}

func (c *chunk) failed() bool {
	bare := c.Choices[0].Delta == nil && c.Choices[0].Message == nil && c.Choices[0].FinishReason == "" && c.Usage == nil
	return bare && (wire.IsError(c.Message) || wire.IsError(c.Detail)) ||
		wire.IsError(c.Error) || wire.IsError(c.Choices[0].Error) || c.Object == "error" || c.BaseResp.StatusCode != 0
}

// stopReason returns "" while the turn goes on.
func stopReason(finish openai.FinishReason) (llm.StopReason, error) {
	reason := openai.FinishReason(strings.ToLower(string(finish)))
	switch reason {
	case "", openai.FinishReasonNull:
		return "", nil
	case openai.FinishReasonLength, "max_tokens", "max_output_tokens", "model_length":
		return llm.StopLength, nil
	case openai.FinishReasonContentFilter, "sensitive", "refusal", "safety":
		return llm.StopContentFilter, nil
	case "model_context_window_exceeded":
		return "", &llm.Error{Kind: llm.ContextOverflow, Code: string(finish), Message: "the reply ran out of context window"}
	case "error", "network_error", "insufficient_system_resource", "aborted", "abort",
		"malformed_function_call", "function_call_filter: malformed_function_call":
		return "", &llm.Error{Kind: llm.Unavailable, Code: string(finish), Message: "the reply was interrupted: " + string(finish)}
	}
	if strings.HasPrefix(string(reason), "content_filter") {
		return llm.StopContentFilter, nil
	}
	return llm.StopEnd, nil
}
