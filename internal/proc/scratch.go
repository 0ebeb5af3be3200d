package proc

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// toolchain is some programs and the folders that they write in.
type toolchain struct {
	programs string
	// home, if it exists, shows that the toolchain is used though none of its
	// programs is on PATH, as with a project's ./gradlew.
	home    string
	folders []string
}

// ScratchFolders lists the temporary folders and the usual toolchains' caches.
// It creates the missing caches of those that are installed, since a command in
// a sandbox could not.
func ScratchFolders(getenv func(string) string) []string {
	path := filepath.SplitList(getenv("PATH"))
	folders := []string{"/tmp", "/var/tmp", "/dev/shm"}
	for _, t := range toolchains(getenv) {
		installed := t.installed(path)
		for _, folder := range t.folders {
			folder = filepath.Clean(folder)
			if !filepath.IsAbs(folder) || slices.Contains(folders, folder) || tooWide(folder, getenv("HOME"), path) {
				continue
			}
			if installed {
				_ = os.MkdirAll(folder, 0o700) // The tool will say what it cannot write.
			}
			folders = append(folders, folder)
		}
	}
	return folders
}

func toolchains(getenv func(string) string) []toolchain {
	home := getenv("HOME")
	cache := cmp.Or(getenv("XDG_CACHE_HOME"), under(home, ".cache"))
	data := cmp.Or(getenv("XDG_DATA_HOME"), under(home, ".local/share"))
	state := cmp.Or(getenv("XDG_STATE_HOME"), under(home, ".local/state"))
	npm := func(name string) string {
		return cmp.Or(getenv("npm_config_"+name), getenv("NPM_CONFIG_"+strings.ToUpper(name)))
	}
	goenv := goSettings(getenv)
	gopath, _, _ := strings.Cut(cmp.Or(goenv("GOPATH"), under(home, "go")), string(filepath.ListSeparator))
	cargo := cmp.Or(getenv("CARGO_HOME"), under(home, ".cargo"))
	maven := cmp.Or(getenv("MAVEN_USER_HOME"), under(home, ".m2"))
	gradle := cmp.Or(getenv("GRADLE_USER_HOME"), under(home, ".gradle"))

	return []toolchain{
		{folders: []string{getenv("TMPDIR"), getenv("TMP"), getenv("TEMP")}},
		{programs: "go pip pip3 python3 uv poetry yarn pnpm", folders: []string{cache}},
		{programs: "go", folders: []string{
			goenv("GOCACHE"), goenv("GOTMPDIR"), cmp.Or(goenv("GOMODCACHE"), under(gopath, "pkg/mod")), under(gopath, "pkg/sumdb"),
		}},
		{programs: "npm", folders: []string{cmp.Or(npm("cache"), under(home, ".npm"))}},
		{programs: "pnpm", folders: []string{
			cmp.Or(npm("store_dir"), under(getenv("PNPM_HOME"), "store"), under(data, "pnpm/store")), under(state, "pnpm"),
		}},
		{programs: "yarn", folders: []string{getenv("YARN_CACHE_FOLDER"), cmp.Or(getenv("YARN_GLOBAL_FOLDER"), under(home, ".yarn/berry"))}},
		{programs: "bun", folders: []string{
			cmp.Or(getenv("BUN_INSTALL_CACHE_DIR"), under(cmp.Or(getenv("BUN_INSTALL"), under(home, ".bun")), "install/cache")),
		}},
		{programs: "pip pip3 python3", folders: []string{getenv("PIP_CACHE_DIR")}},
		{programs: "uv", folders: []string{getenv("UV_CACHE_DIR")}},
		{programs: "poetry", folders: []string{getenv("POETRY_CACHE_DIR")}},
		{programs: "cargo", folders: append(eachUnder(cargo, "registry git"), getenv("CARGO_TARGET_DIR"))},
		{programs: "mvn", home: maven, folders: eachUnder(maven, "repository wrapper")},
		{programs: "gradle", home: gradle, folders: eachUnder(gradle, "caches wrapper daemon native jdks workers notifications .tmp")},
	}
}

func (t toolchain) installed(path []string) bool {
	for program := range strings.FieldsSeq(t.programs) {
		if slices.ContainsFunc(path, func(dir string) bool { return exists(under(dir, program)) }) {
			return true
		}
	}
	return exists(t.home)
}

// goSettings looks a variable up as go does: in the environment, then in what `go env -w` saved.
func goSettings(getenv func(string) string) func(string) string {
	config := cmp.Or(getenv("XDG_CONFIG_HOME"), under(getenv("HOME"), ".config"))
	file, _ := os.ReadFile(cmp.Or(getenv("GOENV"), under(config, "go/env")))
	saved := map[string]string{}
	for line := range strings.Lines(string(file)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		saved[name] = value
	}
	return func(name string) string { return cmp.Or(getenv(name), saved[name]) }
}

// tooWide reports whether a variable has named what is no cache: a folder of
// programs, the home folder or one that holds it.
func tooWide(folder, home string, path []string) bool {
	folder = resolved(folder)
	return inside(resolved(cmp.Or(home, "/")), folder) || slices.ContainsFunc(path, func(dir string) bool { return resolved(dir) == folder })
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}

// under is empty if folder is.
func under(folder, name string) string {
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, name)
}

func eachUnder(folder, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, under(folder, name))
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
