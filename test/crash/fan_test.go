//go:build unix

package crash

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

// Each item's command can be run twice, and all of them clash in one file.
const fanningOut = `steps:
  - id: each
    for_each: {checklist: tasks.md}
    max_parallel: 3
    protect: [kept]
    run: touch "$RALPHFLOW_ITEM"; test "$RALPHFLOW_ITEM" = d || { echo "$RALPHFLOW_ITEM" >>all; sort -u -o all all; }
    verify: test -f "$RALPHFLOW_ITEM"
  - id: both
    parallel:
      - {id: left, run: touch left, verify: test -f left}
      - {id: right, race: 2, run: touch right, verify: test -f right}`

func TestAFanKilledAtAnyMomentLosesAndLeavesNothing(t *testing.T) {
	start := []string{"start", "w.yaml", "--commit"}
	newProject := func(t *testing.T) *rig.Project {
		p := rig.NewProject(t, "")
		p.Write("w.yaml", fanningOut)
		p.Write("tasks.md", "- [ ] a\n- [ ] b\n- [ ] c\n- [ ] d\n")
		p.Run("sh", "-ec", "git init -q; git add -A; git commit -qm first")
		return p
	}
	outcome := func(p *rig.Project) string {
		return p.Run("sh", "-ec", `git status --short -- ':!.ralph-flow'; git ls-tree -r HEAD; cat all tasks.md
			git worktree list | wc -l; ls -A "$HOME"/.local/state/ralphflow/branches`)
	}
	calm := newProject(t)
	began := time.Now()
	calm.Run("ralphflow", start...)
	length, want := time.Since(began), outcome(calm)

	killAtRandom(t, 2, *kills/2, length, func(t *testing.T, kill func(*exec.Cmd)) {
		p := newProject(t)
		kill(p.Command("ralphflow", start...))
		if status, err := p.Command("ralphflow", "status", "--json").Output(); err != nil {
			p.Run("ralphflow", start...)
		} else if !strings.Contains(string(status), `"status":"completed","step"`) {
			p.Run("ralphflow", "continue")
		}
		if got := outcome(p); got != want {
			t.Errorf("got:\n%s\nwant:\n%s\n%s", got, want, p.Run("ralphflow", "logs"))
		}
	})
}
