package llm

import (
	"encoding/json"
	"strings"
)

// ItemType says which fields of an Item are in use.
type ItemType string

// The types of item.
const (
	Message            ItemType = "message"              // Role, Content
	Reasoning          ItemType = "reasoning"            // Content, Opaque
	FunctionCall       ItemType = "function_call"        // CallID, Namespace, Name, Freeform, Arguments, Opaque
	FunctionCallOutput ItemType = "function_call_output" // CallID, Content, Failed
	// Hosted is the work of a provider's own tool, and is wholly in Native.
	Hosted ItemType = "hosted"
)

// Role is the author of a message.
type Role string

// The roles.
const (
	System    Role = "system"
	Developer Role = "developer"
	User      Role = "user"
	Assistant Role = "assistant"
)

// Item is one entry of a conversation. Its JSON form is stable.
type Item struct {
	// Type is required, and so is the Role of a Message.
	Type ItemType `json:"type"`
	Role Role     `json:"role,omitempty"`
	// Content is what a message, a piece of reasoning or a call's output says.
	Content []Part `json:"content,omitempty"`
	// CallID joins a call and its output.
	CallID string `json:"call_id,omitempty"`
	// Namespace, Name and Freeform are those of the Tool that is called.
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Freeform  bool   `json:"freeform,omitempty"`
	// Failed marks the output of a call that did not work.
	Failed bool `json:"failed,omitempty"`
	// Arguments is what the model wrote, which need not be valid JSON.
	Arguments string `json:"arguments,omitempty"`
	// Opaque and Native must stay on an item of a reply that is sent back as input.
	Opaque *Opaque `json:"opaque,omitempty"`
	Native *Native `json:"native,omitempty"`
}

// Part is one piece of an item's content: a text, an image, or with neither
// something that is wholly in Native, such as a file.
type Part struct {
	// Text is empty, and Image nil, where the part is not one.
	Text   Text    `json:"text,omitzero"`
	Image  *Image  `json:"image,omitempty"`
	Native *Native `json:"native,omitempty"`
}

// Image is a picture at a URL, which may be a data: URL.
type Image struct {
	URL string `json:"url"`
	// Detail is OpenAI's word for how closely to look: "low", "high" or "auto".
	Detail string `json:"detail,omitempty"`
}

// Opaque is provider state, such as a reasoning signature, that goes back
// untouched to its issuer and to nobody else.
type Opaque struct {
	// Issuer is the "provider/model" that made it.
	Issuer string `json:"issuer"`
	// Data means nothing to a caller.
	Data json.RawMessage `json:"data"`
}

// NewPart returns a part of text.
func NewPart(text string) Part {
	return Part{Text: NewText(text)}
}

// NewMessage returns a message of one text part.
func NewMessage(role Role, text string) Item {
	return Item{Type: Message, Role: role, Content: []Part{NewPart(text)}}
}

// NewOutput returns the result of the call with the given id.
func NewOutput(callID, text string) Item {
	return Item{Type: FunctionCallOutput, CallID: callID, Content: []Part{NewPart(text)}}
}

// Text returns the item's texts, separated by blank lines.
func (it Item) Text() string {
	texts := make([]string, 0, len(it.Content))
	for _, part := range it.Content {
		if part.Text.Len() > 0 {
			texts = append(texts, part.Text.String())
		}
	}
	return strings.Join(texts, "\n\n")
}
