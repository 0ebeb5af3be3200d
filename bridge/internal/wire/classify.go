package wire

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/llm"
)

// telltales outrank codes and statuses, which providers share between failures
// that need opposite handling. Each is narrow: a false overflow costs history.
var telltales = []struct {
	kind    llm.ErrorKind
	pattern func() *regexp.Regexp
}{
	{llm.ContextOverflow, anyOf(
		`maximum context length`,                   // OpenAI, DeepSeek, vLLM, OpenRouter
		`exceeds the context window`,               // OpenAI
		`request too large for`,                    // more than a whole minute's tokens, so waiting cannot help
		`range of input length should be`,          // Qwen
		`input token length too long`,              // Kimi
		`exceeded model token limit`,               // Kimi
		`prompt (is )?too long`,                    // GLM, Anthropic
		`exceed context limit`,                     // Anthropic
		`prompt exceeds max length`,                // GLM
		`context window exceeds limit`,             // MiniMax
		`input token count.*exceeds the maximum`,   // Gemini
		`(longer than|exceeds) the context length`, // Ollama
		`longer than the maximum model length`,     // vLLM
		`exceeds the available context size`,       // llama.cpp
		`context size has been exceeded`,           // llama.cpp, with status 500
	)},
	{llm.Quota, anyOf(
		`insufficient (balance|credits)`,
		`credit balance is too low`,
		`free allocated quota exceeded`, // Qwen
		`"quotaid": ?"[a-z]*perday`,     // Gemini, whose message is the same for a minute's limit
		`free-models-per-day`,           // OpenRouter
	)},
	{llm.Auth, anyOf(
		`api key (not valid|expired)`, // Gemini, with status 400
		`pass a valid api key`,
	)},
	{llm.InvalidRequest, anyOf(
		`requires --jinja`,             // llama.cpp, with status 500
		`jinja exception`,              // likewise
		`image input is not supported`, // likewise
		`requires moderation`,          // OpenRouter, with status 403
	)},
}

func anyOf(patterns ...string) func() *regexp.Regexp {
	return lazy.Regexp(strings.Join(patterns, "|"))
}

// codeKinds holds for every provider, since gateways pass codes through.
var codeKinds = map[Verbatim]llm.ErrorKind{
	"context_length_exceeded":   llm.ContextOverflow,
	"exceed_context_size_error": llm.ContextOverflow,
	"1261":                      llm.ContextOverflow, // GLM, as are all the numbers

	"insufficient_quota":           llm.Quota,
	"billing_hard_limit_reached":   llm.Quota,
	"exceeded_current_quota_error": llm.Quota,
	"billing_error":                llm.Quota,
	"Arrearage":                    llm.Quota,
	"AllocationQuota.FreeTierOnly": llm.Quota,
	"1113":                         llm.Quota,
	"1304":                         llm.Quota,
	"1308":                         llm.Quota,
	"1309":                         llm.Quota,
	"1310":                         llm.Quota,

	"invalid_api_key":      llm.Auth,
	"authentication_error": llm.Auth,

	"rate_limit_exceeded": llm.RateLimited,
	"rate_limit_error":    llm.RateLimited,
	"1302":                llm.RateLimited,

	"invalid_prompt":         llm.InvalidRequest,
	"data_inspection_failed": llm.InvalidRequest,
	"1301":                   llm.InvalidRequest,
}

var baseRespKinds = map[int]llm.ErrorKind{
	1002: llm.RateLimited, 1039: llm.RateLimited, 1041: llm.RateLimited, 2045: llm.RateLimited,
	1004: llm.Auth, 2049: llm.Auth,
	1008: llm.Quota, 2056: llm.Quota,
	1026: llm.InvalidRequest, 1027: llm.InvalidRequest, 1042: llm.InvalidRequest, 2013: llm.InvalidRequest,
}

// classify sorts a failure by its lower-case text, then its codes, then its status.
func classify(status int, f *fault, byEnvelope llm.ErrorKind, text string, target *Target) llm.ErrorKind {
	for _, telltale := range telltales {
		if telltale.pattern().MatchString(text) {
			return telltale.kind
		}
	}
	byCode := cmp.Or(byEnvelope, target.Codes[string(f.Code)], codeKinds[f.Code], codeKinds[f.Type], codeKinds[f.Metadata.ErrorType])
	if byCode != "" {
		return byCode
	}
	switch status {
	case 0:
		if f.Type == "invalid_request_error" {
			return llm.InvalidRequest
		}
		return llm.Unavailable
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired:
		return llm.Auth
	case http.StatusPaymentRequired:
		return llm.Quota
	case http.StatusRequestEntityTooLarge:
		return llm.ContextOverflow
	case http.StatusTooManyRequests:
		return llm.RateLimited
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooEarly:
		return llm.Unavailable
	case http.StatusNotImplemented:
		return llm.InvalidRequest
	}
	if status >= http.StatusInternalServerError {
		return llm.Unavailable
	}
	return llm.InvalidRequest
}
