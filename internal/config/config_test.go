package config

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/price"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

const (
	projectFile = ".ralph-flow/config.yaml"
	userFile    = "home/.config/ralphflow/config.yaml"
)

type env map[string]string

func (e env) get(name string) string { return e[name] }

// load reads the config of a project that has these files.
func load(t *testing.T, files map[string]string, vars env) (*Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return Load(".", vars.get)
}

func checkEqual(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestWithNothingSetTheDefaultsHold(t *testing.T) {
	for _, files := range []map[string]string{nil, {projectFile: ""}, {projectFile: "# later\n"}, {projectFile: "model:\nproviders:\n"}} {
		c, err := load(t, files, nil)
		if err != nil {
			t.Fatal(err)
		}
		checkEqual(t, c, &Config{
			Providers: map[string]bridge.Provider{}, Models: map[string]bridge.Model{}, Runners: map[string][]string{}, RunnerIdleTimeout: 15 * time.Minute, Commands: map[string]string{},
			Prices: map[string]price.Price{}, OutageWait: 30 * time.Minute, Sandbox: "auto", KeepCheckpoints: 20,
		})
	}
}

func TestTheEnvironmentBeatsTheProjectWhichBeatsTheUser(t *testing.T) {
	files := map[string]string{userFile: `
model: user
check_model: user
providers:
  acme: {base_url: "https://acme.example/v1", api_key_env: ACME_KEY, protocol: chat}
  x-ai: {api_key_env: OTHER_KEY}
model_map: {cheap: acme/small, big: {model: old, max_output_tokens: 5}}
commands: {test: user, lint: user, build: user}
tests: [user]
outage_wait: 1h
sandbox: required
worktree_setup: npm ci
keep_checkpoints: 5
prices:
  acme/small: {input: 1, output: "2.5"}
  acme/org/large: {input: 9, output: 9, cached_input: 9}
`, ".ralph-flow/config.yml": `
model: project
providers:
  acme: {base_url: "http://localhost:8080/v1"}
model_map: {big: {provider: acme, model: large, context_window: "128000"}}
commands: {test: project, lint: true, build: ~}
tests: "**/*_test.go"
outage_wait: 0s
sandbox: off
keep_checkpoints: 0
prices: {acme/org/large: {input: 3, output: 15, cached_input: 0}}
`}
	want := &Config{
		Model: "project", CheckModel: "user",
		Providers: map[string]bridge.Provider{
			"acme": {BaseURL: "http://localhost:8080/v1", APIKeyEnv: "ACME_KEY", Protocol: "chat"},
			"x-ai": {APIKeyEnv: "OTHER_KEY"},
		},
		Models:  map[string]bridge.Model{"cheap": {Model: "acme/small"}, "big": {Provider: "acme", Model: "large", ContextWindow: 128000}},
		Runners: map[string][]string{}, RunnerIdleTimeout: 15 * time.Minute,
		Commands: map[string]string{"test": "project", "lint": "true", "build": "user"},
		Tests:    []string{"**/*_test.go"},
		Sandbox:  "off", WorktreeSetup: "npm ci",
		Prices: map[string]price.Price{"acme/small": {Input: 1, CachedInput: 1, Output: 2.5}, "acme/org/large": {Input: 3, Output: 15}},
	}
	check := func(vars env) {
		t.Helper()
		got, err := load(t, files, vars)
		if err != nil {
			t.Fatal(err)
		}
		checkEqual(t, got, want)
	}
	check(env{"HOME": "home"})
	want.Model, want.CheckModel, want.Commands["test"] = "one", "two", "three"
	check(env{"HOME": "home", "RALPHFLOW_MODEL": "one", "RALPHFLOW_CHECK_MODEL": "two", "RALPHFLOW_TEST": "three"})
}

func TestTheMistakesOfBothFilesAreExplained(t *testing.T) {
	expected, absErr := filepath.Abs("testdata/mistakes.txt")
	src, readErr := os.ReadFile("testdata/mistakes.yaml")
	if err := errors.Join(absErr, readErr); err != nil {
		t.Fatal(err)
	}
	_, err := load(t, map[string]string{projectFile: string(src), userFile: "tests:\n  - **/*.py\n"}, env{"HOME": "home"})
	if _, ok := errors.AsType[yamlfile.Diagnostics](err); !ok {
		t.Fatalf("got %v, want diagnostics", err)
	}
	got := err.Error() + "\n"
	if *update {
		if err := os.WriteFile(expected, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(expected)
	if err != nil {
		t.Fatal(err)
	}
	checkEqual(t, got, string(want))
}

func TestAKeyInTheFileIsRefusedAndNotRepeated(t *testing.T) {
	for _, src := range []string{
		"api_key: hush-1",
		"providers: {a: hush-1}",
		"pass_env: [hush-1]",
		"pass_env: {MINE: hush-1}",
		"pass_env: MINE=hush",
		"providers: {a: {api_key: hush-1, base_url: wrong}}",
		"providers: {a: {api-key: hush-1}}",
		"providers: {a: {api_key: hush-1, api_key: hush-2}}",
		"providers: {a: {api_key: hush-1}",
		"providers: {a: {api_key_env: hush-1}}",
		"providers: {a: {api_key_env: [hush-1]}}",
		"providers: {a: {api_key_env: gsk_hush" + strings.Repeat("aB3", 12) + "}}",
		"providers:\n  a:\n    api_key_env:\n      hush-1",
		"providers:\n  a:\n\tapi_key: hush-1",
		"providers: {a: {base_url: 'https://me:hush@example.com'}}",
	} {
		_, err := load(t, map[string]string{projectFile: src}, nil)
		mistakes, _ := errors.AsType[yamlfile.Diagnostics](err)
		data, _ := json.Marshal(mistakes)
		if len(mistakes) == 0 || strings.Contains(string(data), "hush") {
			t.Errorf("%s\ngave %s", src, data)
		}
	}
}

func TestAConfigThatCannotBeReadIsAnError(t *testing.T) {
	if _, err := load(t, map[string]string{projectFile + "/inside": ""}, nil); err == nil || !strings.Contains(err.Error(), projectFile) {
		t.Errorf("got %v", err)
	}
}

func TestFoldersFollowXDGThenHome(t *testing.T) {
	inProject := []string{"/p/.ralph-flow/workflows", "/p/.opencode/ralph-flow/workflows"}
	for _, tc := range []struct {
		vars        env
		user, state string
	}{
		{env{"HOME": "/h", "XDG_CONFIG_HOME": "/c", "XDG_STATE_HOME": "/s"}, "/c/ralphflow", "/s/ralphflow"},
		{env{"HOME": "/h"}, "/h/.config/ralphflow", "/h/.local/state/ralphflow"},
		{nil, "", ""},
	} {
		checkEqual(t, UserDir(tc.vars.get), tc.user)
		checkEqual(t, StateDir(tc.vars.get), tc.state)
		want := inProject
		if tc.user != "" {
			want = append(want, tc.user+"/workflows")
		}
		checkEqual(t, WorkflowDirs("/p", tc.vars.get), want)
	}
}
