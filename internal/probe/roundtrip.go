package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/llm"
)

// codeWord is what the model can learn only from the tool.
const codeWord = "marmalade"

var lookUp = llm.Tool{
	Name: "look_up", Description: "Returns the value that is stored under a name.",
	Parameters: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}`),
}

// roundTrip has the model call a tool and repeat the result. It reports whether
// the model answered at all. The call is not forced, as an agent's never is.
func roundTrip(ctx context.Context, client llm.Client, model string) (answered bool, err error) {
	request := &llm.Request{
		Model: model, Tools: []llm.Tool{lookUp},
		Input: []llm.Item{llm.NewMessage(llm.User, `Call the look_up tool with the name "code word". Then reply with the value that it returns.`)},
	}
	first, err := llm.Collect(client.Stream(ctx, request))
	if err != nil {
		return false, err
	}
	request.Input = append(request.Input, first.Output...)
	for _, item := range first.Output {
		if item.Type != llm.FunctionCall {
			continue
		}
		if item.Name != lookUp.Name || !json.Valid([]byte(item.Arguments)) {
			return true, fmt.Errorf("the model made a call that cannot be run: %s", clip.Line(item.Name+" "+item.Arguments, 200))
		}
		request.Input = append(request.Input, llm.NewOutput(item.CallID, codeWord))
	}
	if request.Input[len(request.Input)-1].Type != llm.FunctionCallOutput {
		return true, errors.New("the model answered without calling the tool")
	}
	second, err := llm.Collect(client.Stream(ctx, request))
	if err != nil {
		return true, fmt.Errorf("sending the tool's result back: %w", err)
	}
	for _, item := range second.Output {
		if item.Type == llm.Message && strings.Contains(strings.ToLower(item.Text()), codeWord) {
			return true, nil
		}
	}
	return true, errors.New("the model called the tool, and then did not use its result")
}
