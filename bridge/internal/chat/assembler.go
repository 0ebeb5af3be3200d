package chat

import (
	"cmp"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// assembler is the wire.Decoder of Chat Completions.
//
// A reply has at most one message, so a closing tag is never split over items.
// Reasoning is done as soon as anything else comes.
type assembler struct {
	wire.Builder

	reasoning, message *wire.Draft
	calls              []*call
	announced          int
	think              thinkSplitter
	refused, ended     bool
}

// NewDecoder returns a decoder whose call ids differ from those in history.
func NewDecoder(history []llm.Item, target *wire.Target) wire.Decoder {
	return &assembler{Builder: wire.Builder{Target: target, History: history}}
}

// Push implements wire.Decoder.
func (a *assembler) Push(data []byte) ([]llm.Event, error) {
	if string(data) == wire.Done {
		a.Stop, a.ended = cmp.Or(a.Stop, llm.StopEnd), true
		return nil, nil
	}
	var c chunk
	if err := c.read(data); err != nil || c.failed() {
		return nil, wire.DecodeError(0, data, a.Target)
	}
	return a.apply(&c)
}

// PushWhole implements wire.Decoder.
func (a *assembler) PushWhole(data []byte) ([]llm.Event, error) {
	var c chunk
	if err := c.read(data); err != nil || c.failed() || c.Choices[0].Message == nil {
		return nil, wire.DecodeError(0, data, a.Target)
	}
	message := c.Choices[0].Message
	for i := range message.ToolCalls {
		message.ToolCalls[i].Index = &i
	}
	c.Choices[0].Delta = message
	a.Stop = cmp.Or(a.Stop, llm.StopEnd)
	return a.apply(&c)
}

// Ended implements wire.Decoder.
func (a *assembler) Ended() bool { return a.ended }

func (a *assembler) apply(c *chunk) ([]llm.Event, error) {
	choice := &c.Choices[0]
	cmp.Or(c.Usage, choice.Usage).mergeInto(&a.Usage)
	d := choice.Delta
	if d == nil && a.Empty() && len(a.calls) == 0 {
		d = choice.Message // After deltas, a message only repeats them.
	}
	if d != nil {
		a.applyDelta(d)
	}
	if len(a.calls) > wire.MaxCalls {
		return nil, wire.TooManyCalls()
	}
	stop, err := stopReason(choice.FinishReason)
	if err != nil {
		return nil, err
	}
	if a.Stop == "" || a.Stop == llm.StopEnd {
		a.Stop = cmp.Or(stop, a.Stop)
	}
	return a.Take()
}

func (a *assembler) applyDelta(d *delta) {
	switch {
	case d.ReasoningContent != "":
		a.addThought(d.ReasoningContent, wire.InReasoningContent)
	case d.Reasoning != "":
		a.addThought(d.Reasoning, wire.InReasoning)
	default:
		a.addThought(d.Content.thinking, "")
	}
	for _, raw := range d.ReasoningDetails {
		a.openReasoning()
		a.reasoning.State.Details = append(a.reasoning.State.Details, raw)
		a.Size += len(raw) + wire.Overhead
		if d.ReasoningContent == "" && d.Reasoning == "" {
			detail := readDetail(raw)
			a.addThought(detail.Text+detail.Summary, "")
		}
	}
	a.refused = a.refused || d.Refusal != ""
	if a.think.place == atStart {
		a.Size += len(d.Content.text) // Leading whitespace is held, and never grown.
	}
	a.addContent(a.think.split(d.Content.text + d.Refusal))
	if len(d.Images)+len(d.Annotations) > 0 {
		a.Target.Drop("the images and annotations of a reply")
	}
	if d.FunctionCall != nil && len(d.ToolCalls) == 0 {
		a.addToCall(&callDelta{Function: *d.FunctionCall})
	}
	for i := 0; i < len(d.ToolCalls) && len(a.calls) <= wire.MaxCalls; i++ {
		a.addToCall(&d.ToolCalls[i])
	}
}

func (a *assembler) addContent(thought, text string) {
	a.addThought(thought, wire.InThinkTags)
	if text == "" {
		return
	}
	a.closeReasoning()
	if a.message == nil {
		a.message = &wire.Draft{Item: llm.Item{Type: llm.Message, Role: llm.Assistant}}
		a.Add(a.message)
	}
	a.Grow(a.message, text)
}

func (a *assembler) addThought(text string, form wire.ReasoningForm) {
	if text != "" {
		a.openReasoning()
		a.reasoning.State.Form = cmp.Or(a.reasoning.State.Form, form)
		a.Grow(a.reasoning, text)
	}
}

func (a *assembler) openReasoning() {
	if a.reasoning == nil {
		a.reasoning = &wire.Draft{Item: llm.Item{Type: llm.Reasoning}}
		a.Add(a.reasoning)
	}
}

func (a *assembler) closeReasoning() {
	if a.reasoning != nil {
		a.reasoning.State.Details = joinDetails(a.reasoning.State.Details)
		a.Complete(a.reasoning)
		a.reasoning = nil
	}
}

// Finish implements wire.Decoder.
func (a *assembler) Finish() ([]llm.Event, error) {
	a.addContent(a.think.flush())
	a.closeReasoning()
	if a.refused {
		a.Stop = llm.StopContentFilter
	}
	for a.Stop == llm.StopEnd && a.announced < len(a.calls) {
		a.announceNext()
	}
	return a.Builder.Finish()
}
