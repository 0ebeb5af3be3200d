//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestEachShippedTaskFailsAtItsStartAndPassesWithItsSolution(t *testing.T) {
	t.Parallel()
	suite, err := filepath.Abs("../../evals/small")
	if err != nil {
		t.Fatal(err)
	}
	p := rig.NewProject(t, "")
	// Debian's python3 is there; a version manager's shim would need the user's home.
	p.Env = append(p.Env, "PATH="+filepath.Dir(rig.Binary)+":/usr/bin")
	out := p.Run("ralphflow", "eval", suite, "--check")
	if sound, impossible := strings.Count(out, "is sound"), strings.Count(out, "impossible"); sound != 10 || impossible != 4 {
		t.Errorf("%d tasks are sound and %d impossible:\n%s", sound, impossible, out)
	}
}
