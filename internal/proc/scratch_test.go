//go:build unix

package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func getenvOf(env ...string) func(string) string {
	return func(name string) string {
		for _, entry := range env {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

func TestCachesAreMadeOnlyForInstalledToolchains(t *testing.T) {
	home := tree(t)
	folders := ScratchFolders(getenvOf("HOME="+home, "PATH="+tree(t, "go", "cargo")))
	made, _ := filepath.Glob(home + "/*")
	same(t, made, eachUnder(home, ".cache .cargo go"))
	same(t, slices.DeleteFunc(folders, func(folder string) bool { return !inside(folder, home) || !exists(folder) }),
		eachUnder(home, ".cache go/pkg/mod go/pkg/sumdb .cargo/registry .cargo/git"))
}

func TestScratchFoldersFollowTheToolchainsSettings(t *testing.T) {
	home := tree(t, ".config/go/env")
	check(os.WriteFile(home+"/.config/go/env", []byte("GOMODCACHE=/set/mod\nGOCACHE=/overridden\n"), 0o600))
	folders := ScratchFolders(getenvOf("HOME="+home, "TMPDIR=/set/tmp/", "GOCACHE=/set/go", "GOPATH=/set/first:/second",
		"XDG_CACHE_HOME=/set/xdg", "NPM_CONFIG_CACHE=/set/npm", "PNPM_HOME=/set/pnpm", "CARGO_HOME=/set/cargo"))
	same(t, slices.DeleteFunc(folders, func(folder string) bool { return !inside(folder, "/set") }),
		eachUnder("/set", "tmp xdg go mod first/pkg/sumdb npm pnpm/store cargo/registry cargo/git"))
}

func TestScratchFoldersAreNeverHomeOrPrograms(t *testing.T) {
	top := tree(t, "home/bin/a")
	check(os.Symlink("home", top+"/link"))
	home := top + "/home"
	got := ScratchFolders(getenvOf("HOME="+home, "PATH="+home+"/bin",
		"TMPDIR="+home+"/", "TMP="+top, "TEMP="+top+"/link", "GOCACHE=off", "PIP_CACHE_DIR="+home+"/bin", "UV_CACHE_DIR=/"))
	same(t, got, ScratchFolders(getenvOf("HOME="+home)))
	same(t, ScratchFolders(getenvOf()), []string{"/tmp", "/var/tmp", "/dev/shm"})
}
