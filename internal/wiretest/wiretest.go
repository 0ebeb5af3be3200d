// Package wiretest plays the clients and providers of Chat Completions,
// Responses and Messages in tests. It shares no code with the bridge, so that
// it can judge it.
package wiretest

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// The protocols, as the bridge's configuration names them.
const (
	Chat      = "chat"
	Responses = "responses"
	Messages  = "anthropic"
)

// Protocols lists them all.
var Protocols = []string{Chat, Responses, Messages}

// Paths is where each protocol is served.
var Paths = map[string]string{Chat: "/v1/chat/completions", Responses: "/v1/responses", Messages: "/v1/messages"}

// Item is one entry of a conversation.
type Item struct {
	// Kind is system, developer, user, text, thought, call, custom or result.
	Kind                string
	ID, Namespace, Name string
	// Text is also a call's arguments.
	Text      string
	Signature string
}

// Say returns an item that is only text.
func Say(kind, text string) Item { return Item{Kind: kind, Text: text} }

// Call returns a function call.
func Call(id, name, arguments string) Item {
	return Item{Kind: "call", ID: id, Name: name, Text: arguments}
}

// Result returns the result of a call.
func Result(id, text string) Item { return Item{Kind: "result", ID: id, Text: text} }

func (it Item) isCall() bool { return it.Kind == "call" || it.Kind == "custom" }

func (it Item) byAssistant() bool { return it.isCall() || it.Kind == "text" || it.Kind == "thought" }

// Outline writes items on one line, such as `user hi | call a f {} | result a ok`.
func Outline(items []Item) string {
	lines := make([]string, len(items))
	for i, it := range items {
		if it.Kind == "call" && json.Valid([]byte(it.Text)) {
			it.Text = JSON(Parse(it.Text).Value)
		}
		if it.Signature != "" {
			it.Signature = "#" + it.Signature
		}
		lines[i] = it.Kind
		for _, word := range []string{it.ID, it.Namespace, it.Name, it.Text, it.Signature} {
			if word != "" {
				lines[i] += " " + word
			}
		}
	}
	return strings.Join(lines, " | ")
}

// Reply is one turn of a model.
type Reply struct {
	Items []Item
	// Stop is end, calls, length or refusal.
	Stop  string
	Usage Usage
	// ID and Model are set only in a reply that was read.
	ID, Model string
}

// Usage counts tokens. Cached is part of Input.
type Usage struct{ Input, Cached, Output int }

// Shown returns the items that a person would see: no signatures, and nothing that only carries one.
func (r Reply) Shown() (items []Item) {
	for _, it := range r.Items {
		if it.Signature = ""; it.Kind != "thought" || it.Text != "" {
			items = append(items, it)
		}
	}
	return items
}

// Object is a JSON object.
type Object = map[string]any

// JSON panics on a value that has none.
func JSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// Doc is any JSON value. Whatever is absent reads as a zero value.
type Doc struct{ Value any }

// Parse returns an empty Doc for text that is not JSON.
func Parse(text string) (d Doc) {
	_ = json.Unmarshal([]byte(text), &d.Value)
	return d
}

// At follows a path such as "choices.0.delta".
func (d Doc) At(path string) Doc {
	for key := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(key); err == nil && i < len(d.List()) {
			d = d.List()[i]
		} else {
			object, _ := d.Value.(Object)
			d = Doc{object[key]}
		}
	}
	return d
}

// Str returns the string at a path.
func (d Doc) Str(path string) string {
	text, _ := d.At(path).Value.(string)
	return text
}

// Int returns the number at a path.
func (d Doc) Int(path string) int {
	number, _ := d.At(path).Value.(float64)
	return int(number)
}

// List returns the elements of an array.
func (d Doc) List() (list []Doc) {
	values, _ := d.Value.([]any)
	for _, value := range values {
		list = append(list, Doc{value})
	}
	return list
}

// text reads a string, or an array of parts. Other parts show as their type.
func (d Doc) text() string {
	text, _ := d.Value.(string)
	for _, part := range d.List() {
		if text += part.Str("text"); part.At("text").Value == nil {
			text += fmt.Sprintf("<%s>", part.Str("type"))
		}
	}
	return text
}

// dense leaves out the members that are empty strings.
func dense(object Object) Object {
	for key, value := range object {
		if value == "" {
			delete(object, key)
		}
	}
	return object
}
