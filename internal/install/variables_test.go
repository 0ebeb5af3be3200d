package install

import (
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/runner"
)

func TestCodexPassesOnEverySettingAndLogin(t *testing.T) {
	needed := runner.KeyVariables()
	if _, err := config.Load(t.TempDir(), func(name string) string {
		needed = append(needed, name)
		return ""
	}); err != nil {
		t.Fatal(err)
	}
	presets, err := bridge.New(bridge.Config{Getenv: func(string) string { return "" }})
	if err != nil {
		t.Fatal(err)
	}
	// Codex gives every server HOME, and the request has the providers' keys.
	passed := slices.Concat(strings.Fields(runVariables), presets.KeyVariables(), []string{"HOME"})
	for _, name := range needed {
		if !slices.Contains(passed, name) {
			t.Errorf("a run that Codex starts would go without %s", name)
		}
	}
}
