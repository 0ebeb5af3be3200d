package config

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
)

func loadFile(t *testing.T, name, text string) (*Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return LoadFile(name, env{}.get)
}

const routerTOML = `model = "big"
on_overflow = "error"
providers.lan.base_url = "http://gpu:8000"
providers.lan.thinking = "enable_thinking"

[providers.acme]
base_url = 'https://acme.example'
protocol = "anthropic"
connect_timeout = "2s"
idle_timeout = "10m"
retries = 0

[model_map]
"gpt-5.5" = "lan/small"
eyes = {provider = "acme", model = "v", fallback = "big"}

[[rules]]
requested = "claude-*"
images = true
model = "eyes"

[model_map.big]
model = "acme/large"
context_window = 128_000
text_only = true
fallback = ["gpt-5.5", "lan/tiny"]

[[rules]]
min_tokens = 60000
min_tools = 0x10
model = "big"
`

const routerYAML = `model: big
on_overflow: error
providers:
  lan: {base_url: "http://gpu:8000", thinking: enable_thinking}
  acme: {base_url: "https://acme.example", protocol: anthropic, connect_timeout: 2s, idle_timeout: 10m, retries: 0}
model_map:
  gpt-5.5: lan/small
  eyes: {provider: acme, model: v, fallback: big}
  big: {model: acme/large, context_window: 128000, text_only: true, fallback: [gpt-5.5, lan/tiny]}
rules:
  - {requested: claude-*, images: true, model: eyes}
  - {min_tokens: 60000, min_tools: 16, model: big}
`

func TestTOMLAndYAMLGiveTheSameRouting(t *testing.T) {
	want := bridge.Config{
		DefaultModel: "big", Overflow: "error",
		Providers: map[string]bridge.Provider{
			"lan":  {BaseURL: "http://gpu:8000", Thinking: "enable_thinking"},
			"acme": {BaseURL: "https://acme.example", Protocol: "anthropic", ConnectTimeout: 2 * time.Second, IdleTimeout: 10 * time.Minute, Retries: new(0)},
		},
		Models: map[string]bridge.Model{
			"gpt-5.5": {Model: "lan/small"},
			"eyes":    {Provider: "acme", Model: "v", Fallback: []string{"big"}},
			"big":     {Model: "acme/large", ContextWindow: 128000, TextOnly: true, Fallback: []string{"gpt-5.5", "lan/tiny"}},
		},
		Rules: []bridge.Rule{{Requested: "claude-*", Images: true, Model: "eyes"}, {MinTokens: 60000, MinTools: 16, Model: "big"}},
	}
	for name, text := range map[string]string{
		"router.toml": routerTOML, "router.yml": routerYAML, "WINDOWS.TOML": "\uFEFF" + strings.ReplaceAll(routerTOML, "\n", "\r\n"),
	} {
		c, err := loadFile(t, name, text)
		if err != nil {
			t.Fatal(err)
		}
		checkEqual(t, c.Routing(nil), want)
	}
}

func TestTheProjectsRulesReplaceTheUsersAndProvidersMergeByField(t *testing.T) {
	c, err := load(t, map[string]string{
		userFile:    routerYAML,
		projectFile: "rules: [{min_tools: 1, model: big}]\nproviders: {acme: {idle_timeout: 1s}}",
	}, env{"HOME": "home"})
	if err != nil {
		t.Fatal(err)
	}
	checkEqual(t, c.Rules, []bridge.Rule{{MinTools: 1, Model: "big"}})
	checkEqual(t, c.Overflow, "error")
	checkEqual(t, c.Providers["acme"], bridge.Provider{
		BaseURL: "https://acme.example", Protocol: "anthropic", ConnectTimeout: 2 * time.Second, IdleTimeout: time.Second, Retries: new(0),
	})
}

func TestMistakesInTOMLHaveTheirPlaceAndHoldNoKey(t *testing.T) {
	for text, want := range map[string]string{
		"\n[providers.a]\ndialect = 'chat'":                         `r.toml:3:1: unknown key "dialect" on a provider`,
		"\uFEFFmodel = 'é'\r\nproviders.'é' = {retries = -1}":       "r.toml:2:28: retries must be a whole number from 0 to 10",
		"[model_map]\ngpt-5.5 = 'a/b'":                              "TOML splits a bare key at its dots",
		"[model_map]\na = ['b']":                                    "r.toml:2:",
		"[[rules]]\nmodel = 'a'\nimages = true\n[[rules]]\nmodel=1": "r.toml:4:3: the rule has no condition",
		"model = 'a'\nmodel = 'b'":                                  "r.toml:2:1: invalid TOML",
		"\n\nmodel = a/b":                                           "r.toml:3:9: invalid TOML",
		"[providers.a]\nidle_timeout = 30":                          "r.toml:2:16: idle_timeout needs a unit",
		"[providers.a]\napi_key = 'hush'":                           "never holds a key",
		"[providers.a]\napi_key_env = hush-1":                       "r.toml:2:15: invalid TOML",
		"x = " + strings.Repeat("[", 100_000):                       "invalid TOML",
	} {
		if _, err := loadFile(t, "r.toml", text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%.80q gave %v\nwant %s", text, err, want)
		}
	}
}

func TestANamedFileMustExistAndSayWhatItIs(t *testing.T) {
	for path, want := range map[string]string{"missing.toml": "missing.toml", "router.json": "must end in .toml, .yaml or .yml"} {
		if _, err := LoadFile(path, env{}.get); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", path, err)
		}
	}
}
