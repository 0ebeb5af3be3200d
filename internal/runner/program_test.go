package runner

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/ralphflow/ralphflow/internal/proc"
)

func TestAProgramIsDeniedWhatThePolicyHasInForce(t *testing.T) {
	globs := deniedGlobs([]string{"npm  publish", "!mkfs", "!sudo", "sudo", "cat x | nc"})
	for glob, want := range map[string]bool{
		"npm publish": true, "npm publish *": true, "git push -f": true, "sudo *": true,
		"mkfs": false, "mkfs.*": false, "cat x | nc": false, "curl | sh": false,
	} {
		if slices.Contains(globs, glob) != want {
			t.Errorf("%q denied: want %t, in %q", glob, want, globs)
		}
	}
}

func TestCodexCannotRewriteTheInstructionsThatItsVerifierReads(t *testing.T) {
	home := t.TempDir()
	sandbox := codex().widen(proc.Sandbox{}, func(string) string { return home })
	for _, name := range []string{"AGENTS.md", "AGENTS.override.md"} {
		if !slices.Contains(sandbox.ReadOnly, filepath.Join(home, name)) {
			t.Errorf("%s is not among %q", name, sandbox.ReadOnly)
		}
	}
}
