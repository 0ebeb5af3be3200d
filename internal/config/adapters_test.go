package config

import (
	"strings"
	"testing"
	"time"
)

func TestAnAdaptersSettingsLieOverThoseForAllAndTheDefaults(t *testing.T) {
	c, err := load(t, map[string]string{
		userFile: `
adapters:
  mine: {model: user, parse_timeout: 5s, retry_on_parse_fail: false}
tool_commands: {weather: user, clock: date}`,
		projectFile: `
adapters:
  "*": {model: all, upstream_timeout: 2m, fallback_adapter: none}
  mine: {model: project, max_tool_rounds: 3}
tool_commands: {weather: ./weather.sh}`,
	}, env{"HOME": "home"})
	if err != nil {
		t.Fatal(err)
	}
	checkEqual(t, c.Ruflo.Adapter("mine"), Adapter{
		Model: "project", ParseTimeout: 5 * time.Second, UpstreamTimeout: 2 * time.Minute, FormatTimeout: time.Second,
		ToolTimeout: 30 * time.Second, MaxToolRounds: 3, RetryOnParseFail: new(false), FallbackAdapter: NoFallback,
	})
	checkEqual(t, c.Ruflo.Adapter("other").Model, "all")
	checkEqual(t, c.Ruflo.ToolCommands, map[string]string{"weather": "./weather.sh", "clock": "date"})
}

func TestAnAdapterWithNoSettingsHasTheDefaults(t *testing.T) {
	checkEqual(t, Ruflo{}.Adapter("any"), Adapter{
		ParseTimeout: 2 * time.Second, UpstreamTimeout: 30 * time.Second, FormatTimeout: time.Second,
		ToolTimeout: 30 * time.Second, MaxToolRounds: 10, RetryOnParseFail: new(true), FallbackAdapter: "passthrough",
	})
}

func TestMistakesInAdapterSettingsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"adapters: {../up: {model: m}}":            "not an adapter's name",
		"adapters: {a: {parse_timeout: 0s}}":       "would fail every request",
		"adapters: {a: {timeout: 1s}}":             "each stage has its own",
		"adapters: {a: {fallback_adapter: false}}": "write none",
		"adapters: {a: {max_tool_rounds: 0}}":      "max_tool_rounds",
		`tool_commands: {a: " "}`:                  "the command is empty",
	} {
		if _, err := load(t, map[string]string{projectFile: text}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
