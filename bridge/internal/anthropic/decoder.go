package anthropic

import (
	"cmp"
	"encoding/json"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// decoder is the wire.Decoder of Messages.
type decoder struct {
	wire.Builder
	blocks map[int]*block
	order  []*block
	// fresh is the input tokens that touched no cache.
	fresh int
	ended bool
}

type block struct {
	wire.Draft
	added, stopped bool
	// input is what a call's first event held, which counts only if no delta follows.
	input string
	// streamed is the signature of thinking, or the input of a hosted call.
	streamed []byte
}

// NewDecoder returns a decoder whose call ids differ from those in history.
func NewDecoder(history []llm.Item, target *wire.Target) wire.Decoder {
	return &decoder{Builder: wire.Builder{Target: target, History: history}, blocks: map[int]*block{}}
}

func (d *decoder) Ended() bool { return d.ended }

func (d *decoder) Push(data []byte) ([]llm.Event, error) {
	if string(data) == wire.Done {
		return nil, nil
	}
	event, err := wire.Parse(data)
	if err != nil {
		return nil, wire.DecodeError(0, data, d.Target)
	}
	index := event.Get("index").Int()
	switch event.Get("type").Str() {
	case "", "error":
		return nil, wire.DecodeError(0, data, d.Target)
	case "message_start":
		d.count(event.Get("message").Get("usage"))
	case "content_block_start":
		d.stop(d.blocks[index])
		d.blocks[index] = d.start(event.Get("content_block"))
	case "content_block_delta":
		err = d.applyDelta(d.blocks[index], event.Get("delta"))
	case "content_block_stop":
		d.stop(d.blocks[index])
	case "message_delta":
		d.count(event.Get("usage"))
		err = d.readStop(event.Get("delta"))
	case "message_stop":
		d.Stop, d.ended = cmp.Or(d.Stop, llm.StopEnd), true
	}
	if err != nil {
		return nil, err
	}
	return d.TakeAfter(event)
}

func (d *decoder) PushWhole(data []byte) ([]llm.Event, error) {
	message, err := wire.Parse(data)
	if err != nil || !message.Get("content").IsList() {
		return nil, wire.DecodeError(0, data, d.Target)
	}
	for v := range message.Get("content").All {
		d.stop(d.start(v))
	}
	d.count(message.Get("usage"))
	d.Stop = llm.StopEnd
	if err := d.readStop(message); err != nil {
		return nil, err
	}
	if message.Err() != nil {
		return nil, wire.DecodeError(0, data, d.Target)
	}
	return d.Take()
}

func (d *decoder) Finish() ([]llm.Event, error) {
	for _, b := range d.order {
		if d.stop(b); b.Item.Type == llm.FunctionCall && d.Stop == llm.StopEnd {
			d.announce(b) // One that has no name fails the reply.
		}
	}
	return d.Builder.Finish()
}

func (d *decoder) start(v *wire.Value) *block {
	b := &block{}
	d.order = append(d.order, b)
	d.Size += wire.Overhead + len(v.Source())
	switch v.Get("type").Str() {
	case "text":
		b.Item = llm.Item{Type: llm.Message, Role: llm.Assistant}
		d.grow(b, v.Get("text").Str())
	case "thinking":
		b.Item.Type, b.State.Form, b.streamed = llm.Reasoning, wire.InThinkingBlock, []byte(v.Get("signature").Str())
		d.grow(b, v.Get("thinking").Str())
	case "redacted_thinking":
		b.Item.Type, b.State.Form, b.streamed = llm.Reasoning, wire.InRedactedBlock, []byte(v.Get("data").Str())
	case "tool_use":
		b.Item, b.input = llm.Item{Type: llm.FunctionCall, CallID: v.Get("id").Str(), Name: v.Get("name").Str()}, v.Get("input").Source()
		skipDirectCaller(v)
		if b.Item.Native = v.Rest(wire.Anthropic); b.Item.Name != "" {
			d.announce(b)
		}
	default:
		b.Item = llm.Item{Type: llm.Hosted, Native: v.Whole(wire.Anthropic)}
	}
	return b
}

func (d *decoder) applyDelta(b *block, delta *wire.Value) error {
	if b == nil || b.stopped {
		return wire.Unavailable("the reply added to a block that is not open")
	}
	var kept string
	switch kind := delta.Get("type").Str(); {
	case kind == "signature_delta":
		kept = delta.Get("signature").Str()
	case kind == "input_json_delta" && b.Item.Type == llm.Hosted:
		kept = delta.Get("partial_json").Str()
	case b.Item.Type != llm.Hosted && (kind == "text_delta" || kind == "thinking_delta" || kind == "input_json_delta"):
		d.grow(b, cmp.Or(delta.Get("text"), delta.Get("thinking"), delta.Get("partial_json")).Str())
	default:
		d.Target.Drop("a reply's " + kind)
	}
	d.Size += len(kept)
	b.streamed = append(b.streamed, kept...)
	return nil
}

// grow announces an item with its first text, so an empty block is none.
func (d *decoder) grow(b *block, text string) {
	if text != "" && (b.added || b.Item.Type != llm.FunctionCall) {
		d.announce(b)
		d.Grow(&b.Draft, text)
	}
}

func (d *decoder) announce(b *block) {
	if !b.added {
		b.added = true
		d.Add(&b.Draft)
	}
}

func (d *decoder) stop(b *block) {
	if b == nil || b.stopped {
		return
	}
	b.stopped = true
	switch b.Item.Type {
	case llm.FunctionCall:
		if b.Text.Len() == 0 {
			d.grow(b, b.input)
		}
	case llm.Reasoning:
		if b.State.Signature = string(b.streamed); len(b.streamed) > 0 {
			d.announce(b)
		}
	case llm.Hosted:
		if wire.IsObject(string(b.streamed)) {
			b.Item.Native.Fields["input"] = json.RawMessage(b.streamed)
		}
		d.announce(b)
	}
	if b.added {
		d.Complete(&b.Draft)
	}
}

// count keeps the highest of each count: the last event repeats some, or has zeros for them.
func (d *decoder) count(usage *wire.Value) {
	raise := func(total *int, v *wire.Value) { *total = max(*total, v.Int()) }
	raise(&d.fresh, usage.Get("input_tokens"))
	raise(&d.Usage.CachedTokens, usage.Get("cache_read_input_tokens"))
	raise(&d.Usage.CacheWriteTokens, usage.Get("cache_creation_input_tokens"))
	raise(&d.Usage.OutputTokens, usage.Get("output_tokens"))
	raise(&d.Usage.ReasoningTokens, usage.Get("output_tokens_details").Get("thinking_tokens"))
	d.Usage.InputTokens = d.fresh + d.Usage.CachedTokens + d.Usage.CacheWriteTokens
}

func (d *decoder) readStop(v *wire.Value) error {
	switch reason := v.Get("stop_reason").Str(); reason {
	case "":
	case "max_tokens":
		d.Stop = llm.StopLength
	case "refusal":
		d.Stop = llm.StopContentFilter
	case "model_context_window_exceeded":
		return &llm.Error{Kind: llm.ContextOverflow, Code: reason, Message: "the reply ran out of context window"}
	case "stop_sequence", "pause_turn":
		d.Native = &llm.Native{Protocol: wire.Anthropic, Fields: map[string]json.RawMessage{
			"stop_reason": v.Get("stop_reason").Raw(), "stop_sequence": v.Get("stop_sequence").Raw(),
		}}
		fallthrough
	default:
		d.Stop = cmp.Or(d.Stop, llm.StopEnd)
	}
	return nil
}
