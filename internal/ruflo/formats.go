package ruflo

import (
	"fmt"
	"maps"
)

// The values of output_format.
const (
	defaultFormat = "openai-chat"
	actionFormat  = "action-object"
	callsFormat   = "tool-call-only"
)

var formats = []string{defaultFormat, actionFormat, callsFormat}

func (c *completion) as(format string) (object, error) {
	// Only a Chat completion has a place to say so.
	if format != defaultFormat && (c.finish == "length" || c.finish == "content_filter") {
		return nil, fmt.Errorf("the model's reply was cut off (%s); raise its output limit, or use openai-chat to get what there is", c.finish)
	}
	switch format {
	case actionFormat:
		return actionObject(c)
	case callsFormat:
		return toolCallsOnly(c), nil
	}
	return maps.Clone(c.body), nil
}

// actionFields are the names that an argument cannot have in an action object.
var actionFields = []string{"action", "more_actions", "shadowed_arguments", "request_id", "ruflo_version", "fallback_adapter"}

func actionObject(reply *completion) (object, error) {
	if len(reply.calls) == 0 {
		return object{"action": nil, "content": reply.message["content"]}, nil
	}
	var actions []object
	for _, call := range reply.calls {
		action, err := call.arguments()
		if err != nil {
			return nil, fmt.Errorf("%w; ask again, or use tool-call-only to get them as they are", err)
		}
		shadowed := object{}
		for _, name := range actionFields {
			action.move(name, shadowed, name)
		}
		if len(shadowed) > 0 {
			action.set("shadowed_arguments", shadowed)
		}
		action.set("action", call.Function.Name)
		actions = append(actions, action)
	}
	if len(actions) > 1 {
		actions[0].set("more_actions", actions[1:])
	}
	return actions[0], nil
}

func toolCallsOnly(reply *completion) object {
	if len(reply.calls) == 0 {
		return object{"tool_calls": encode([]toolCall{}), "content": reply.message["content"]}
	}
	return object{"tool_calls": reply.message["tool_calls"]}
}
