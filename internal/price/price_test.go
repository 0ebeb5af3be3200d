package price

import (
	"maps"
	"slices"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
)

// defaultModels returns the default model of each preset that takes a key.
func defaultModels(t *testing.T) map[string]string {
	t.Helper()
	withKey := func(variable string) *bridge.Bridge {
		b, err := bridge.New(bridge.Config{Getenv: func(name string) string { return map[string]string{variable: "key"}[name] }})
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	models := map[string]string{}
	for _, variable := range withKey("").KeyVariables() {
		b := withKey(variable)
		first, err := b.Resolve("")
		if err != nil {
			t.Fatalf("%s: %v", variable, err)
		}
		models[first.Provider] = first.Model
		if twin, err := b.Resolve(first.Provider + "-cn/"); err == nil {
			models[twin.Provider] = twin.Model
		}
	}
	return models
}

func TestEveryPresetsDefaultModelIsPricedOrKnownNotToBe(t *testing.T) {
	models := defaultModels(t)
	var unpriced []string
	for _, provider := range slices.Sorted(maps.Keys(models)) {
		price, known := Lookup(provider, models[provider])
		if !known {
			unpriced = append(unpriced, provider)
		} else if price.CachedInput <= 0 || price.CachedInput > price.Input || price.Output <= 0 {
			t.Errorf("%s/%s costs %+v", provider, models[provider], price)
		}
	}
	// The table lists glm's default only for a subscription, and lacks the other two providers.
	if want := []string{"glm", "kimi-cn", "qwen-cn"}; !slices.Equal(unpriced, want) {
		t.Errorf("no price for the default models of %v, want %v", unpriced, want)
	}
}

func TestCachePricesAreFoundWhereverTheTablePutsThem(t *testing.T) {
	for name, tc := range map[string]struct {
		provider, model string
		want            Price
	}{
		"in the input field":           {"openai", "gpt-5.5", Price{5, 0.5, 0, 30}},
		"in the output field":          {"openai", "o4-mini", Price{1.1, 0.275, 0, 4.4}},
		"after the price of a write":   {"qwen", "qwen3.6-plus", Price{2, 0.2, 2.5, 6}},
		"before the price of a write":  {"minimax", "MiniMax-M2.7-highspeed", Price{0.6, 0.06, 0, 2.4}},
		"beside the price of output":   {"gemini", "gemini-3.7-flash", Price{0.75, 0.075, 0, 3.75}},
		"beside a cheaper storage fee": {"openrouter", "google/gemini-3.5-flash", Price{1.5, 0.15, 0, 9}},
		"nowhere, so no discount":      {"openai", "gpt-5.5-pro", Price{30, 30, 0, 180}},
		"at Anthropic":                 {"anthropic", "claude-sonnet-4-6", Price{3, 0.3, 3.75, 15}},
	} {
		if got, known := Lookup(tc.provider, tc.model); !known || got != tc.want {
			t.Errorf("%s: got %+v, %v, want %+v", name, got, known, tc.want)
		}
	}
}

func TestFreeIsToldFromUnknown(t *testing.T) {
	for id, free := range map[modelID]bool{
		{"ollama", "anything"}:                    true,
		{"openrouter", "openai/gpt-oss-20b:free"}: true,
		{"glm", "glm-5.2"}:                        false,
		{"openai", "no-such-model"}:               false,
		{"acme", "gpt-5.5"}:                       false,
		{"", "claude-sonnet-5"}:                   false,
	} {
		if got, known := Lookup(id.provider, id.model); known != free || got != (Price{}) {
			t.Errorf("%v: got %+v, %v", id, got, known)
		}
	}
}
