package wire

import (
	"encoding/json"

	"github.com/ralphflow/ralphflow/llm"
)

// State is what codecs keep in an item's Opaque. Transcripts and clients store
// it, so its JSON form must stay readable.
type State struct {
	Form    ReasoningForm     `json:"form,omitempty"`
	Details []json.RawMessage `json:"reasoning_details,omitempty"`
	// CallID is the provider's own id for a call, or for encrypted reasoning.
	CallID string          `json:"id,omitempty"`
	Extra  json.RawMessage `json:"extra_content,omitempty"`
	// Signature is also the encrypted or redacted form of the reasoning.
	Signature string `json:"signature,omitempty"`
}

// Seal returns nil for an empty state.
func (t *Target) Seal(s State) *llm.Opaque {
	data := Append(nil, Object{
		"form", Opt(string(s.Form)), "reasoning_details", If(len(s.Details) > 0, s.Details),
		"id", Opt(s.CallID), "extra_content", s.Extra, "signature", Opt(s.Signature),
	})
	if string(data) == "{}" {
		return nil
	}
	return &llm.Opaque{Issuer: t.Issuer, Data: data}
}

// Unseal returns nothing for state that another model issued.
func (t *Target) Unseal(opaque *llm.Opaque) State {
	if opaque == nil {
		return State{}
	}
	var s State
	if opaque.Issuer != t.Issuer || json.Unmarshal(opaque.Data, &s) != nil {
		t.Drop("another model's reasoning signature")
		return State{}
	}
	return s
}
