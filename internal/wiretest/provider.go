package wiretest

import (
	"cmp"
	"maps"
	"strconv"
)

var stopWords = map[string]map[string]string{
	Chat:      {"end": "stop", "calls": "tool_calls", "length": "length", "refusal": "content_filter"},
	Responses: {"length": "max_output_tokens", "refusal": "content_filter"},
	Messages:  {"end": "end_turn", "calls": "tool_use", "length": "max_tokens", "refusal": "refusal"},
}

// Failures is an outage as each protocol reports it inside a stream.
var Failures = map[string]string{
	Chat:      `data: {"choices":[],"error":{"code":502,"message":"on fire"}}` + "\n\n",
	Responses: event("response.failed", Object{"response": Object{"status": "failed", "error": Object{"code": "server_error", "message": "on fire"}}}),
	Messages:  event("error", Object{"error": Object{"type": "overloaded_error", "message": "on fire"}}),
}

func event(kind string, data Object) string {
	data["type"] = kind
	return "event: " + kind + "\ndata: " + JSON(data) + "\n\n"
}

// Halves cuts a text in two, between characters.
func Halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func (r Reply) stop(protocol string) string { return stopWords[protocol][cmp.Or(r.Stop, "end")] }

func (r Reply) usage(protocol string) Object {
	switch u := r.Usage; protocol {
	case Chat:
		return Object{"prompt_tokens": u.Input, "completion_tokens": u.Output, "prompt_tokens_details": Object{"cached_tokens": u.Cached}}
	case Responses:
		return Object{"input_tokens": u.Input, "output_tokens": u.Output, "input_tokens_details": Object{"cached_tokens": u.Cached}}
	default:
		return Object{"input_tokens": u.Input - u.Cached, "output_tokens": u.Output, "cache_read_input_tokens": u.Cached}
	}
}

// Whole returns a provider's reply that is not streamed.
func (r Reply) Whole(protocol string) Object {
	body, list := Object{"usage": r.usage(protocol)}, []Object{}
	switch protocol {
	case Chat:
		body["choices"] = []Object{{"message": chatMessage(r.Items), "finish_reason": r.stop(Chat)}}
	case Responses:
		for _, it := range r.Items {
			list = append(list, responsesItem(it))
		}
		if body["output"], body["status"] = list, "completed"; r.stop(Responses) != "" {
			body["status"], body["incomplete_details"] = "incomplete", Object{"reason": r.stop(Responses)}
		}
	case Messages:
		for _, it := range r.Items {
			list = append(list, messagesBlock(it))
		}
		body["type"], body["content"], body["stop_reason"] = "message", list, r.stop(Messages)
	}
	return body
}

// Stream returns a provider's events: those that write the reply, with each
// text in the pieces that split makes, and those that end it.
func (r Reply) Stream(protocol string, split func(string) []string) (body, end []string) {
	switch protocol {
	case Chat:
		return r.chatEvents(split), []string{
			"data: " + JSON(Object{"choices": []Object{{"delta": Object{}, "finish_reason": r.stop(Chat)}}, "usage": nil}) + "\n\n",
			"data: " + JSON(Object{"choices": []Object{}, "usage": r.usage(Chat)}) + "\n\n", "data: [DONE]\n\n",
		}
	case Responses:
		whole := r.Whole(Responses)
		return r.responsesEvents(split), []string{event("response."+whole["status"].(string), Object{"response": whole})}
	}
	return r.messagesEvents(split), []string{
		event("message_delta", Object{"delta": Object{"stop_reason": r.stop(Messages)}, "usage": Object{"output_tokens": r.Usage.Output}}),
		event("message_stop", Object{}),
	}
}

func (r Reply) chatEvents(split func(string) []string) (events []string) {
	send := func(delta Object) {
		events = append(events, "data: "+JSON(Object{"choices": []Object{{"delta": delta}}})+"\n\n")
	}
	calls := -1
	for _, it := range r.Items {
		if it.isCall() {
			calls++
			head := chatCall(Item{ID: it.ID, Name: it.Name, Signature: it.Signature})
			head["index"] = calls
			send(Object{"tool_calls": []Object{head}})
		}
		for _, piece := range split(it.Text) {
			send(map[string]Object{
				"text": {"content": piece}, "thought": {"reasoning_content": piece},
				"call": {"tool_calls": []Object{{"index": calls, "function": Object{"arguments": piece}}}},
			}[it.Kind])
		}
		if it.Kind == "thought" && it.Signature != "" {
			send(Object{"reasoning_details": []Object{chatDetail(it)}})
		}
	}
	return events
}

func (r Reply) responsesEvents(split func(string) []string) []string {
	events := []string{event("response.created", Object{"response": Object{"status": "in_progress"}})}
	deltas := map[string]string{"text": "output_text", "thought": "reasoning_summary_text", "call": "function_call_arguments", "custom": "custom_tool_call_input"}
	for i, it := range r.Items {
		id := "item_" + strconv.Itoa(i)
		sendItem := func(stage string, it Item) {
			item := responsesItem(it)
			item["id"] = id
			events = append(events, event("response.output_item."+stage, Object{"output_index": i, "item": item}))
		}
		sendItem("added", Item{Kind: it.Kind, ID: it.ID, Namespace: it.Namespace, Name: it.Name})
		for _, piece := range split(it.Text) {
			events = append(events, event("response."+deltas[it.Kind]+".delta", Object{"output_index": i, "item_id": id, "delta": piece}))
		}
		if it.Kind == "call" {
			events = append(events, event("response.function_call_arguments.done", Object{"output_index": i, "item_id": id, "arguments": it.Text}))
		}
		sendItem("done", it)
	}
	return events
}

func (r Reply) messagesEvents(split func(string) []string) []string {
	events := []string{event("message_start", Object{"message": Object{"usage": r.usage(Messages)}}), event("ping", Object{})}
	for i, it := range r.Items {
		send := func(kind string, data Object) {
			maps.Copy(data, Object{"index": i})
			events = append(events, event("content_block_"+kind, data))
		}
		head := messagesBlock(Item{Kind: it.Kind, ID: it.ID, Name: it.Name, Signature: it.Signature})
		thinks := it.Kind == "thought" && it.Text != ""
		if thinks {
			head = Object{"type": "thinking", "thinking": ""}
		}
		send("start", Object{"content_block": head})
		for _, piece := range split(it.Text) {
			send("delta", Object{"delta": map[string]Object{
				"text": {"type": "text_delta", "text": piece}, "thought": {"type": "thinking_delta", "thinking": piece},
				"call": {"type": "input_json_delta", "partial_json": piece},
			}[it.Kind]})
		}
		if thinks {
			send("delta", Object{"delta": Object{"type": "signature_delta", "signature": it.Signature}})
		}
		send("stop", Object{})
	}
	return events
}
