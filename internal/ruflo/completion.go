package ruflo

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
)

// completion is a Chat reply, and the parts of its first choice.
type completion struct {
	body, message object
	calls         []toolCall
	usage         usage
	finish        string
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

type usage struct {
	Input  int `json:"prompt_tokens"`
	Output int `json:"completion_tokens"`
	Total  int `json:"total_tokens"`
}

func (u usage) plus(more usage) usage {
	return usage{u.Input + more.Input, u.Output + more.Output, u.Total + more.Total}
}

func readCompletion(raw json.RawMessage) (*completion, bool) {
	body, _ := decode[object](raw)
	choices, _ := body.objects("choices")
	if len(choices) == 0 {
		return nil, false
	}
	message, ok := decode[object](choices[0]["message"])
	calls, _ := decode[[]toolCall](message["tool_calls"])
	spent, _ := decode[usage](body["usage"])
	return &completion{body, message, calls, spent, choices[0].text("finish_reason")}, ok
}

func (c toolCall) arguments() (object, error) {
	if strings.TrimSpace(c.Function.Arguments) == "" {
		return object{}, nil
	}
	arguments, ok := decode[object]([]byte(c.Function.Arguments))
	if !ok || arguments == nil {
		return nil, fmt.Errorf("the arguments for %s are not a JSON object: %s", c.Function.Name, clip.Line(c.Function.Arguments, 200))
	}
	return arguments, nil
}
