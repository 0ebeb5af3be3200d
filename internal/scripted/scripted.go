// Package scripted writes a model's replies as a Chat Completions server would,
// for the demo, the tests and the benchmarks.
package scripted

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/sashabaranov/go-openai"
)

// Reply is one turn of a model.
type Reply struct {
	Reasoning, Text string
	Calls           []Call
}

// Call is a tool call. Its Arguments go out as they are, valid or not.
type Call struct{ Name, Arguments string }

// Say returns a reply of text alone.
func Say(text string) Reply { return Reply{Text: text} }

// Use returns a reply that calls a tool with alternating names and values.
func Use(tool string, pairs ...string) Reply {
	arguments := map[string]string{}
	for i := 0; i+1 < len(pairs); i += 2 {
		arguments[pairs[i]] = pairs[i+1]
	}
	return Reply{Calls: []Call{{tool, string(encode(arguments))}}}
}

// ForVerifier reports whether a request is a verifier's, which cannot write files.
func ForVerifier(request []byte) bool {
	return !bytes.Contains(request, []byte(`"name":"write_file","description"`))
}

// Stream returns the body that answers a request. Its usage is an estimate of
// four bytes a token.
func (r Reply) Stream(request []byte) []byte {
	var body bytes.Buffer
	send := func(delta openai.ChatCompletionStreamChoiceDelta, finish openai.FinishReason, usage *openai.Usage) {
		fmt.Fprintf(&body, "data: %s\n\n", encode(openai.ChatCompletionStreamResponse{
			Object: "chat.completion.chunk", Usage: usage,
			Choices: []openai.ChatCompletionStreamChoice{{Delta: delta, FinishReason: finish}},
		}))
	}
	send(openai.ChatCompletionStreamChoiceDelta{Role: "assistant", ReasoningContent: r.Reasoning}, "", nil)
	send(openai.ChatCompletionStreamChoiceDelta{Content: r.Text}, "", nil)
	finish, size := openai.FinishReasonStop, len(r.Reasoning)+len(r.Text)
	for i, call := range r.Calls {
		finish, size = openai.FinishReasonToolCalls, size+len(call.Name)+len(call.Arguments)
		send(openai.ChatCompletionStreamChoiceDelta{ToolCalls: []openai.ToolCall{{
			Index: &i, ID: fmt.Sprintf("call_%d_%d", len(request), i), Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Name, Arguments: call.Arguments},
		}}}, "", nil)
	}
	send(openai.ChatCompletionStreamChoiceDelta{}, finish, &openai.Usage{PromptTokens: len(request) / 4, CompletionTokens: size / 4})
	body.WriteString("data: [DONE]\n\n")
	return body.Bytes()
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // Only strings and numbers are ever encoded.
	}
	return data
}
