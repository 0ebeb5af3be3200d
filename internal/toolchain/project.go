package toolchain

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	goTests     = []string{"**/*_test.go"}
	rustTests   = []string{"**/tests/**/*.rs", "**/tests.rs", "**/*_{test,tests}.rs"}
	pythonTests = []string{"**/test_*.py", "**/*_test.py", "**/{test,tests,conftest}.py", "**/{test,tests}/**/*.py"}
	nodeTests   = []string{
		"**/*{.test,.spec,_test,-test}" + nodeExtensions,
		"**/{test,test-*}" + nodeExtensions,
		"**/{test,tests,__tests__}/**/*" + nodeExtensions,
	}
)

const nodeExtensions = ".{js,jsx,cjs,mjs,ts,tsx,cts,mts}"

// ShellTests are doublestar globs for tests that are shell scripts.
var ShellTests = []string{"**/*{_test,-test,.test}.sh", "**/test_*.sh", "**/*.bats"}

// TestGlobs are doublestar globs for the test files of Go, Rust, Node, Python and the shell.
var TestGlobs = slices.Concat(goTests, rustTests, nodeTests, pythonTests, ShellTests)

// maxVisited bounds a search, for a root such as a home folder.
const maxVisited = 20000

// foreignDirs hold other people's code, or build output.
var foreignDirs = []string{"node_modules", "vendor", "venv", "site-packages", "target", "__pycache__"}

// project answers questions about a folder. What cannot be read is not there:
// detection is a guess, and the user can always name the command.
type project struct {
	root       string
	hasProgram func(name string) bool
}

// has reports whether any of the named files or folders exists.
func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(p.root, name))
		return err == nil
	})
}

// read joins the text of the files that match a glob.
func (p project) read(glob string) string {
	var texts []string
	for _, name := range p.glob(glob) {
		if text, err := os.ReadFile(filepath.Join(p.root, name)); err == nil {
			texts = append(texts, strings.TrimPrefix(string(text), "\uFEFF"))
		}
	}
	return strings.Join(texts, "\n")
}

func (p project) glob(glob string) []string {
	names, _ := doublestar.Glob(os.DirFS(p.root), glob, doublestar.WithFilesOnly())
	return names
}

// contains reports whether a file of the project's own matches any glob.
func (p project) contains(globs ...string) bool {
	found, visited := false, 0
	_ = fs.WalkDir(os.DirFS(p.root), ".", func(name string, entry fs.DirEntry, err error) error {
		visited++
		switch {
		case found || visited > maxVisited:
			return fs.SkipAll
		case err != nil || name == ".":
		case !entry.IsDir():
			found = slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
		case strings.HasPrefix(entry.Name(), ".") || slices.Contains(foreignDirs, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
	return found
}
