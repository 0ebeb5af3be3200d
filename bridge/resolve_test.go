package bridge

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

type (
	env       map[string]string
	providers = map[string]Provider
	models    = map[string]Model
)

func (e env) get(name string) string { return e[name] }

const (
	dummyKey = "sk-dummy-key"
	localURL = "http://127.0.0.1:1"
)

func keys(variables ...string) func(string) string {
	e := env{}
	for _, variable := range variables {
		e[variable] = dummyKey
	}
	return e.get
}

func mustNew(t *testing.T, config Config) *Bridge {
	t.Helper()
	b, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func expectIn(t *testing.T, got any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if text := fmt.Sprint(got); !strings.Contains(text, want) {
			t.Errorf("%s\nlacks\n%s", text, want)
		}
	}
}

var (
	oneKey     = Config{Getenv: keys("DEEPSEEK_API_KEY")}
	twoKeys    = Config{Getenv: keys("GEMINI_API_KEY", "DEEPSEEK_API_KEY")}
	redirected = Config{Getenv: env{"OPENAI_BASE_URL": localURL, "DEEPSEEK_API_KEY": dummyKey}.get}
	keyless    = Config{Providers: providers{"mine": {BaseURL: localURL}}}
	mapped     = Config{Getenv: oneKey.Getenv, Models: models{
		"cheap":      {Model: "deepseek/flash"},
		"again":      {Model: "cheap"},
		"big":        {Provider: "deepseek", Model: "a/b", ContextWindow: 9, MaxOutputTokens: 3},
		"deepseek/m": {ContextWindow: 7},
		"lost":       {Provider: "nowhere", Model: "m"},
	}}
)

func TestResolve(t *testing.T) {
	for name, c := range map[string]struct {
		config Config
		name   string
		want   Model
	}{
		"the first usable preset is the default": {twoKeys, "", Model{Provider: "deepseek", Model: "deepseek-v4-pro"}},
		"a name splits at the first slash":       {twoKeys, "gemini/a/b", Model{Provider: "gemini", Model: "a/b"}},
		"a provider alone means its default":     {oneKey, "deepseek/", Model{Provider: "deepseek", Model: "deepseek-v4-pro"}},
		"a bare name takes the one provider":     {oneKey, "m", Model{Provider: "deepseek", Model: "m"}},
		"twins count as one":                     {Config{Getenv: keys("MOONSHOT_API_KEY")}, "m", Model{Provider: "kimi", Model: "m"}},
		"the configured twin is preferred":       {Config{Getenv: keys("MOONSHOT_API_KEY"), Providers: providers{"kimi-cn": {}}}, "m", Model{Provider: "kimi-cn", Model: "m"}},
		"a twin may have its own variable":       {Config{Getenv: keys("ZHIPU_API_KEY")}, "m", Model{Provider: "glm-cn", Model: "m"}},
		"ollama when named":                      {Config{}, "ollama/m", Model{Provider: "ollama", Model: "m"}},
		"ollama when configured":                 {Config{Providers: providers{"ollama": {}}}, "m", Model{Provider: "ollama", Model: "m"}},
		"a provider without a key variable":      {keyless, "m", Model{Provider: "mine", Model: "m"}},
		"a preset moved to a keyless server":     {Config{Providers: providers{"openai": {BaseURL: localURL}}}, "m", Model{Provider: "openai", Model: "m"}},
		"the base URL takes bare names":          {redirected, "m", Model{Provider: "openai", Model: "m"}},
		"the base URL takes names with slashes":  {redirected, "Qwen/Qwen3-8B", Model{Provider: "openai", Model: "Qwen/Qwen3-8B"}},
		"the base URL leaves known providers":    {redirected, "deepseek/m", Model{Provider: "deepseek", Model: "m"}},
		"OpenAI's own base URL changes nothing":  {Config{Getenv: env{"OPENAI_BASE_URL": "https://api.openai.com/v1", "OPENAI_API_KEY": dummyKey}.get}, "", Model{Provider: "openai", Model: "gpt-5.5"}},
		"a mapped name":                          {mapped, "cheap", Model{Provider: "deepseek", Model: "flash"}},
		"the map is used once":                   {mapped, "again", Model{Provider: "deepseek", Model: "cheap"}},
		"a mapped name keeps its limits":         {mapped, "big", Model{Provider: "deepseek", Model: "a/b", ContextWindow: 9, MaxOutputTokens: 3}},
		"an entry may hold only limits":          {mapped, "deepseek/m", Model{Provider: "deepseek", Model: "m", ContextWindow: 7}},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := mustNew(t, c.config).Resolve(c.name); err != nil || !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %+v, %v; want %+v", got, err, c.want)
			}
		})
	}
}

func TestResolveNamesTheNextStep(t *testing.T) {
	for _, c := range []struct {
		config     Config
		name, want string
	}{
		{oneKey, "nowhere/m", `unknown provider "nowhere": use one of openai, anthropic, deepseek,`},
		{oneKey, "kimi/m", "MOONSHOT_API_KEY is not set"},
		{twoKeys, "m", "several providers are usable (deepseek, gemini): write provider/model"},
		{Config{}, "m", "DEEPSEEK_API_KEY"},
		{redirected, "", "set RALPHFLOW_MODEL"},
		{keyless, "", "set RALPHFLOW_MODEL to mine/MODEL"},
		{mapped, "lost", `model_map entry "lost": unknown provider`},
		{Config{Getenv: oneKey.Getenv, Providers: providers{"deepseek": {APIKeyEnv: "MINE"}}}, "deepseek/m", "MINE is not set"},
		{Config{Getenv: env{"DEEPSEEK_API_KEY": "a\nb"}.get}, "", "DEEPSEEK_API_KEY holds a line break"},
	} {
		_, err := mustNew(t, c.config).Resolve(c.name)
		expectIn(t, err, c.want)
		if errors.Is(err, ErrNoModel) {
			t.Errorf("%q gave ErrNoModel", c.name)
		}
	}
}

func TestNoUsableProviderIsErrNoModel(t *testing.T) {
	if _, err := mustNew(t, Config{}).Resolve(""); !errors.Is(err, ErrNoModel) {
		t.Errorf("got %v", err)
	}
}

func TestNewRefusesBadConfiguration(t *testing.T) {
	for want, config := range map[string]Config{
		`protocol "grpc" is not supported`: {Providers: providers{"deepseek": {Protocol: "grpc"}}},
		"base_url is missing":              {Providers: providers{"mine": {}}},
		"base_url must be a URL":           {Providers: providers{"mine": {BaseURL: "localhost:8080/" + dummyKey}}},
		"OPENAI_BASE_URL must be a URL":    {Getenv: keys("OPENAI_BASE_URL")},
		"no slash":                         {Providers: providers{"a/b": {BaseURL: localURL}}},
		"name of a variable":               {Providers: providers{"deepseek": {APIKeyEnv: dummyKey}}},
		"cannot be negative":               {Models: models{"m": {ContextWindow: -1}}},
	} {
		_, err := New(config)
		expectIn(t, err, want)
		if strings.Contains(fmt.Sprint(err), dummyKey) {
			t.Errorf("the key is in %v", err)
		}
	}
}

func TestKeyVariablesCoverPresetsAndConfiguration(t *testing.T) {
	got := mustNew(t, Config{Providers: providers{"deepseek": {APIKeyEnv: "A_KEY"}}}).KeyVariables()
	want := []string{
		"ANTHROPIC_API_KEY", "A_KEY", "DASHSCOPE_API_KEY", "DEEPSEEK_API_KEY", "GEMINI_API_KEY", "MINIMAX_API_KEY",
		"MOONSHOT_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "ZAI_API_KEY", "ZHIPU_API_KEY",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
