package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// Limits on what one reply can make us hold.
const (
	maxReplyBytes = 64 << 20
	maxCalls      = 1024
	// detailOverhead makes a flood of tiny details count for the memory it takes.
	detailOverhead = 64
)

// Assembler turns the chunks of one reply into events. It does no I/O.
//
// A reply has at most one message, so a closing tag is never split over items.
// Reasoning is done when another item is added, and everything else at Finish,
// since only the finish reason says whether the calls are whole.
type Assembler struct {
	target  *Target
	history []llm.Item

	items              []*draft
	reasoning, message *draft
	calls              []*call
	announced          int
	ids                callIDs
	think              thinkSplitter

	stop    llm.StopReason
	refused bool
	usage   llm.Usage
	size    int
	events  []llm.Event
}

// draft is an item that is still growing.
type draft struct {
	index int
	item  llm.Item
	text  strings.Builder
	state state
	done  bool
}

// NewAssembler returns an assembler whose call ids differ from those in history.
func NewAssembler(history []llm.Item, target *Target) *Assembler {
	return &Assembler{target: target, history: history}
}

// Push takes the JSON of one chunk. The events are valid until the next call.
func (a *Assembler) Push(data []byte) ([]llm.Event, error) {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil || c.failed() {
		return nil, DecodeError(0, data, a.target)
	}
	return a.apply(&c)
}

// PushWhole takes a reply that was not streamed.
func (a *Assembler) PushWhole(data []byte) ([]llm.Event, error) {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil || c.failed() || c.Choices[0].Message == nil {
		return nil, DecodeError(0, data, a.target)
	}
	message := c.Choices[0].Message
	for i := range message.ToolCalls {
		message.ToolCalls[i].Index = &i
	}
	c.Choices[0].Delta = message
	a.stop = cmp.Or(a.stop, llm.StopEnd)
	return a.apply(&c)
}

// Stopped reports whether the model has ended its turn. Usage may still follow.
func (a *Assembler) Stopped() bool { return a.stop != "" }

func (a *Assembler) apply(c *chunk) ([]llm.Event, error) {
	a.events = a.events[:0]
	choice := &c.Choices[0]
	cmp.Or(c.Usage, choice.Usage).mergeInto(&a.usage)
	d := choice.Delta
	if d == nil && len(a.items) == 0 && len(a.calls) == 0 {
		d = choice.Message // After deltas, a message only repeats them.
	}
	if d != nil {
		a.applyDelta(d)
	}
	switch {
	case a.size > maxReplyBytes:
		return nil, unavailable("the reply is over 64 MiB")
	case len(a.calls) > maxCalls:
		return nil, unavailable("the reply has over 1024 tool calls")
	}
	stop, err := stopReason(choice.FinishReason)
	if err != nil {
		return nil, err
	}
	if a.stop == "" || a.stop == llm.StopEnd {
		a.stop = cmp.Or(stop, a.stop)
	}
	return a.events, nil
}

func (a *Assembler) applyDelta(d *delta) {
	switch {
	case d.ReasoningContent != "":
		a.addThought(d.ReasoningContent, InReasoningContent)
	case d.Reasoning != "":
		a.addThought(d.Reasoning, InReasoning)
	default:
		a.addThought(d.Content.thinking, "")
	}
	for _, raw := range d.ReasoningDetails {
		a.openReasoning()
		a.reasoning.state.Details = append(a.reasoning.state.Details, raw)
		a.size += len(raw) + detailOverhead
		if d.ReasoningContent == "" && d.Reasoning == "" {
			detail := readDetail(raw)
			a.addThought(detail.Text+detail.Summary, "")
		}
	}
	a.size += len(d.ReasoningContent) + len(d.Reasoning) + len(d.Content.thinking) + len(d.Content.text) + len(d.Refusal)
	a.refused = a.refused || d.Refusal != ""
	a.addContent(a.think.split(d.Content.text + d.Refusal))
	for i := 0; i < len(d.ToolCalls) && len(a.calls) <= maxCalls; i++ {
		a.addToCall(&d.ToolCalls[i])
	}
}

func (a *Assembler) addContent(thought, text string) {
	a.addThought(thought, InThinkTags)
	if text == "" {
		return
	}
	if a.message == nil {
		a.message = &draft{item: llm.Item{Type: llm.Message, Role: llm.Assistant}}
		a.add(a.message)
	}
	a.grow(a.message, text)
}

func (a *Assembler) addThought(text string, form ReasoningForm) {
	if text != "" {
		a.openReasoning()
		a.reasoning.state.Form = cmp.Or(a.reasoning.state.Form, form)
		a.grow(a.reasoning, text)
	}
}

func (a *Assembler) openReasoning() {
	if a.reasoning == nil {
		reasoning := &draft{item: llm.Item{Type: llm.Reasoning}}
		a.add(reasoning)
		a.reasoning = reasoning
	}
}

func (a *Assembler) add(d *draft) {
	if a.reasoning != nil {
		a.complete(a.reasoning)
		a.reasoning = nil
	}
	d.index = len(a.items)
	a.items = append(a.items, d)
	a.events = append(a.events, llm.Event{Type: llm.ItemAdded, Index: d.index, Item: new(d.item)})
}

func (a *Assembler) grow(d *draft, text string) {
	d.text.WriteString(text)
	a.emitDelta(d, text)
}

func (a *Assembler) emitDelta(d *draft, text string) {
	if text != "" {
		a.events = append(a.events, llm.Event{Type: llm.ItemDelta, Index: d.index, Delta: text})
	}
}

func (a *Assembler) complete(d *draft) {
	if d.item.Type == llm.FunctionCall {
		if strings.Trim(d.text.String(), whitespace) == "" {
			a.grow(d, "{}")
		}
		d.item.Arguments = d.text.String()
	} else if d.text.Len() > 0 {
		d.item.Content = []llm.Part{llm.NewPart(d.text.String())}
	}
	d.state.Details = joinDetails(d.state.Details)
	d.item.Opaque = a.target.seal(d.state)
	d.done = true
	a.events = append(a.events, llm.Event{Type: llm.ItemDone, Index: d.index, Item: new(d.item)})
}

// Finish returns the last events of a stream that ended cleanly.
func (a *Assembler) Finish() ([]llm.Event, error) {
	a.events = a.events[:0]
	a.addContent(a.think.flush())
	response := &llm.Response{Stop: cmp.Or(a.stop, llm.StopEnd), Usage: a.usage}
	if a.refused {
		response.Stop = llm.StopContentFilter
	}
	// The calls decide, because servers end calls with "stop" and text with "tool_calls".
	if response.Stop == llm.StopEnd && len(a.calls) > 0 {
		if slices.ContainsFunc(a.calls, func(c *call) bool { return c.item.Name == "" }) {
			return nil, unavailable("the reply has a tool call with no name")
		}
		for a.announced < len(a.calls) {
			a.announceNext()
		}
		response.Stop = llm.StopToolCall
	}
	for _, d := range a.items {
		if d.item.Type == llm.FunctionCall && response.Stop != llm.StopToolCall {
			continue
		}
		if !d.done {
			a.complete(d)
		}
		response.Output = append(response.Output, d.item)
	}
	return append(a.events, llm.Event{Type: llm.Completed, Response: response}), nil
}
