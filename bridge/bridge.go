// Package bridge routes llm requests to model providers and translates their
// replies. A Bridge does so in process, and a Handler for clients that speak
// Responses, Chat Completions or Messages over HTTP.
package bridge

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// Bridge is an llm.Client for every provider. It is safe for concurrent use.
type Bridge struct {
	// upstreams is in order of preference: the presets, then the rest by name.
	upstreams []*upstream
	models    map[string]Model
	// patterns is the names in models that have a *, longest first.
	patterns     []string
	defaultModel string
	rules        []Rule
	compacts     bool
	logger       *slog.Logger
}

var _ llm.Client = (*Bridge)(nil)

// New checks the configuration and reads the keys. It contacts nothing.
func New(config Config) (*Bridge, error) {
	if config.Getenv == nil {
		config.Getenv = func(string) string { return "" }
	}
	if !slices.Contains([]string{"", "compact", "error"}, config.Overflow) {
		return nil, fmt.Errorf("overflow %q is not supported: use compact or error", config.Overflow)
	}
	b := &Bridge{
		models: maps.Clone(config.Models), defaultModel: config.DefaultModel, rules: slices.Clone(config.Rules),
		compacts: config.Overflow != "error", logger: cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
	}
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
		u, err := newUpstream(name, config)
		if err != nil {
			return nil, fmt.Errorf("provider %q: %w", name, err)
		}
		b.upstreams = append(b.upstreams, u)
	}
	for _, name := range slices.Sorted(maps.Keys(b.models)) {
		if model := b.models[name]; model.ContextWindow < 0 || model.MaxOutputTokens < 0 {
			return nil, fmt.Errorf("model %q: context_window and max_output_tokens cannot be negative", name)
		}
		if strings.Contains(name, "*") {
			b.patterns = append(b.patterns, name)
		}
	}
	slices.SortStableFunc(b.patterns, func(x, y string) int { return len(y) - len(x) })
	return b, nil
}

// KeyVariables returns, sorted, every variable that may hold the key of a
// preset or a configured provider, so that a caller can keep them from child processes.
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
