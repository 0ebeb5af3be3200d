package wire

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// Turn is one message, or all that the assistant said at once.
type Turn struct {
	Role  llm.Role
	Items []*llm.Item
	// Calls has an entry for each call among Items, in order.
	Calls []*Exchange
}

// Exchange is a call and its result.
type Exchange struct {
	Call, Result *llm.Item
	turn         *Turn
}

// aborted answers a call that the conversation went on without.
var aborted = llm.Item{
	Type: llm.FunctionCallOutput, Failed: true,
	Content: []llm.Part{llm.NewPart("This call was aborted before it returned a result.")},
}

// Arguments is the call's, or an empty object.
func (e *Exchange) Arguments() string { return cmp.Or(e.Call.Arguments, "{}") }

// history regroups items the way providers demand: all that the assistant said
// at once is one turn, and each of its calls is answered right after it.
type history struct {
	turns []*Turn
	// latest is the last assistant turn. While open, more items may join it.
	latest *Turn
	open   bool
	// reasoning waits for the text or call that it led to.
	reasoning []*llm.Item
	// byID holds the calls of the last turn to use each id.
	byID map[string][]*Exchange
}

// Arrange returns the turns of a request, with its instructions as the first.
func Arrange(req *llm.Request) ([]*Turn, error) {
	h := history{byID: make(map[string][]*Exchange, len(req.Input)/2)}
	h.addMessage(new(llm.NewMessage(llm.System, req.Instructions)))
	for i := range req.Input {
		switch item := &req.Input[i]; item.Type {
		case llm.Reasoning:
			h.reasoning = append(h.reasoning, item)
		case llm.FunctionCall:
			h.addCall(item)
		case llm.FunctionCallOutput:
			h.addResult(item)
		case llm.Hosted:
			h.join(item)
		case llm.Message:
			switch item.Role {
			case llm.Assistant:
				h.addReply(item)
			case llm.System, llm.Developer, llm.User:
				h.addMessage(item)
			default:
				return nil, fmt.Errorf("input item %d has the unknown role %q", i, item.Role)
			}
		default:
			return nil, fmt.Errorf("input item %d has the unknown type %q", i, item.Type)
		}
	}
	h.closeTurn()
	for _, t := range h.turns {
		if len(t.Calls) > 0 {
			t.moveTextBeforeCalls()
		}
	}
	return h.turns, nil
}

// Blank reports whether a part is nothing but whitespace.
func Blank(part llm.Part) bool {
	const longest = 256 // Spares long texts from being unescaped.
	return !HasBody(part) && part.Text.Len() <= longest && strings.TrimSpace(part.Text.String()) == ""
}

// HasBody reports whether a part is more than its text.
func HasBody(part llm.Part) bool {
	return part.Image != nil || TypeOf(part.Native) != ""
}

func (h *history) addMessage(message *llm.Item) {
	h.closeTurn()
	if slices.ContainsFunc(message.Content, func(part llm.Part) bool { return part.Text.Len() > 0 || HasBody(part) }) {
		h.turns = append(h.turns, &Turn{Role: message.Role, Items: []*llm.Item{message}})
	}
}

func (h *history) addReply(message *llm.Item) {
	if !slices.ContainsFunc(message.Content, func(part llm.Part) bool { return !Blank(part) }) {
		return
	}
	if h.open && len(h.latest.Calls) == 0 && h.latest.Items[len(h.latest.Items)-1].Type == llm.Message && len(h.reasoning) == 0 {
		h.open = false // Two replies in a row stay two messages.
	}
	h.join(message)
}

func (h *history) addCall(call *llm.Item) {
	t := h.join(call)
	e := &Exchange{Call: call, Result: &aborted, turn: t}
	t.Calls = append(t.Calls, e)
	namesakes := h.byID[call.CallID]
	if len(namesakes) > 0 && namesakes[0].turn != t {
		namesakes = nil
	}
	h.byID[call.CallID] = append(namesakes, e)
}

func (h *history) addResult(output *llm.Item) {
	h.closeTurn()
	if e := h.callAnsweredBy(output.CallID); e != nil {
		e.Result = output
		return
	}
	// A result without its call is refused, but the model may need what it says.
	message := llm.NewMessage(llm.User, strings.TrimSpace("Result of tool call "+output.CallID)+":\n"+output.Text())
	for _, part := range output.Content {
		if part.Image != nil {
			message.Content = append(message.Content, part)
		}
	}
	h.addMessage(&message)
}

// callAnsweredBy lets a second result replace the first only until the model
// has spoken again: after that, the first is part of what it saw.
func (h *history) callAnsweredBy(id string) *Exchange {
	calls := h.byID[id]
	if len(calls) == 0 {
		return nil
	}
	if len(calls) > 1 {
		h.byID[id] = calls[1:]
	}
	if calls[0].Result == &aborted || calls[0].turn == h.latest {
		return calls[0]
	}
	return nil
}

func (h *history) join(item *llm.Item) *Turn {
	if !h.open {
		h.latest, h.open = &Turn{Role: llm.Assistant}, true
		h.turns = append(h.turns, h.latest)
	}
	h.latest.Items = append(append(h.latest.Items, h.reasoning...), item)
	h.reasoning = nil
	return h.latest
}

// closeTurn drops reasoning that led to nothing, since an assistant message
// needs text or a call.
func (h *history) closeTurn() {
	if h.open {
		h.latest.Items = append(h.latest.Items, h.reasoning...)
	}
	h.open, h.reasoning = false, nil
}

// moveTextBeforeCalls is for providers that allow nothing between a call and its result.
func (t *Turn) moveTextBeforeCalls() {
	rank := func(item *llm.Item) int {
		if item.Type == llm.Message {
			return 0
		}
		return 1
	}
	first := slices.Index(t.Items, t.Calls[0].Call)
	slices.SortStableFunc(t.Items[first:], func(a, b *llm.Item) int { return rank(a) - rank(b) })
}
