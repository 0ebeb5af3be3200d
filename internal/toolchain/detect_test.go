package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

type files map[string]string

func (tree files) writeTo(t *testing.T, root string) string {
	t.Helper()
	for name, text := range tree {
		file := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func installed(programs string) func(string) bool {
	return func(name string) bool { return slices.Contains(strings.Fields(programs), name) }
}

func TestTheTestCommandFollowsFromTheProjectsFiles(t *testing.T) {
	const (
		script      = `{"scripts": {"test": "jest"}}`
		placeholder = `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`
		pyproject   = "[project]\nname = 'x'\n"
		withPytest  = pyproject + "[dependency-groups]\ndev = ['pytest']\n"
		makefile    = ".PHONY: test\ntest: build\n\t./run\n"
		discover    = "python3 -m unittest discover"
	)
	for _, tc := range []struct {
		name           string
		tree           files
		programs, want string
	}{
		{"nothing", files{"README.md": ""}, "pytest", ""},
		{"go", files{"go.mod": "", "cmd/x/main.go": "", "package.json": script, "Makefile": makefile}, "", "go test ./..."},
		{"new go module", files{"go.mod": ""}, "", "go test ./..."},
		{"go workspace", files{"go.work": "go 1.22\nuse .\nuse (\n\t./api // it (all)\n\t\"./my lib\"\n\t../other\n)\n", "api/a.go": ""}, "", "go test ./... ./api/... './my lib/...'"},
		{"rust", files{"Cargo.toml": "[package]\n"}, "", "cargo test"},
		{"rust workspace", files{"Cargo.toml": "[package]\n[workspace]\n"}, "", "cargo test --workspace"},
		{"npm", files{"package.json": "\uFEFF" + script}, "npm", "npm test"},
		{"pnpm", files{"package.json": script, "pnpm-lock.yaml": ""}, "npm pnpm", "pnpm test"},
		{"yarn", files{"package.json": script, "yarn.lock": ""}, "yarn", "yarn test"},
		{"bun", files{"package.json": script, "bun.lock": ""}, "bun", "bun run test"},
		{"declared manager", files{"package.json": `{"packageManager": "pnpm@9", "scripts": {"test": "x"}}`}, "pnpm", "pnpm test"},
		{"manager not installed", files{"package.json": script, "yarn.lock": ""}, "npm", "npm test"},
		{"no script", files{"package.json": "{}"}, "", "node --test"},
		{"npm's placeholder", files{"package.json": placeholder}, "", "node --test"},
		{"uv", files{"pyproject.toml": withPytest, "uv.lock": ""}, "uv", "uv run python -m pytest"},
		{"uv not installed", files{"pyproject.toml": withPytest, "uv.lock": ""}, "", "python3 -m pytest"},
		{"poetry", files{"pyproject.toml": withPytest, "poetry.lock": ""}, "poetry", "poetry run python -m pytest"},
		{"pytest in .venv", files{"a.py": "", ".venv/bin/python": "", ".venv/bin/pytest": ""}, "", ".venv/bin/python -m pytest"},
		{"pytest outside .venv", files{"test_a.py": "", ".venv/bin/python": ""}, "pytest", ".venv/bin/python -m unittest discover"},
		{"pytest installed", files{"a.py": ""}, "python pytest", "python -m pytest"},
		{"pytest required", files{"a.py": "", "requirements-dev.txt": "pytest>=8\n"}, "", "python3 -m pytest"},
		{"pytest imported", files{"tests/test_a.py": "import pytest\n"}, "", "python3 -m pytest"},
		{"tests as a package", files{"pyproject.toml": pyproject, "tests/__init__.py": ""}, "", discover},
		{"tests as a folder", files{"pyproject.toml": pyproject, "tests/test_a.py": ""}, "", discover + " -s tests"},
		{"just", files{"Justfile": "test *args:\n  ./run\n", "Makefile": makefile}, "just", "just test"},
		{"just not installed", files{"Justfile": "test:\n  ./run\n", "Makefile": makefile}, "", "make test"},
		{"make, two targets", files{"Makefile": "check test:\r\n\t./run\r\n"}, "", "make test"},
		{"no test target", files{"Makefile": "test := 1\ntest ::= 1\n.PHONY: test\ntest-all:\n\ttest -f a: b\n", "justfile": "test := '1'\n"}, "just", ""},
		{"package.json for tools, python", files{"package.json": placeholder, "pyproject.toml": ""}, "pytest", "python3 -m pytest"},
		{"package.json for tools, make", files{"package.json": "{}", "Makefile": makefile}, "", "make test"},
		{"pyproject.toml for tools, make", files{"pyproject.toml": "[tool.ruff]\n", "gen.py": "", "Makefile": makefile}, "pytest", "make test"},
		{"pyproject.toml for tools, node", files{"pyproject.toml": "[tool.ruff]\n", "package.json": "{}", "a.test.js": ""}, "pytest", "node --test"},
		{"go.mod for tools", files{"go.mod": "", "package.json": script, "node_modules/x/x.go": ""}, "", "npm test"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := DetectTest(tc.tree.writeTo(t, t.TempDir()), installed(tc.programs)); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestUnittestFindsATestWrittenAfterDetection(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	const test = "import unittest, calc\nclass T(unittest.TestCase):\n  def test_it(self): self.assertEqual(calc.answer, %s)\n"
	passing, failing := strings.Replace(test, "%s", "42", 1), strings.Replace(test, "%s", "41", 1)
	for name, tc := range map[string]struct{ before, after files }{
		"in the root":     {nil, files{"test_new.py": failing}},
		"in a new folder": {nil, files{"tests/test_new.py": failing}},
		"in a package":    {nil, files{"tests/__init__.py": "", "tests/test_new.py": failing}},
		"in two places":   {files{"test_a.py": passing, "tests/test_b.py": passing}, files{"tests/test_new.py": failing}},
	} {
		t.Run(name, func(t *testing.T) {
			root := tc.before.writeTo(t, files{"calc.py": "answer = 42\n"}.writeTo(t, t.TempDir()))
			cmd := exec.Command("sh", "-c", DetectTest(root, installed("python3")))
			cmd.Dir = tc.after.writeTo(t, root)
			if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "42 != 41") {
				t.Errorf("%v missed the failing test: %v\n%s", cmd.Args, err, out)
			}
		})
	}
}

func TestGlobsMatchTestsAndNotTheCodeUnderTest(t *testing.T) {
	for file, want := range map[string]bool{
		"a_test.go": true, "pkg/a_test.go": true, "crates/x/tests/it.rs": true, "src/tests.rs": true,
		"src/a.test.tsx": true, "a.spec.mjs": true, "src/__tests__/a.js": true, "test/a.js": true,
		"test_a.py": true, "tests/helpers.py": true, "app/conftest.py": true,
		"pkg/a.go": false, "src/lib.rs": false, "src/latest.ts": false, "contest.py": false, "testing.py": false,
	} {
		got := slices.ContainsFunc(TestGlobs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
		if got != want {
			t.Errorf("%s: matched is %v", file, got)
		}
	}
}
