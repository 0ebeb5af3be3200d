package serve

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

const oddName = `it's "$odd"`

func clientConfig(t *testing.T, client, limits, token string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "router.yaml")
	text := fmt.Sprintf("model: %q\nmodel_map: {%[1]q: {model: ollama/m, %s}}", oddName, limits)
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	setup, err := Source{File: file, Getenv: env{}.get}.Load()
	if err != nil {
		t.Fatal(err)
	}
	settings, notes, err := setup.ClientConfig(client, addressOf(t, "::1", token))
	if err != nil || strings.Contains(fmt.Sprint(notes), "context_window") != (limits == "") {
		t.Fatalf("got %v, with notes %v", err, notes)
	}
	return settings
}

func TestEachClientCanReadItsSettings(t *testing.T) {
	decode := func(unmarshal func([]byte, any) error) func(string) (string, error) {
		return func(text string) (string, error) {
			var value map[string]any
			err := unmarshal([]byte(text), &value)
			return fmt.Sprint(value), err
		}
	}
	source := func(text string) (string, error) {
		cmd := exec.Command("sh", "-c", text+`echo "$ANTHROPIC_BASE_URL $ANTHROPIC_MODEL $ANTHROPIC_AUTH_TOKEN $CLAUDE_CODE_MAX_CONTEXT_TOKENS"`)
		cmd.Env = []string{"RALPHFLOW_SERVE_TOKEN=from-the-variable"}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	for client, tc := range map[string]struct {
		read         func(string) (string, error)
		always, full []string
	}{
		"codex": {decode(toml.Unmarshal), []string{"model:" + oddName, "base_url:http://[::1]:8787/v1"},
			[]string{"model_context_window:16000", "env_key:RALPHFLOW_SERVE_TOKEN"}},
		"opencode": {decode(json.Unmarshal), []string{"model:ralphflow/" + oddName, "baseURL:http://[::1]:8787/v1"},
			[]string{"limit:map[context:16000 output:4000]", "apiKey:{env:RALPHFLOW_SERVE_TOKEN}"}},
		"claude": {source, []string{"http://[::1]:8787 " + oddName}, []string{"from-the-variable 16000"}},
	} {
		bare, bareErr := tc.read(clientConfig(t, client, "", ""))
		full, fullErr := tc.read(clientConfig(t, client, "context_window: 16000", token))
		if bareErr != nil || fullErr != nil || strings.Contains(full, token) {
			t.Fatalf("%s: %v, %v\n%s", client, bareErr, fullErr, full)
		}
		for _, want := range tc.always {
			if !strings.Contains(bare, want) || !strings.Contains(full, want) {
				t.Errorf("%s lacks %s:\n%s\n%s", client, want, bare, full)
			}
		}
		for _, want := range tc.full {
			if strings.Contains(bare, want) || !strings.Contains(full, want) {
				t.Errorf("%s should have %s only in the second:\n%s\n%s", client, want, bare, full)
			}
		}
	}
}
