package wiretest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// ErrReported is a failure that a reply itself reports. Any other error is a broken reply.
var ErrReported = errors.New("the reply reports an error")

// ReadReply reads a reply, streamed or not, as a strict client would. A call
// counts only if the client would run it.
func ReadReply(protocol, body string) (Reply, error) {
	if strings.HasPrefix(body, "{") {
		return readWhole(protocol, Parse(body))
	}
	events, err := Events(body)
	if err != nil {
		return Reply{}, err
	}
	for i, e := range events {
		if failure := cmp.Or(e.Str("error.message"), e.Str("response.error.message")); failure != "" && i == len(events)-1 {
			return Reply{}, fmt.Errorf("%w: %s", ErrReported, failure)
		} else if failure != "" {
			return Reply{}, errors.New("events follow an error")
		}
	}
	switch protocol {
	case Chat:
		if !strings.HasSuffix(body, "data: [DONE]\n\n") {
			return Reply{}, errors.New("no [DONE]")
		}
		return readChatStream(events)
	case Responses:
		return readResponsesStream(events)
	}
	return readMessagesStream(events)
}

// Events returns the data of a stream's events.
func Events(body string) (events []Doc, err error) {
	for frame := range strings.SplitSeq(strings.TrimSuffix(body, "\n\n"), "\n\n") {
		head, data, _ := strings.Cut(frame, "data: ")
		if data == "[DONE]" {
			continue
		}
		e := Parse(data)
		if name := strings.TrimSpace(strings.TrimPrefix(head, "event:")); e.Value == nil || name != e.Str("type") || strings.Contains(data, "\n") {
			return nil, fmt.Errorf("a bad frame: %q", frame)
		}
		events = append(events, e)
	}
	return events, nil
}

func readWhole(protocol string, body Doc) (Reply, error) {
	if failure := body.Str("error.message"); failure != "" {
		return Reply{}, fmt.Errorf("%w: %s", ErrReported, failure)
	}
	r := Reply{ID: body.Str("id"), Model: body.Str("model"), Usage: readUsage(body.At("usage"))}
	if protocol == Chat {
		r.Items = readChatMessage(body.At("choices.0.message"))
	}
	for _, item := range body.At("output").List() {
		r.Items = append(r.Items, readResponsesItem(item))
	}
	for _, block := range body.At("content").List() {
		r.Items = append(r.Items, readMessagesBlock(block, "assistant"))
	}
	return r.ended(protocol, body.Str("choices.0.finish_reason")+body.Str("incomplete_details.reason")+body.Str("stop_reason"))
}

func readUsage(u Doc) Usage {
	apart := u.Int("cache_read_input_tokens")
	return Usage{
		Input:  u.Int("prompt_tokens") + u.Int("input_tokens") + apart,
		Cached: u.Int("prompt_tokens_details.cached_tokens") + u.Int("input_tokens_details.cached_tokens") + apart,
		Output: u.Int("completion_tokens") + u.Int("output_tokens"),
	}
}

func (r Reply) ended(protocol, word string) (Reply, error) {
	for stop, known := range stopWords[protocol] {
		if word == known || word == "stop_sequence" && known == "end_turn" {
			r.Stop = stop
			return r, nil
		}
	}
	if protocol != Responses || word != "" {
		return r, fmt.Errorf("the stop reason is %q", word)
	}
	r.Stop = "end"
	for _, it := range r.Items {
		if it.isCall() {
			r.Stop = "calls"
		}
	}
	return r, nil
}

func readChatStream(events []Doc) (Reply, error) {
	if len(events) == 0 || events[0].Str("choices.0.delta.role") != "assistant" {
		return Reply{}, errors.New("the first chunk has no role")
	}
	r := Reply{ID: events[0].Str("id"), Model: events[0].Str("model")}
	var text, thought, finish string
	var details []any
	var calls []Item
	for _, e := range events {
		delta := e.At("choices.0.delta")
		text, thought, finish = text+delta.Str("content"), thought+delta.Str("reasoning_content"), finish+e.Str("choices.0.finish_reason")
		r.Usage = readUsage(e.At("usage"))
		for _, detail := range delta.At("reasoning_details").List() {
			// OpenAI's Python SDK refuses a list's later entries unless they are numbered.
			if details = append(details, detail.Value); detail.Int("index") != len(details)-1 {
				return r, errors.New("reasoning details are not numbered in order")
			}
		}
		for _, call := range delta.At("tool_calls").List() {
			switch piece, i := readChatCall(call), call.Int("index"); {
			case i == len(calls) && piece.ID != "" && piece.Name != "":
				calls = append(calls, piece)
			case i == len(calls)-1 && piece.ID == "" && piece.Name == "":
				calls[i].Text += piece.Text
			default:
				return r, fmt.Errorf("call %d is out of turn", i)
			}
		}
	}
	r.Items = readChatMessage(Doc{Object{"role": "assistant", "content": text, "reasoning_content": thought, "reasoning_details": details}})
	if finish == "tool_calls" {
		r.Items = append(r.Items, calls...)
	}
	return r.ended(Chat, finish)
}

func readResponsesStream(events []Doc) (Reply, error) {
	var done []Item
	var id, text string
	index := -1
	for i, e := range events {
		kind := strings.TrimPrefix(e.Str("type"), "response.")
		switch {
		case e.Int("sequence_number") != i || (kind == "created") != (i == 0):
			return Reply{}, fmt.Errorf("%s is out of sequence", kind)
		case kind == "created" || kind == "in_progress":
			continue
		case (kind == "completed" || kind == "incomplete") && i == len(events)-1:
			r, err := readWhole(Responses, e.At("response"))
			if Outline(r.Items) != Outline(done) || kind == "completed" && id != "" {
				return r, errors.New("the last event differs from the items that were done")
			}
			return r, err
		case kind == "output_item.added":
			id, text, index = e.Str("item.id"), "", index+1
		case strings.HasSuffix(kind, ".delta"):
			text += e.Str("delta")
		}
		if e.Int("output_index") != index || e.Str("item_id")+e.Str("item.id") != id || id == "" {
			return Reply{}, fmt.Errorf("%s is for an item that is not open", kind)
		}
		if kind == "output_item.done" {
			if done, id = append(done, readResponsesItem(e.At("item"))), ""; done[len(done)-1].Text != text {
				return Reply{}, errors.New("an item differs from its deltas")
			}
		}
	}
	return Reply{}, errors.New("no last event")
}

func readMessagesStream(events []Doc) (Reply, error) {
	n := len(events)
	if n < 3 || events[0].Str("type") != "message_start" || events[n-2].Str("type") != "message_delta" || events[n-1].Str("type") != "message_stop" {
		return Reply{}, errors.New("the message lacks its start or its end")
	}
	r := Reply{ID: events[0].Str("message.id"), Model: events[0].Str("message.model"), Usage: readUsage(events[n-2].At("usage"))}
	var open *Item
	var text string
	index := -1
	for _, e := range events[1 : n-2] {
		switch kind := e.Str("type"); {
		case kind == "ping":
		case kind == "content_block_start" && e.Int("index") == index+1:
			open, text, index = new(readMessagesBlock(e.At("content_block"), "assistant")), "", index+1
		case open == nil || e.Int("index") != index || !strings.HasPrefix(kind, "content_block_"):
			return r, fmt.Errorf("%s is out of turn", kind)
		case kind == "content_block_delta":
			text += e.Str("delta.text") + e.Str("delta.thinking") + e.Str("delta.partial_json")
			open.Signature += e.Str("delta.signature")
		default:
			open.Text = cmp.Or(text, open.Text)
			r.Items, open = append(r.Items, *open), nil
		}
	}
	return r.ended(Messages, events[n-2].Str("delta.stop_reason"))
}
