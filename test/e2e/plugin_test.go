//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestTheOpenCodePluginPassesEventsOnAndObeysTheAnswers(t *testing.T) {
	script, err := filepath.Abs("testdata/plugin.mjs")
	if err != nil {
		t.Fatal(err)
	}
	p := rig.NewProject(t, "")
	p.Run("ralphflow", "init", "--host", "opencode")
	p.Run("cp", ".opencode/plugins/ralphflow.js", "plugin.mjs")
	p.Run("node", script)
}
