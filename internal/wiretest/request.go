package wiretest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Request returns a client's body for the model "m". The fields, which are the
// members of a JSON object without its braces, are laid over it.
func Request(protocol, fields string, items ...Item) string {
	body := Object{"model": "m"}
	switch protocol {
	case Chat:
		body["messages"] = chatMessages(items)
	case Responses:
		var input []Object
		for _, it := range items {
			input = append(input, responsesItem(it))
		}
		body["input"] = input
	case Messages:
		if len(items) > 0 && items[0].Kind == "system" {
			body["system"], items = items[0].Text, items[1:]
		}
		body["max_tokens"], body["messages"] = 4096, messagesMessages(items)
	}
	maps.Copy(body, Parse("{"+fields+"}").Value.(Object))
	return JSON(body)
}

func chatMessages(items []Item) (messages []Object) {
	for len(items) > 0 {
		n := 1
		switch it := items[0]; {
		case it.byAssistant():
			for n < len(items) && items[n].byAssistant() {
				n++
			}
			messages = append(messages, chatMessage(items[:n]))
		case it.Kind == "result":
			messages = append(messages, dense(Object{"role": "tool", "tool_call_id": it.ID, "content": it.Text}))
		default:
			messages = append(messages, Object{"role": it.Kind, "content": it.Text})
		}
		items = items[n:]
	}
	return messages
}

func messagesMessages(items []Item) (messages []Object) {
	for _, it := range items {
		role := "user"
		if it.byAssistant() {
			role = "assistant"
		} else if it.Kind == "system" || it.Kind == "developer" {
			role = "system"
		}
		if len(messages) == 0 || messages[len(messages)-1]["role"] != role {
			messages = append(messages, Object{"role": role, "content": []Object{}})
		}
		last := messages[len(messages)-1]
		last["content"] = append(last["content"].([]Object), messagesBlock(it))
	}
	return messages
}

// ReadRequest returns the conversation in a body, and an error if a strict provider would refuse it.
func ReadRequest(protocol, text string) (items []Item, err error) {
	body := Parse(text)
	if system := body.At("system").text() + body.Str("instructions"); system != "" {
		items = append(items, Say("system", system))
	}
	for _, item := range body.At("input").List() {
		items = append(items, readResponsesItem(item))
	}
	var last string
	for _, message := range body.At("messages").List() {
		role := message.Str("role")
		if protocol == Chat {
			if items = append(items, readChatMessage(message)...); role == "assistant" && last == role {
				err = errors.New("two assistant messages in a row")
			}
		} else {
			for _, block := range message.At("content").List() {
				items = append(items, readMessagesBlock(block, role))
			}
			if role == last || role != "user" && (role != "assistant" || last == "") {
				err = fmt.Errorf("a message of the %s follows %q", role, last)
			}
		}
		last = role
	}
	return items, errors.Join(err, checkOrder(items))
}

func checkOrder(items []Item) error {
	var open []string
	answering := false
	for _, it := range items {
		switch {
		case it.Kind == "result" && len(open) > 0 && open[0] == it.ID:
			open, answering = open[1:], len(open) > 1
		case it.Kind == "result":
			return fmt.Errorf("result %q does not follow its call", it.ID)
		case answering || len(open) > 0 && !it.isCall() && it.Kind != "thought":
			return fmt.Errorf("a %s stands between %q and its result", it.Kind, open[0])
		case it.isCall() && (it.ID == "" || slices.Contains(open, it.ID)):
			return fmt.Errorf("the call id %q is not unique", it.ID)
		case it.isCall():
			open = append(open, it.ID)
		case it.Text == "" && it.Signature == "":
			return fmt.Errorf("an empty %s", it.Kind)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("call %q has no result", open[0])
	}
	return nil
}
