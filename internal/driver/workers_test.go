//go:build unix

package driver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/workflow"
)

func setUp(t *testing.T, file string, env ...string) Setup {
	t.Helper()
	root := t.TempDir()
	err := errors.Join(os.Mkdir(filepath.Join(root, ".ralph-flow"), 0o700), os.WriteFile(filepath.Join(root, ".ralph-flow", "config.yaml"), []byte(file), 0o600))
	for _, name := range config.AgentCLIs {
		err = errors.Join(err, os.WriteFile(filepath.Join(root, name), nil, 0o700))
	}
	t.Setenv("PATH", root)
	setup, setupErr := (&Project{Root: root, origin: root, env: env}).Setup()
	if err = errors.Join(err, setupErr); err != nil {
		t.Fatal(err)
	}
	return setup
}

var checkedStep = &workflow.Workflow{Steps: []workflow.Step{{ID: "a", Do: "Work.", Check: "Good."}}}

// cast writes each worker as RUNNER:MODEL, or RUNNER>MODEL where a route leads there.
func cast(settings engine.Settings) string {
	var names []string
	for _, w := range engine.Workers(checkedStep, settings) {
		if route := settings.Routes[w.Model]; settings.Routed(w) {
			names = append(names, fmt.Sprintf("%s>%s/%s", w.Runner, route.Provider, route.Model))
		} else {
			names = append(names, w.Runner+":"+w.Model)
		}
	}
	return strings.Join(names, " ")
}

func TestWhoWorksWithWhichModel(t *testing.T) {
	const key, lan = "DEEPSEEK_API_KEY=dummy", "providers: {lan: {base_url: 'http://127.0.0.1:1'}}\n"
	usual, _ := setUp(t, "", key).defaults()
	for name, c := range map[string]struct {
		config, env string
		Choices
		want string
	}{
		"nothing is set":             {want: "claude:"},
		"only a CLI's alias":         {Choices: Choices{Model: "opus"}, want: "claude:opus"},
		"a key":                      {env: key, want: "builtin>" + usual},
		"a key and a CLI":            {env: key, Choices: Choices{Runner: "codex"}, want: "codex:"},
		"a key and a CLI's name":     {env: key, Choices: Choices{Runner: "codex", Model: "gpt-5.5"}, want: "codex:gpt-5.5"},
		"a provider's model":         {env: key, Choices: Choices{Runner: "codex", Model: "deepseek/x"}, want: "codex>deepseek/x"},
		"the config's model":         {env: key, config: "model: deepseek/x", Choices: Choices{Runner: "codex"}, want: "codex>deepseek/x"},
		"the config's model set by":  {env: key, config: "model: deepseek/x", Choices: Choices{Runner: "codex", Model: "default", CheckRunner: "builtin"}, want: "builtin>deepseek/x codex:default"},
		"a mapped alias":             {env: key, config: "model_map: {sonnet: deepseek/x}", Choices: Choices{Runner: "claude", Model: "sonnet"}, want: "claude>deepseek/x"},
		"a configured provider":      {config: lan, Choices: Choices{Runner: "claude", Model: "qwen"}, want: "claude>lan/qwen"},
		"an alias beside a provider": {config: lan, Choices: Choices{Runner: "claude", Model: "sonnet"}, want: "claude:sonnet"},
		"the built-in verifier":      {env: key, Choices: Choices{Runner: "claude", Model: "sonnet", CheckRunner: "builtin"}, want: "builtin>" + usual + " claude:sonnet"},
		"a CLI verifier":             {env: key, Choices: Choices{Model: "x", CheckRunner: "codex"}, want: "builtin>deepseek/x codex:"},
		"a verifier's own name":      {Choices: Choices{Runner: "claude", CheckRunner: "codex", CheckModel: "gpt-5.5"}, want: "claude: codex:gpt-5.5"},
		"a model for the verifier":   {Choices: Choices{CheckModel: "ollama/x"}, want: "builtin>ollama/x claude:"},
		"a host":                     {Choices: Choices{Host: "codex"}, want: "codex: host:"},
		"a host and a key":           {env: key, Choices: Choices{Host: "codex"}, want: "builtin>" + usual + " host:"},
		"a host and a bare name":     {env: key, config: "model: x", Choices: Choices{Host: "codex"}, want: "builtin>deepseek/x host:"},
		"a host and its own name":    {env: key, config: "check_model: opus", Choices: Choices{Host: "claude"}, want: "claude:opus host:"},
		"a host and a runner":        {config: "runner: opencode", Choices: Choices{Host: "codex"}, want: "opencode:"},
		"no host":                    {env: key, config: "runner: host", want: "builtin>" + usual},
	} {
		settings, problems := setUp(t, c.config, c.env).Settings(checkedStep, c.Choices)
		if got := cast(settings); got != c.want || len(problems) > 0 {
			t.Errorf("%s: got %q and %v, want %q", name, got, problems, c.want)
		}
	}
}

func TestOnlyFlagsAndTheHostChangeWhoWorks(t *testing.T) {
	state := engine.State{Start: engine.Start{Definition: checkedStep}}
	state.Settings, _ = setUp(t, "").Settings(checkedStep, Choices{Host: "codex"})
	later := setUp(t, "runner: opencode")
	for _, c := range []struct {
		Choices
		want string
	}{
		{Choices{Host: "codex"}, "codex: host:"}, {Choices{}, "claude:"}, {Choices{Host: "opencode"}, "host: opencode:"},
		{Choices{Runner: "codex", Model: "gpt-5.5"}, "codex:gpt-5.5"}, {Choices{Host: "claude"}, "codex:gpt-5.5"},
		{Choices{Runner: "claude"}, "claude:"}, {Choices{Model: "ollama/x"}, "claude>ollama/x"},
	} {
		revised, err := later.revise(state, c.Choices)
		if revised != nil {
			state.Settings = *revised
		}
		if got := cast(state.Settings); got != c.want || err != nil {
			t.Fatalf("%+v: got %q and %v, want %q", c.Choices, got, err, c.want)
		}
	}
}

func TestWithNoHostAndNoModelTheErrorNamesBoth(t *testing.T) {
	setup := setUp(t, "")
	t.Setenv("PATH", "")
	_, problems := setup.Settings(checkedStep, Choices{Runner: workflow.HostRunner})
	if err := errors.Join(problems...); !errors.Is(err, ErrNoModel) || !strings.Contains(err.Error(), "`host`") {
		t.Error(err)
	}
}
