package chat

import (
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// turn is one message and, for the assistant, the calls it made with their results.
type turn struct {
	role      llm.Role
	text      string
	reasoning []llm.Item
	calls     []*exchange
}

type exchange struct {
	call     llm.Item
	turn     *turn
	result   string
	answered bool
}

// history regroups items the way Chat demands: all that the assistant said at
// once is one message, and each of its calls is answered right after it.
type history struct {
	turns []*turn
	// latest is the last assistant turn. While open, more items may join it.
	latest *turn
	open   bool
	// reasoning waits for the text or call that it led to.
	reasoning []llm.Item
	// byID holds the calls of the last turn to use each id.
	byID map[string][]*exchange
}

func arrange(req *llm.Request) ([]*turn, error) {
	h := history{byID: map[string][]*exchange{}}
	h.addMessage(llm.System, req.Instructions)
	for i, item := range req.Input {
		switch item.Type {
		case llm.Reasoning:
			h.reasoning = append(h.reasoning, item)
		case llm.FunctionCall:
			h.addCall(item)
		case llm.FunctionCallOutput:
			h.addResult(item)
		case llm.Message:
			switch item.Role {
			case llm.Assistant:
				h.addReply(item.Text())
			case llm.System, llm.Developer, llm.User:
				h.addMessage(item.Role, item.Text())
			default:
				return nil, fmt.Errorf("input item %d has the unknown role %q", i, item.Role)
			}
		default:
			return nil, fmt.Errorf("input item %d has the unknown type %q", i, item.Type)
		}
	}
	h.closeTurn()
	return h.turns, nil
}

func (h *history) addMessage(role llm.Role, text string) {
	h.closeTurn()
	if text != "" {
		h.turns = append(h.turns, &turn{role: role, text: text})
	}
}

func (h *history) addReply(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if h.open && len(h.latest.calls) == 0 {
		h.open = false // Two replies in a row stay two messages.
	}
	t := h.assistantTurn()
	if t.text != "" {
		t.text += "\n\n"
	}
	t.text += text
}

func (h *history) addCall(call llm.Item) {
	t := h.assistantTurn()
	e := &exchange{call: call, turn: t}
	t.calls = append(t.calls, e)
	namesakes := h.byID[call.CallID]
	if len(namesakes) > 0 && namesakes[0].turn != t {
		namesakes = nil
	}
	h.byID[call.CallID] = append(namesakes, e)
}

func (h *history) addResult(output llm.Item) {
	h.closeTurn()
	if e := h.callAnsweredBy(output.CallID); e != nil {
		e.result, e.answered = output.Text(), true
		return
	}
	// A tool message without its call is refused, but the model may need the text.
	h.addMessage(llm.User, strings.TrimSpace("Result of tool call "+output.CallID)+":\n"+output.Text())
}

// callAnsweredBy lets a second result replace the first only until the model
// has spoken again: after that, the first is part of what it saw.
func (h *history) callAnsweredBy(id string) *exchange {
	calls := h.byID[id]
	for _, e := range calls {
		if !e.answered {
			return e
		}
	}
	if len(calls) > 0 && calls[0].turn == h.latest {
		return calls[len(calls)-1]
	}
	return nil
}

func (h *history) assistantTurn() *turn {
	if !h.open {
		h.latest, h.open = &turn{role: llm.Assistant}, true
		h.turns = append(h.turns, h.latest)
	}
	h.latest.reasoning = append(h.latest.reasoning, h.reasoning...)
	h.reasoning = nil
	return h.latest
}

// closeTurn drops reasoning that led to nothing, since an assistant message
// needs text or a call.
func (h *history) closeTurn() {
	if h.open {
		h.latest.reasoning = append(h.latest.reasoning, h.reasoning...)
	}
	h.open, h.reasoning = false, nil
}
