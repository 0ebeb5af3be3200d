//go:build e2e

package browser

import (
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/browser"
)

func TestAWorkflowBuiltInTheEditorRuns(t *testing.T) {
	p, model := newProject(t, "do write greeting.txt hello\ndo done\ncheck pass")
	browser.Drive(p, "editor-build.mjs")
	if asked := strings.Join(model.Requests("do"), ""); !strings.Contains(asked, "Write greeting.txt: say hello") {
		t.Errorf("the agent was not given the prompt from the form:\n%s", asked)
	}
}

func TestTheEditorChangesOnlyWhatWasEditedAndLosesNoWork(t *testing.T) {
	p, _ := newProject(t, "")
	browser.Drive(p, "editor-change.mjs")
}

func TestAnEditThatLandsDuringAClickTakesNothingAway(t *testing.T) {
	p, _ := newProject(t, "")
	p.Write(".ralph-flow/workflows/w.yaml", "steps:\n  - id: a\n    run: one\n  - id: b\n    run: two\n    on_fail: a\n")
	browser.Drive(p, "editor-click.mjs")
}
