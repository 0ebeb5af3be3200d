package ruflo

import "testing"

func TestCodexTakesArgumentsAsAnObjectOrAStringAndToolsInEitherShape(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.invoke("codex-v1", `{"temperature": 0, "messages": [
		{"role": "assistant", "tool_calls": [
			{"id": "a", "name": "read", "arguments": {"z": 12345678901234567890, "a": "<"}},
			{"id": "b", "function": {"name": "read", "arguments": "{\"n\": 1}"}}]},
		{"role": "tool", "tool_call_id": "a", "content": {"lines": 2}},
		{"role": "tool", "tool_call_id": "b", "content": [{"type": "text", "text": "two"}]}],
		"tools": [{"name": "read", "parameters": {"type": "object"}}, {"type": "function", "function": {"name": "list"}}]}`)
	f.checkJSON(f.lastAsked(), `{"temperature": 0, "messages": [
		{"role": "assistant", "tool_calls": [
			{"id": "a", "type": "function", "function": {"name": "read", "arguments": "{\"z\":12345678901234567890,\"a\":\"<\"}"}},
			{"id": "b", "type": "function", "function": {"name": "read", "arguments": "{\"n\": 1}"}}]},
		{"role": "tool", "tool_call_id": "a", "content": "{\"lines\":2}"},
		{"role": "tool", "tool_call_id": "b", "content": [{"type": "text", "text": "two"}]}],
		"tools": [{"type": "function", "function": {"name": "read", "parameters": {"type": "object"}}},
			{"type": "function", "function": {"name": "list"}}]}`)
	f.checkEvents("received parsed forwarded adapted delivered")
}

func TestClaudeParamsAndToolBlocksAreCarried(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.invoke("claude-code-local", `{"claude_params": {"system": "be brief", "max_tokens": 50, "stop_sequences": ["END"]},
		"tools": [{"name": "read", "input_schema": {"type": "object"}}], "messages": [
		{"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "read", "input": {"n": 1}}]},
		{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "one"}, {"type": "text", "text": "and?"}]}]}`)
	f.checkJSON(f.lastAsked(), `{"max_tokens": 50, "stop": ["END"],
		"tools": [{"type": "function", "function": {"name": "read", "parameters": {"type": "object"}}}], "messages": [
		{"role": "system", "content": "be brief"},
		{"role": "assistant", "content": null, "tool_calls": [{"id": "a", "type": "function", "function": {"name": "read", "arguments": "{\"n\":1}"}}]},
		{"role": "tool", "tool_call_id": "a", "content": "one"},
		{"role": "user", "content": [{"type": "text", "text": "and?"}]}]}`)
}

func TestClaudesImagesErrorsAndToolChoiceAreCarried(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.invoke("claude-code-local", `{"tool_choice": {"type": "any"}, "messages": [
		{"role": "user", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA"}}]},
		{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "is_error": true, "content": "gone"},
			{"type": "tool_result", "tool_use_id": "b", "content": [{"type": "dir"}]}]}]}`)
	f.checkJSON(f.lastAsked(), `{"tool_choice": "required", "messages": [
		{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}}]},
		{"role": "tool", "tool_call_id": "a", "content": "Error: gone"},
		{"role": "tool", "tool_call_id": "b", "content": "[{\"type\":\"dir\"}]"}]}`)
}

func TestPassthroughChangesNothingButStreaming(t *testing.T) {
	f := newFixture(t, says("hi"))
	const rest = `"seed": 1, "tools": [{"type": "custom", "custom": {"name": "patch"}}], "messages": [{"role": "user", "name": "ann", "content": "hi"}]}`
	f.invoke("passthrough", `{"stream": true, "stream_options": {"include_usage": true}, `+rest)
	f.checkJSON(f.lastAsked(), `{`+rest)
}

const sloppy = `{"messages": [{"role": "User"}, {"role": "ASSISTANT", "tool_calls": [{"name": "a"}, {"name": "b"}]},
	{"role": "Tool", "content": "1"}, {"role": "tool", "content": "2"}]}`

func TestASloppyInputIsParsedAgainLeniently(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.checkReply(f.invoke("codex-v1", sloppy), 200)
	f.checkJSON(f.lastAsked(), `{"messages": [{"role": "user", "content": ""}, {"role": "assistant", "tool_calls": [
		{"id": "ruflo_call_1", "type": "function", "function": {"name": "a", "arguments": "{}"}},
		{"id": "ruflo_call_2", "type": "function", "function": {"name": "b", "arguments": "{}"}}]},
		{"role": "tool", "tool_call_id": "ruflo_call_1", "content": "1"}, {"role": "tool", "tool_call_id": "ruflo_call_2", "content": "2"}]}`)
	f.checkEvents("received parse_retry parsed forwarded adapted delivered")
}

func TestWithoutTheRetryASloppyInputFailsTheParseStage(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.configure("  codex-v1: {retry_on_parse_fail: false}")
	f.checkReply(f.invoke("codex-v1", sloppy), 500, `"stage":"parse"`, `messages[0] has the role \"User\"`, "passthrough, failed too")
	f.checkEvents("received fallback failed delivered")
}

func TestAnInputThatCannotBeRepairedSaysWhereItIsWrong(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.configure("  claude-code-local: {fallback_adapter: none}")
	for input, want := range map[string]string{
		`"text"`:                           "input must be an object",
		`{}`:                               "there are no messages",
		`{"messages": "hi"}`:               "messages must be a list of objects",
		`{"messages": [null]}`:             "messages[0] must be an object",
		`{"messages": [{"role": "tool"}]}`: "no call awaits a result",
		`{"tools": [{}], ` + hello[1:]:     "tools[0] has no name",
		`{"claude_params": 1,` + hello[1:]: "claude_params must be an object",
		`{"messages": [{"role": "assistant", "tool_calls": [{}]}]}`: "messages[0]: tool_calls[0] has no name",
	} {
		f.checkReply(f.invoke("claude-code-local", input), 500, `"stage":"parse"`, want)
	}
}
