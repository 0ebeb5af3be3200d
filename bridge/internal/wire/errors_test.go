package wire

import (
	"fmt"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/llm"
)

func saying(message string) string { return fmt.Sprintf(`{"error":{"message":%q}}`, message) }

func TestErrorKinds(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		body   string
		want   llm.ErrorKind
	}{
		"bad request":              {400, saying("unknown field"), llm.InvalidRequest},
		"long name is no overflow": {400, saying("function.name: string too long"), llm.InvalidRequest},
		"high cap is no overflow":  {400, saying("max_tokens is too large: 64000"), llm.InvalidRequest},
		"refused key":              {401, `{"error":"Unauthorized"}`, llm.Auth},
		"payment":                  {402, "", llm.Quota},
		"timeout":                  {408, "", llm.Unavailable},
		"body too large":           {413, "<h1>Too large</h1>", llm.ContextOverflow},
		"rate limit":               {429, saying("slow down"), llm.RateLimited},
		"gateway":                  {502, "<h1>Bad gateway</h1>", llm.Unavailable},
		"OpenAI quota":             {429, `{"error":{"type":"insufficient_quota","code":null}}`, llm.Quota},
		"OpenAI over a minute":     {429, `{"error":{"code":"rate_limit_exceeded","message":"Request too large for m on tokens per min"}}`, llm.ContextOverflow},
		"GLM balance":              {429, `{"error":{"code":"1113"}}`, llm.Quota},
		"GLM overflow code":        {400, `{"error":{"code":"1261"}}`, llm.ContextOverflow},
		"Kimi balance":             {429, `{"error":{"type":"exceeded_current_quota_error"}}`, llm.Quota},
		"Qwen arrears":             {400, `{"error":{"code":"Arrearage"}}`, llm.Quota},
		"MiniMax key":              {0, `{"base_resp":{"status_code":1004,"status_msg":"login fail"}}`, llm.Auth},
		"MiniMax overflow":         {0, `{"base_resp":{"status_code":2013,"status_msg":"context window exceeds limit"}}`, llm.ContextOverflow},
		"Gemini key in an array":   {400, `[{"error":{"code":400,"message":"API key not valid."}}]`, llm.Auth},
		"Gemini minute":            {429, saying("You exceeded your current quota"), llm.RateLimited},
		"Gemini day":               {429, `[{"error":{"message":"quota","details":[{"violations":[{"quotaId": "GenerateRequestsPerDayPerProject"}]}]}}]`, llm.Quota},
		"OpenRouter error type":    {400, `{"error":{"code":400,"metadata":{"error_type":"context_length_exceeded"}}}`, llm.ContextOverflow},
		"OpenRouter raw error":     {400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, llm.ContextOverflow},
		"OpenRouter moderation":    {403, saying("m requires moderation. Your input was flagged"), llm.InvalidRequest},
		"vLLM flat error":          {0, `{"object":"error","message":"no such model","code":404}`, llm.InvalidRequest},
		"llama.cpp overflow type":  {400, `{"error":{"code":400,"type":"exceed_context_size_error"}}`, llm.ContextOverflow},
		"llama.cpp overflow 500":   {500, saying("Context size has been exceeded."), llm.ContextOverflow},
		"llama.cpp without jinja":  {500, saying("tools param requires --jinja flag"), llm.InvalidRequest},
		"llama.cpp loading":        {503, saying("Loading model"), llm.Unavailable},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, string(DecodeError(c.status, []byte(c.body), &Target{}).Kind), string(c.want))
		})
	}
}

func TestOverflowInEachProvidersWords(t *testing.T) {
	for _, message := range []string{
		"This model's maximum context length is 8192 tokens",
		"Range of input length should be [1, 30720]",
		"Input token length too long",
		"Your request exceeded model token limit: 262144",
		"Prompt too long",
		"Prompt exceeds max length",
		"The input token count (9) exceeds the maximum number of tokens allowed (8)",
		"the prompt is longer than the context length",
		"request (9 tokens) exceeds the available context size (8 tokens)",
	} {
		if got := DecodeError(400, []byte(saying(message)), &Target{}); got.Kind != llm.ContextOverflow || got.Message != message {
			t.Errorf("%s: got %s: %s", message, got.Kind, got.Message)
		}
	}
}

func TestWaitIsReadFromTheMessage(t *testing.T) {
	for message, want := range map[string]time.Duration{
		"Please try again in 1m30s.":       90 * time.Second,
		"Please retry in 7.5s.":            7500 * time.Millisecond,
		"try again in 20ms":                20 * time.Millisecond,
		"please try again after 2 seconds": 2 * time.Second,
		"try again later":                  0,
	} {
		if got := DecodeError(429, []byte(saying(message)), &Target{}).RetryAfter; got != want {
			t.Errorf("%s: got %s", message, got)
		}
	}
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
