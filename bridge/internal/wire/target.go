// Package wire is what the codecs of all protocols share.
package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// Target is the model that a request goes to.
type Target struct {
	// Protocol is the provider's, and Client that of the request, if it had one.
	Protocol, Client string
	Model            string
	// Issuer marks the opaque state of this model's replies.
	Issuer string
	// MaxOutputTokens is the model's own limit, or 0 if that is unknown.
	MaxOutputTokens int
	TextOnly        bool
	// Dropped is told what the provider cannot be sent.
	Dropped func(what string)
	Quirks
}

// Drop reports something that is not passed on.
func (t *Target) Drop(what string) {
	if t.Dropped != nil {
		t.Dropped(what)
	}
}

// OutputCap is the cap to ask for, or 0 for none.
func (t *Target) OutputCap(req *llm.Request) int {
	limit := cmp.Or(max(req.MaxOutputTokens, 0), t.MaxOutputTokens)
	return min(limit, cmp.Or(t.MaxOutputTokens, limit))
}

// IsModel reports whether the model's name starts with any of the prefixes.
func (t *Target) IsModel(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(t.Model, prefix) })
}
