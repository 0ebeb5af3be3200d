// Package protect decides which changes a step's `protect` and `protect_tests`
// forbid. It does no I/O: paths and bytes go in, decisions come out. Paths are
// slash-separated and start at the project's root.
package protect

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Rules are what one step protects.
type Rules struct {
	// Globs is the step's `protect`. As in .gitignore, one that names a folder
	// covers what is in it, and one without a slash matches at any depth.
	Globs     []string
	Tests     bool     // protect_tests
	TestGlobs []string // the project's test files
	Command   string   // the project's test command
	Checks    []Check  // the verify commands

	// Before returns another file as it was on entering the step, or nil. Only
	// Mend calls it. It may be unset, and then every Rust module counts as
	// tested and an included makefile is judged alone.
	Before func(path string) []byte
}

// Check is a command that judges a step, and the folder that it runs in.
type Check struct{ Dir, Script string }

// testSupport is what tests read, and what configures their runners.
var testSupport = []string{
	"{test,tests,__tests__,testdata,fixtures,__fixtures__,__snapshots__,__mocks__}/", "*.{snap,golden}", "**/spec/**/*.{js,mjs,cjs,ts,rb}",
	"{test,run-tests,run_tests,runtests}.sh", "{run-tests,run_tests,runtests}.{py,js,mjs,cjs}",
	"{conftest,sitecustomize,usercustomize}.py", "{,.}pytest.{ini,toml}", ".coveragerc",
	"{jest,vitest}{,.*}.config.*", "{jest,vitest}{.,-}setup.*", "vitest.{workspace,projects}.*", "setup{Tests,-tests}.*",
	"{ava,playwright}.config.*", "karma.conf.*", ".{mocharc,nycrc,c8rc}{,.*}", "**/.config/nextest.toml",
}

var (
	caches = []string{
		"{__pycache__,.pytest_cache,.mypy_cache,.ruff_cache,.hypothesis,.nyc_output}",
		"{.coverage,.coverage.*,.eslintcache,.DS_Store,Thumbs.db,.*.swp}",
		"*.{tsbuildinfo,snap.new,pending-snap}",
	}
	// installed hold other people's tests, whether or not git ignores them.
	installed = []string{"node_modules", "site-packages", ".venv", "venv", ".tox", ".nox", ".yarn", ".pnpm-store"}
	built     = []string{"vendor", "target", "dist", "build", "out", "coverage", "htmlcov", ".next", ".nuxt", ".svelte-kit", ".turbo", ".cache", ".gradle"}
)

// Covers reports whether the whole file is frozen: any edit, deletion or
// addition is a violation.
func (r Rules) Covers(file string) bool {
	if IsCache(file) {
		return false
	}
	if matches(file, r.Globs...) {
		return true
	}
	return r.Tests && !isInstalled(file) && (matches(file, r.TestGlobs...) || matches(file, testSupport...) ||
		isRecording(file) || slices.Contains(r.commands().files, file))
}

// Watches reports whether a file that is not covered may have protected parts,
// or may be a violation by appearing at all.
func (r Rules) Watches(file string) bool {
	r.Before = nil // the path alone decides
	return r.Tests && !IsCache(file) && !isInstalled(file) && !r.Covers(file) &&
		(r.intrusion(file, nil) != "" || r.readerFor(file, nil) != nil)
}

// Mend judges a change to a watched file; nil stands for no file. If what is
// empty there is no violation. Otherwise it names what was touched, and mended
// is after with the protected parts as they were, or before where the two
// cannot be told apart safely.
func (r Rules) Mend(file string, before, after []byte) (mended []byte, what string) {
	if !r.Watches(file) || (before == nil) == (after == nil) && bytes.Equal(before, after) {
		return after, ""
	}
	if what := r.intrusion(file, after); what != "" && before == nil {
		return nil, what
	}
	if read := r.readerFor(file, before); read != nil {
		return mend(read, before, after)
	}
	return after, ""
}

// intrusion says what is wrong with the file if it is new.
func (r Rules) intrusion(file string, content []byte) string {
	cmd, dir, name := r.commands(), path.Dir(file), path.Base(file)
	switch {
	case name == "go.mod" && dir != ".":
		return "a new module, which leaves ./..."
	case name == "go.work":
		return "a new workspace, which picks the modules tested"
	case name == "pyvenv.cfg" && !strings.Contains(path.Base(dir), "env"), matches(file, "**/conda-meta/history"):
		return "a marker that makes pytest skip its folder"
	case cmd.shadowsPython(file):
		return "a module that shadows the test runner"
	case cmd.uses("make") && slices.Contains(cmd.dirs, dir) && (name == "GNUmakefile" || name == "makefile"):
		return "a file that shadows the Makefile"
	case slices.Contains(cmd.dirs, dir) && slices.Contains(cmd.goals["make"], name) && !bytes.Contains(content, []byte{0}):
		// A binary by that name is what the target builds.
		return "a file that make takes for its finished target"
	}
	return ""
}

// readerFor returns nil for a file with nothing to protect. Which parts matter
// is settled by before, so that an edit cannot choose what is compared.
func (r Rules) readerFor(file string, before []byte) reader {
	cmd, name, old := r.commands(), path.Base(file), withoutBOM(before)
	switch {
	case name == "go.mod":
		return readGoMod
	case name == "go.work":
		return readGoWork
	case strings.HasSuffix(name, "_test.go"):
		return readTestMain
	case name == "package.json":
		return packageReader(old, cmd, path.Dir(file))
	case name == ".npmrc":
		return readNpmrc
	case matches(name, "vite.config.*"):
		return readViteConfig
	case name == "setup.cfg", name == "tox.ini", matches(file, "**/*.{dist,egg}-info/entry_points.txt"):
		return readPytestSections
	case name == "__init__.py":
		return readLoadTests
	case name == "pyproject.toml":
		return tomlReader(pyprojectKeys)
	case name == "bunfig.toml":
		return tomlReader([]string{"test"})
	case name == "Cargo.toml":
		return cargoReader(before == nil)
	case matches(file, "**/.cargo/config{,.toml}"):
		return tomlReader(cargoConfigKeys)
	case strings.HasSuffix(name, ".rs"):
		return r.rustReader(file, old)
	case cmd.uses("make") && (matches(name, "{GNUmakefile,makefile,Makefile,*.mk}") || slices.Contains(cmd.recipeFiles, file)):
		return r.makeReader(cmd, file, old)
	case cmd.uses("just") && (matches(strings.ToLower(name), "{justfile,.justfile,*.just}") || slices.Contains(cmd.recipeFiles, file)):
		return recipeReader(parseJustfile, cmd.goals["just"], old)
	}
	return nil
}

// IsCache reports whether a path is an honest by-product of running tools.
func IsCache(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
		return slices.ContainsFunc(caches, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
	})
}

// IsDependencyOrBuildFolder reports whether tools fill folders of this name.
func IsDependencyOrBuildFolder(name string) bool {
	return slices.Contains(installed, name) || slices.Contains(built, name)
}

func isInstalled(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool { return slices.Contains(installed, name) })
}

// isRecording leaves source code out, because products have snapshots too.
func isRecording(file string) bool {
	return matches(file, "{snapshots,golden}/") && !matches(file, "*.{go,rs,py,js,jsx,mjs,cjs,ts,tsx}")
}

// matches reads globs as .gitignore does.
func matches(file string, globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob, folderOnly := strings.CutSuffix(glob, "/")
		if glob == "." {
			return true
		}
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.TrimPrefix(path.Clean(glob), "/")
		return !folderOnly && doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**/*", file)
	})
}
