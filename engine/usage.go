package engine

import "cmp"

// Usage is what model calls have used.
type Usage struct {
	// Calls is the number of requests, or of a runner's turns where it reports no more.
	Calls int `json:"calls"`
	// InputTokens includes CachedTokens, which were read from a cache, and CacheWriteTokens.
	InputTokens      int `json:"input_tokens"`
	CachedTokens     int `json:"cached_tokens"`
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`
	// OutputTokens includes reasoning.
	OutputTokens int `json:"output_tokens"`
	// CostUSD is nil when that of any call is unknown.
	CostUSD *float64 `json:"cost_usd"`
}

// Add returns the usage of both. A zero u is the start of a sum, but a zero v is
// work that reported nothing, and leaves the cost unknown.
func (u Usage) Add(v Usage) Usage {
	if u == (Usage{}) {
		return v
	}
	sum := Usage{
		Calls: u.Calls + v.Calls, InputTokens: u.InputTokens + v.InputTokens, OutputTokens: u.OutputTokens + v.OutputTokens,
		CachedTokens: u.CachedTokens + v.CachedTokens, CacheWriteTokens: u.CacheWriteTokens + v.CacheWriteTokens,
	}
	if u.CostUSD != nil && v.CostUSD != nil {
		sum.CostUSD = new(*u.CostUSD + *v.CostUSD)
	}
	return sum
}

// Price is in US dollars per million tokens.
type Price struct {
	// Input is for fresh input, and CachedInput for that which is read from the cache.
	Input       float64 `json:"input"`
	CachedInput float64 `json:"cached_input"`
	// CacheWrite is for input that is written to the cache. Zero means the price of any input.
	CacheWrite float64 `json:"cache_write,omitempty"`
	// Output is for all that the model writes.
	Output float64 `json:"output"`
}

// Cost returns what usage costs, or nil if the price or the usage is unknown.
func (p *Price) Cost(u Usage) *float64 {
	if p == nil || u.InputTokens+u.OutputTokens == 0 {
		return nil
	}
	fresh := float64(max(u.InputTokens-u.CachedTokens-u.CacheWriteTokens, 0)) * p.Input
	cache := float64(u.CachedTokens)*p.CachedInput + float64(u.CacheWriteTokens)*cmp.Or(p.CacheWrite, p.Input)
	return new((fresh + cache + float64(u.OutputTokens)*p.Output) / 1e6)
}
