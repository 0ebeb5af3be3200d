package agentcli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func clientsFolder(tb testing.TB) string {
	tb.Helper()
	bin := tb.TempDir()
	for name := range programs {
		if err := os.Symlink(programPath(name), filepath.Join(bin, name)); err != nil {
			tb.Fatal(err)
		}
	}
	return bin
}

// WithRunners returns a git project that has the three clients on its PATH, and
// their home folder. The provider "openai" is at upstream.
func WithRunners(t *testing.T, upstream string) (project, home *rig.Project) {
	t.Helper()
	if err := packages.CheckIsolation(); err != nil {
		t.Fatal(err)
	}
	bin, tools := clientsFolder(t), filepath.Dir(rig.Binary)
	home = &rig.Project{TB: t, Dir: t.TempDir()}
	// A login shell would bring the machine's PATH back, and plugins wait for a network that is not there.
	home.Write(".codex/config.toml", "allow_login_shell = false\nfeatures.plugins = false\n")
	project = &rig.Project{TB: t, Dir: t.TempDir(), Env: append(rig.Env(home.Dir, upstream),
		"PATH="+bin+string(filepath.ListSeparator)+tools, "SHELL="+filepath.Join(tools, "bash"), "TMPDIR="+t.TempDir(), "OPENCODE_DISABLE_LSP_DOWNLOAD=1")}
	project.Run("git", "init", "-q")
	return project, home
}
