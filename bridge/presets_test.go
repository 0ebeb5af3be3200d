package bridge

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/ralphflow/ralphflow/llm"
)

func TestEachProviderGetsItsDialect(t *testing.T) {
	req := llm.Request{MaxOutputTokens: 9, Tools: []llm.Tool{{Name: "f"}}, Input: []llm.Item{
		llm.NewMessage(llm.User, "u"),
		{Type: llm.FunctionCall, CallID: "a", Name: "f"},
		llm.NewOutput("a", "ok"),
		{Type: llm.Reasoning, Content: []llm.Part{llm.NewPart("r")}},
		llm.NewMessage(llm.Assistant, "x"),
		llm.NewMessage(llm.Developer, "d"),
	}}
	const (
		oldCap, newCap = `"max_tokens":9`, `"max_completion_tokens":9`
		asDeveloper    = `{"role":"developer","content":"d"}`
		asSystem       = `{"role":"system","content":"d"}`
		asUser         = `{"role":"user","content":"d"}`
		noPlaceholder  = `{"role":"assistant","tool_calls"`
		placeholder    = `"reasoning_content":" ","tool_calls"`
		noReasoning    = `"content":"x"}`
	)
	for model, wants := range map[string][]string{
		"openai/m":           {newCap, asDeveloper, noReasoning, `"include_usage":true},"tools"`},
		"openai/gpt-5.6-sol": {`"reasoning_effort":"none"`},
		"deepseek/m":         {oldCap, asSystem, placeholder, `"reasoning_content":"r"`},
		"qwen/m":             {oldCap, asUser, noPlaceholder, `"reasoning_content":"r"`},
		"kimi-cn/m":          {newCap, asSystem, noPlaceholder, `"reasoning_content":"r"`},
		"glm/m":              {oldCap, asSystem, `"description":"f"`, `"clear_thinking":false`},
		"minimax/m":          {newCap, asUser, `"content":"<think>r</think>\n\nx"`},
		"openrouter/m":       {newCap, asDeveloper, `"reasoning":"r"`},
		"gemini/m":           {oldCap, noReasoning, "skip_thought_signature_validator"},
		"ollama/m":           {oldCap, asUser, `"reasoning":"r"`},
		"at-deepseek/m":      {placeholder},
		"elsewhere/m":        {oldCap, asUser, noPlaceholder, `"reasoning_content":"r"`},
	} {
		t.Run(model, func(t *testing.T) {
			b, s := serve(t, Config{Getenv: keys(mustNew(t, Config{}).KeyVariables()...), Providers: providers{
				"at-deepseek": {BaseURL: "https://API.deepseek.com"},
				"openai":      {Protocol: "chat"},
				"elsewhere":   {BaseURL: localURL},
			}}, status(200, wholeReply))
			req.Model = model
			mustAnswer(t, b, &req)
			expectIn(t, s.bodies[0], wants...)
		})
	}
}

func TestBaseURLVariableGetsThePlainDialectAndNoOtherKey(t *testing.T) {
	b, s := serve(t, redirected, status(200, wholeReply))
	req := greeting("Qwen/Qwen3-8B")
	req.MaxOutputTokens = 9
	mustAnswer(t, b, req)
	expectIn(t, s.bodies[0], `"model":"Qwen/Qwen3-8B"`, `"max_tokens":9`)
	if header := s.requests[0].Header.Get("Authorization"); header != "" {
		t.Errorf("sent %q", header)
	}
}

func TestVersionIsAddedOnlyToABareHost(t *testing.T) {
	for base, want := range map[string]string{
		"":                     "/v1/chat/completions",
		"/":                    "/v1/chat/completions",
		"/v1/":                 "/v1/chat/completions",
		"/api/paas/v4":         "/api/paas/v4/chat/completions",
		"/v1/chat/completions": "/v1/chat/completions",
		"/v1?api-version=1":    "/v1/chat/completions?api-version=1",
	} {
		b, s := serve(t, Config{Providers: providers{"mine": {BaseURL: localURL + base}}}, status(200, wholeReply))
		mustAnswer(t, b, greeting("m"))
		if got := s.requests[0].URL.String(); got != localURL+want {
			t.Errorf("%q led to %s", base, got)
		}
	}
}

func TestRefusedKeyHintsAtTheTwinAndIsNotShown(t *testing.T) {
	b, s := serve(t, Config{Getenv: keys("MOONSHOT_API_KEY")},
		status(401, `{"error":{"code":"`+dummyKey+`","message":"\u001b[2JBad key `+dummyKey+strings.Repeat(" pad", 5000)+`"}}`))
	failure := mustFail(t, b, "", llm.Auth)
	expectIn(t, s.requests[0].Header.Get("Authorization"), "Bearer "+dummyKey)
	expectIn(t, failure.Error(), "kimi: HTTP 401", "Bad key [key]", "check MOONSHOT_API_KEY", "kimi-cn/MODEL")
	if text := failure.Error() + failure.Code; strings.Contains(text, dummyKey) || strings.Contains(text, "\x1b") || len(text) > 2*maxMessage {
		t.Errorf("unsafe to show: %q", text)
	}
}

func TestInsufficientQuotaIsARateLimitOnlyAtQwen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, _ := serve(t, Config{Getenv: keys("DASHSCOPE_API_KEY", "OPENAI_API_KEY")}, status(429, `{"error":{"code":"insufficient_quota"}}`))
		mustFail(t, b, "qwen/m", llm.RateLimited)
		mustFail(t, b, "openai/m", llm.Quota)
	})
}
