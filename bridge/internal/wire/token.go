package wire

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// tokenPrefix names the format of a token. Clients store tokens, so every
// format that was ever issued must stay readable.
const tokenPrefix = "rf1:"

// token is an item's opaque state in the form that a client keeps and sends
// back, in the field where its protocol has a signature. The bridge itself then
// has nothing to remember, or to lose in a restart.
type token struct {
	llm.Opaque
	// CallID is the call that the state belongs to, if any.
	CallID string `json:"call_id,omitempty"`
	Text   string `json:"text,omitempty"`
}

// Token returns "" for an item with no state. It holds the item's text too if
// the client's protocol cannot keep that apart.
func Token(item *llm.Item, withText bool) string {
	if item.Opaque == nil {
		return ""
	}
	data := Append(nil, Object{
		"issuer", item.Opaque.Issuer, "data", item.Opaque.Data, "call_id", Opt(item.CallID), "text", If(withText, item.Text()),
	})
	return tokenPrefix + base64.RawURLEncoding.EncodeToString(data)
}

// ReadToken returns a reasoning item with the state in a signature. One that
// the bridge did not issue gets an issuer that no model has.
func ReadToken(signature string) llm.Item {
	item := llm.Item{Type: llm.Reasoning}
	if signature == "" {
		return item
	}
	var t token
	encoded, ours := strings.CutPrefix(signature, tokenPrefix)
	if data, err := base64.RawURLEncoding.DecodeString(encoded); !ours || err != nil || json.Unmarshal(data, &t) != nil {
		t = token{Opaque: llm.Opaque{Issuer: "unknown", Data: Null}}
	}
	item.Opaque, item.CallID = &t.Opaque, t.CallID
	if t.Text != "" {
		item.Content = []llm.Part{llm.NewPart(t.Text)}
	}
	return item
}

// carrier is an empty reasoning item that holds a call's state, for protocols
// whose calls have no place for it.
func carrier(call *llm.Item) llm.Item {
	return llm.Item{Type: llm.Reasoning, CallID: call.CallID, Opaque: call.Opaque}
}

// IsCarrier tells a carrier from real reasoning.
func IsCarrier(item *llm.Item) bool { return item.Type == llm.Reasoning && item.CallID != "" }

// WithCarriers puts a carrier before each call that has state.
func WithCarriers(output []llm.Item) []llm.Item {
	var items []llm.Item
	for _, item := range output {
		if item.Type == llm.FunctionCall && item.Opaque != nil {
			items = append(items, carrier(&item))
		}
		items = append(items, item)
	}
	return items
}

// WithoutCarriers gives each call its state back.
func WithoutCarriers(items []llm.Item) []llm.Item {
	states := map[string]*llm.Opaque{}
	items = slices.DeleteFunc(items, func(item llm.Item) bool {
		if IsCarrier(&item) {
			states[item.CallID] = item.Opaque
		}
		return IsCarrier(&item)
	})
	for i := range items {
		if state := states[items[i].CallID]; state != nil && items[i].Type == llm.FunctionCall {
			items[i].Opaque = state
		}
	}
	return items
}
