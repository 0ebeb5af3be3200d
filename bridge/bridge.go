// Package bridge routes llm requests to model providers and translates their
// replies. A Bridge does so in process, and a Handler for clients that speak
// Responses, Chat Completions or Messages over HTTP.
package bridge

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/ralphflow/ralphflow/llm"
)

// Bridge is an llm.Client for every provider. It is safe for concurrent use.
type Bridge struct {
	// upstreams is in order of preference: the presets, then the rest by name.
	upstreams []*upstream
	models    map[string]Model
	client    *http.Client
}

var _ llm.Client = (*Bridge)(nil)

// New checks the configuration and reads the keys. It contacts nothing.
func New(config Config) (*Bridge, error) {
	getenv := config.Getenv
	if getenv == nil {
		getenv = func(string) string { return "" }
	}
	b := &Bridge{models: maps.Clone(config.Models), client: newClient(config.HTTPClient, getenv)}
	var names []string
	for _, p := range presets {
		names = append(names, p.name)
	}
	for _, name := range slices.Sorted(maps.Keys(config.Providers)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		u, err := newUpstream(name, config.Providers, getenv)
		if err != nil {
			return nil, fmt.Errorf("provider %q: %w", name, err)
		}
		b.upstreams = append(b.upstreams, u)
	}
	for _, name := range slices.Sorted(maps.Keys(b.models)) {
		if model := b.models[name]; model.ContextWindow < 0 || model.MaxOutputTokens < 0 {
			return nil, fmt.Errorf("model %q: context_window and max_output_tokens cannot be negative", name)
		}
	}
	return b, nil
}

// KeyVariables returns, sorted, every variable that may hold the key of a
// preset or a configured provider.
func (b *Bridge) KeyVariables() []string {
	var names []string
	for _, p := range presets {
		names = append(names, p.keyVariables...)
	}
	for _, u := range b.upstreams {
		names = append(names, u.keyVariables...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
