package responses

import (
	"cmp"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// decoder is the wire.Decoder of Responses. Servers skip events, so an item
// begins with whichever event first names it, and takes its text from its last
// event only if no delta came.
type decoder struct {
	wire.Builder
	byID    map[string]*entry
	byIndex map[int]*entry
	entries []*entry
	refused bool
	// cut is set by a call that says it is incomplete, whatever the reply says of itself.
	cut bool
}

// NewDecoder returns a decoder whose call ids differ from those in history.
func NewDecoder(history []llm.Item, target *wire.Target) wire.Decoder {
	return &decoder{Builder: wire.Builder{Target: target, History: history}, byID: map[string]*entry{}, byIndex: map[int]*entry{}}
}

func (d *decoder) Ended() bool { return d.Stopped() }

func (d *decoder) Push(data []byte) ([]llm.Event, error) {
	if string(data) == wire.Done {
		return nil, nil
	}
	event, err := wire.Parse(data)
	if err != nil || wire.IsError(event.Get("error").Raw()) {
		return nil, wire.DecodeError(0, data, d.Target)
	}
	switch kind := strings.TrimPrefix(event.Get("type").Str(), "response."); kind {
	case "", "error":
		return nil, wire.DecodeError(0, data, d.Target)
	case "completed", "incomplete", "failed":
		err = d.end(event.Get("response"), kind)
	case "output_item.added", "output_item.done":
		if item := event.Get("item"); item.IsObject() {
			d.applyItem(d.find(labelsOf(event, item.Get("id")), typeOf(item), kind == "output_item.added"), item, kind == "output_item.done")
		}
	default:
		d.applyDelta(event, kind)
	}
	if err != nil {
		return nil, err
	}
	return d.TakeAfter(event)
}

func (d *decoder) PushWhole(data []byte) ([]llm.Event, error) {
	response, err := wire.Parse(data)
	if err != nil || !response.Get("output").IsList() {
		return nil, wire.DecodeError(0, data, d.Target)
	}
	if err := d.end(response, "completed"); err != nil {
		return nil, err
	}
	if response.Err() != nil {
		return nil, wire.DecodeError(0, data, d.Target)
	}
	return d.Take()
}

func (d *decoder) applyDelta(event *wire.Value, kind string) {
	kindOfItem := llm.Reasoning
	find := func(kind llm.ItemType) *entry { return d.find(labelsOf(event, event.Get("item_id")), kind, false) }
	var form wire.ReasoningForm
	switch kind {
	case "output_text.delta", "refusal.delta":
		kindOfItem, d.refused = llm.Message, d.refused || kind == "refusal.delta"
	case "function_call_arguments.delta", "custom_tool_call_input.delta":
		kindOfItem = llm.FunctionCall
	case "function_call_arguments.done", "custom_tool_call_input.done":
		d.fill(find(llm.FunctionCall), event.Get("arguments").Source()+event.Get("input").Str())
		return
	case "reasoning_text.delta":
		form = wire.InReasoningText
	case "reasoning_summary_text.delta":
		form = wire.InSummary
	case "reasoning_summary_part.added":
		if e := find(llm.Reasoning); e.Text.Len() > 0 && e.State.Form == wire.InSummary {
			d.grow(e, "\n\n")
		}
		return
	case "output_text.annotation.added":
		d.Target.Drop("the annotations of a reply")
		return
	default:
		return
	}
	e := find(kindOfItem)
	// Of a summary and the reasoning itself, the first to come is kept.
	if e.State.Form = cmp.Or(e.State.Form, form); form == "" || e.State.Form == form {
		d.grow(e, event.Get("delta").Str())
	}
}

// grow announces an item with its first text, or a call once it has a name.
func (d *decoder) grow(e *entry, text string) {
	if e.added {
		d.Grow(&e.Draft, text)
		return
	}
	d.Size += len(text)
	e.Text.WriteString(text)
	if e.Item.Name != "" || e.Text.Len() > 0 && (e.Item.Type == llm.Message || e.Item.Type == llm.Reasoning) {
		d.announce(e)
	}
}

func (d *decoder) announce(e *entry) {
	if !e.added {
		e.added = true
		d.Add(&e.Draft)
	}
}

func (d *decoder) fill(e *entry, text string) {
	if e.Text.Len() > 0 {
		text = ""
	}
	d.grow(e, text)
}

func (d *decoder) applyItem(e *entry, v *wire.Value, done bool) {
	item := llm.Item{Type: e.Item.Type}
	switch {
	case item.Type == llm.Hosted:
		item.Native = wire.ReadOther(v, wire.Responses)
	case item.Type == llm.FunctionCall:
		item = readItem(v, v.Get("type").Str())
		e.callID = cmp.Or(e.callID, item.CallID)
	case item.Type == llm.Message:
		v.Skip("type", "role", "id", "status")
		item.Role, item.Content = llm.Assistant, wire.ReadParts(v.Get("content"), d.readPart)
		item.Native = v.Rest(wire.Responses)
	case done:
		var form wire.ReasoningForm
		item.Content, form = readThought(v)
		e.State.Form, e.State.Signature = cmp.Or(e.State.Form, form), v.Get("encrypted_content").Str()
		if e.State.Signature != "" { // The item can then go back without having been stored.
			e.State.CallID = v.Get("id").Str()
		}
	}
	d.Size += wire.Size(&llm.Request{Input: []llm.Item{{Name: item.Name, CallID: item.CallID, Native: item.Native}}}) + len(e.State.Signature) + len(e.State.CallID)
	text := item.Text() + item.Arguments
	if e.Item.Native = item.Native; !e.added {
		item.Content, item.Arguments, item.CallID = nil, "", e.callID
		e.Item = item
	}
	if !done {
		d.grow(e, "")
		return
	}
	d.cut = d.cut || done && v.Get("call_id") != nil && v.Get("status").Source() == "incomplete"
	d.fill(e, text)
	if e.finished = true; e.added || item.Type == llm.Hosted || e.State.Signature != "" {
		d.announce(e)
		d.Complete(&e.Draft)
	}
}

func (d *decoder) readPart(v *wire.Value) llm.Part {
	d.refused = d.refused || v.Get("type").Str() == "refusal"
	return readPart(v)
}

// catchUp takes from the whole output what the events left out: the end of an
// item, or every item of a type.
func (d *decoder) catchUp(output *wire.Value) {
	streamed, calls := map[llm.ItemType][]*entry{}, map[string]*entry{}
	for _, e := range d.entries {
		streamed[e.Item.Type], calls[e.callID] = append(streamed[e.Item.Type], e), e
	}
	seen := map[llm.ItemType]int{}
	for v := range output.All {
		kind := typeOf(v)
		var e *entry
		switch id := v.Get("call_id").Str(); {
		case len(streamed[kind]) == 0:
			e = d.newEntry(kind)
		case id != "" && calls[id] != nil && kind == llm.FunctionCall:
			e = calls[id]
		case seen[kind] < len(streamed[kind]):
			e = streamed[kind][seen[kind]]
		case kind == llm.FunctionCall:
			e = d.newEntry(kind)
		}
		if seen[kind]++; e != nil && !e.finished {
			d.applyItem(e, v, true)
		}
	}
}

// end takes the reply's last word on itself.
func (d *decoder) end(response *wire.Value, status string) error {
	if status != "failed" {
		status = cmp.Or(response.Get("status").Str(), status)
	}
	if failure := response.Get("error").Raw(); wire.IsError(failure) {
		return wire.DecodeError(0, wire.Append(nil, object{"error", failure}), d.Target)
	}
	d.catchUp(response.Get("output"))
	usage, input := response.Get("usage"), response.Get("usage").Get("input_tokens_details")
	d.Usage = llm.Usage{
		InputTokens: usage.Get("input_tokens").Int(), CachedTokens: input.Get("cached_tokens").Int(), CacheWriteTokens: input.Get("cache_write_tokens").Int(),
		OutputTokens: usage.Get("output_tokens").Int(), ReasoningTokens: usage.Get("output_tokens_details").Get("reasoning_tokens").Int(),
	}
	switch {
	case d.refused || response.Get("incomplete_details").Get("reason").Str() == "content_filter":
		d.Stop = llm.StopContentFilter
	case status == "incomplete" || d.cut || response.Get("incomplete_details").Get("reason") != nil:
		d.Stop = llm.StopLength
	case status != "completed":
		return wire.Unavailable("the reply ended with the status " + status)
	default:
		d.Stop = llm.StopEnd
		for _, e := range d.entries {
			if e.Item.Type == llm.FunctionCall {
				d.announce(e) // One that is still without a name fails the reply.
			}
		}
	}
	return nil
}
