// Package price knows what the models of the preset providers cost. The figures
// are catwalk's, as of its pinned version, so a cost is an estimate.
package price

import (
	"cmp"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"
)

// Price is in US dollars per million tokens.
type Price struct {
	Input float64 `json:"input"`
	// CachedInput is for input that is read from the provider's cache.
	CachedInput float64 `json:"cached_input"`
	// CacheWrite is for input that is written to the cache. Zero means the price of any input.
	CacheWrite float64 `json:"cache_write,omitempty"`
	Output     float64 `json:"output"`
}

type modelID struct{ provider, model string }

// The table is read on first use, so that a command with no use for it pays nothing.
var (
	readOnce sync.Once
	table    map[modelID]Price
)

// Lookup returns the price of a preset provider's model, and whether it is known.
func Lookup(provider, model string) (Price, bool) {
	if provider == "ollama" {
		return Price{}, true
	}
	if listedAs[provider] == "" {
		return Price{}, false
	}
	readOnce.Do(func() { table = readTable() })
	price, known := table[modelID{provider, model}]
	return price, known
}

// listedAs has catwalk's name for each preset. The table has nothing on qwen-cn
// and kimi-cn, which do not charge what their twins do.
var listedAs = map[string]catwalk.InferenceProvider{
	"openai": "openai", "anthropic": "anthropic", "deepseek": "deepseek", "openrouter": "openrouter", "gemini": "gemini",
	"qwen": "alibaba-singapore", "kimi": "moonshot", "glm": "zai", "glm-cn": "zhipu", "minimax": "minimax", "minimax-cn": "minimax-china",
}

// readTable keeps the presets' prices, and lets the rest of catwalk's data go.
func readTable() map[modelID]Price {
	prices := map[modelID]Price{}
	models := map[catwalk.InferenceProvider][]catwalk.Model{}
	for _, provider := range embedded.GetAll() {
		models[provider.ID] = provider.Models
	}
	for preset, id := range listedAs {
		for _, m := range models[id] {
			// Elsewhere zero marks a model that is listed for a subscription plan.
			free := preset == "openrouter" && strings.HasSuffix(m.ID, ":free")
			if free || m.CostPer1MIn > 0 && m.CostPer1MOut > 0 {
				prices[modelID{preset, m.ID}] = Price{Input: m.CostPer1MIn, CachedInput: cacheRead(preset, m), CacheWrite: cacheWrite(m), Output: m.CostPer1MOut}
			}
		}
	}
	return prices
}

// cacheRead finds the price of a cache read. The table puts it in either of two
// fields, and in the other a zero, a copy, or the price of a cache write or of
// output. So a read is the cheapest that is given, and never dearer than input;
// with none given there is no discount. Only OpenRouter's entries always use one
// field, and there the other can be a storage fee that is lower than a read.
func cacheRead(preset string, m catwalk.Model) float64 {
	read := min(m.CostPer1MIn, cmp.Or(m.CostPer1MOutCached, m.CostPer1MIn))
	if preset == "openrouter" {
		return read
	}
	return min(read, cmp.Or(m.CostPer1MInCached, read))
}

// cacheWrite finds the price of a cache write in the same two fields. Only one
// that is dearer than input, and is not the price of output, can be told.
func cacheWrite(m catwalk.Model) float64 {
	if write := max(m.CostPer1MInCached, m.CostPer1MOutCached); write > m.CostPer1MIn && write < m.CostPer1MOut {
		return write
	}
	return 0
}
