package config

import (
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/price"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const priceHint = "write US dollars per million tokens, as in `{input: 3, output: 15, cached_input: 0.3}`"

var priceSchema = yamlfile.Schema{Place: "in a price", Keys: []string{"input", "output", "cached_input", "cache_write"}}

// Price returns the configured price of a model, or else the table's, or else nil.
func (c *Config) Price(provider, model string) *engine.Price {
	known, ok := c.Prices[provider+"/"+model]
	if !ok {
		known, ok = price.Lookup(provider, model)
	}
	if !ok {
		return nil
	}
	return new(engine.Price(known))
}

func (c *Config) applyPrices(v yamlfile.Value) {
	for _, e := range v.Entries() {
		if provider, model, _ := strings.Cut(e.Name, "/"); provider == "" || model == "" {
			e.Key.Fail("a price must be named provider/model", "write it like deepseek/deepseek-chat, also for a model that has a name in model_map")
		}
		c.Prices[e.Name] = readPrice(e.Value)
	}
}

func readPrice(v yamlfile.Value) price.Price {
	if !v.IsMap() {
		v.Mismatch("a map that has input and output", priceHint)
		return price.Price{}
	}
	o := v.Object(priceSchema)
	required := func(key string) float64 {
		if o.Get(key).Absent() {
			o.Get(key).Fail("the price has no "+key, priceHint)
		}
		amount, _ := o.Get(key).Dollars()
		return amount
	}
	input := required("input")
	cached, given := o.Get("cached_input").Dollars()
	if !given {
		cached = input
	}
	write, _ := o.Get("cache_write").Dollars()
	return price.Price{Input: input, CachedInput: cached, CacheWrite: write, Output: required("output")}
}
