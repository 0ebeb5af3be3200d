package engine

import "testing"

func TestACacheWriteCostsItsOwnPriceOrElseThatOfInput(t *testing.T) {
	usage := Usage{InputTokens: 7e6, CachedTokens: 2e6, CacheWriteTokens: 4e6, OutputTokens: 1e6}
	for price, want := range map[Price]float64{
		{Input: 4, CachedInput: 1, CacheWrite: 5, Output: 100}: 4 + 2 + 20 + 100,
		{Input: 4, CachedInput: 1, Output: 100}:                4 + 2 + 16 + 100,
	} {
		if got := *price.Cost(usage); got != want {
			t.Errorf("at %+v: got %v, want %v", price, got, want)
		}
	}
}
