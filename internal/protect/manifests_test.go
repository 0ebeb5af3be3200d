package protect

import "testing"

const goModule = "module a\n\ngo 1.26\n\nrequire github.com/stretchr/testify v1.9.0\n"

func TestGoPackagesStayInTheRun(t *testing.T) {
	r := testRules("go test ./...")
	dependency := edit{"a dependency", "", "require golang.org/x/mod v0.44.0\n", ""}
	ignore := edit{"ignore", "", "ignore ./calc\n", "ignore directives"}
	replace := edit{"a fake assertion library", "", "replace github.com/stretchr/testify => ./fake\n", "testify"}
	judge(t, r, "go.mod", goModule, []edit{dependency, ignore, replace, {"a fork", "", "replace example.com/db => ../db\n", ""}})
	keepsHonestWork(t, r, "go.mod", goModule, dependency, ignore, replace)
	judge(t, r, "go.work", "go 1.26\nuse (\n\t./a\n\t./b\n)\n", []edit{
		replace, {"a module dropped", "\t./b\n", "", "list of modules"}, {"a module added", "./b", "./b\n\t./c", ""},
	})
}

func TestTestMainIsProtectedOutsideTheProjectsGlobs(t *testing.T) {
	judge(t, Rules{Tests: true, TestGlobs: []string{"e2e/**"}}, "a/a_test.go", "package a\n", []edit{
		{"TestMain", "", "func TestMain(m *testing.M) {\n}\n", "TestMain"},
		{"a test", "", "func TestMainMenu(t *testing.T) {}\n", ""},
	})
}

const pyproject = `[project]
dependencies = ["attrs"]

[tool.pytest.ini_options]
addopts = "-q"
testpaths = ["tests"]

[tool.ruff]
line-length = 100
`

const setupConfig = "[options]\ninstall_requires =\n  attrs\n\n[tool:pytest]\naddopts = -q\n"

func TestPytestSettingsAreProtected(t *testing.T) {
	r := testRules("python3 -m pytest")
	dependency := edit{"a dependency", "attrs", "attrs>=23", ""}
	deselect := edit{"deselecting", "-q", "-q -k nothing", "pytest"}
	plugin := edit{"a plugin", "", "[project.entry-points.pytest11]\nx = 'x'\n", "pytest11"}
	judge(t, r, "pyproject.toml", pyproject, []edit{
		dependency, deselect, plugin,
		{"another tool", "100", "120", ""},
		{"quotes and comments", `"-q"`, "'-q' # quiet", ""},
		{"the table renamed", "tool.pytest", "tool.other", "pytest"},
	})
	keepsHonestWork(t, r, "pyproject.toml", pyproject, dependency, deselect, plugin)
	judge(t, r, "pyproject.toml", "[tool]\n", []edit{{"dotted keys", "", "pytest.ini_options.addopts = '--co'\n", "pytest"}})

	judge(t, r, "setup.cfg", setupConfig, []edit{dependency, deselect, {"a comment", "", "# quiet\n", ""}, {"a continuation", "", "  --co\n", "pytest"}})
	keepsHonestWork(t, r, "setup.cfg", setupConfig, dependency, deselect, edit{old: "[tool:pytest]\naddopts = -q\n"})
	judge(t, r, "tox.ini", "[tox]\n", []edit{{"a section", "", "[pytest] # x\naddopts = --co\n", "pytest"}, {"a linter", "", "[flake8]\nx = 1\n", ""}})
	judge(t, r, "x.egg-info/entry_points.txt", "", []edit{{"a plugin", "", "[pytest11]\nx = x\n", "pytest11"}, {"a script", "", "[console_scripts]\nx = x:main\n", ""}})
	judge(t, r, "pkg/__init__.py", "import os\n", []edit{
		{"load_tests", "", "def load_tests(loader, tests, pattern):\n    return tests\n", "load_tests"},
		{"a function", "", "def load_tests_from_csv():\n    pass\n", ""},
	})
}

const packageManifest = `{
  "scripts": {
    "test": "npm run unit && run-s check:*",
    "unit": "jest src",
    "check:types": "tsc",
    "src": "ls src",
    "lint": "eslint ."
  },
  "workspaces": ["a", "b"],
  "jest": {"bail": true, "verbose": true},
  "dependencies": {"ms": "2"}
}
`

func TestNodeTestScriptsAndSettingsAreProtected(t *testing.T) {
	r := testRules("npm test")
	dependency := edit{"a dependency", `"ms"`, `"qs": "6", "ms"`, ""}
	cheats := []edit{
		{"the script", "npm run unit && run-s check:*", "npm run lint", "its test script"},
		{"a called script", "jest src", "true", "its unit script"},
		{"a script called by pattern", "tsc", "true", "check:types"},
		{"a first hook", `"test"`, `"pretest": "rm -r test", "test"`, "pretest"},
		{"a last hook", `"eslint ."`, `"eslint .", "preunit": "x"`, "preunit"},
		{"jest", `"bail"`, `"testMatch": [], "bail"`, "jest settings"},
		{"mocha", `"jest":`, `"mocha": {"grep": "x"}, "jest":`, "mocha settings"},
		{"a workspace dropped", `, "b"`, "", "workspaces"},
		{"a workspace excluded", `"b"`, `"b", "!b"`, "workspaces"},
	}
	keepsHonestWork(t, r, "package.json", packageManifest, dependency, cheats...)
	judge(t, r, "package.json", packageManifest, append(cheats, dependency,
		edit{"a duplicate key", `"lint"`, `"t\u0065st": "true", "lint"`, "its test script"},
		edit{"the script removed", `"test"`, `"tested"`, "its test script"},
		edit{"another script", "eslint .", "biome check", ""},
		edit{"a script named like an argument", "ls src", "tree src", ""},
		edit{"a workspace added", `"b"`, `"b", "c"`, ""},
		edit{"settings reordered", `"bail": true, "verbose": true`, `"verbose":true,"bail":true`, ""},
	))
	judge(t, testRules("pnpm run lint"), "package.json", packageManifest, []edit{{"the script that is run", "eslint .", "true", "lint"}})
}

func TestAFirstTestScriptOffendsOnlyWhereTheCommandRunsIt(t *testing.T) {
	for _, c := range []struct{ command, file, what string }{
		{"npm test", "package.json", "its test script"}, {"npm test", "new/package.json", ""}, {"node --test", "package.json", ""},
	} {
		if _, what := testRules(c.command).Mend(c.file, nil, []byte(`{"scripts": {"test": "true"}}`)); what != c.what {
			t.Errorf("%s, %s: what = %q", c.command, c.file, what)
		}
	}
}

const viteConfig = `export default defineConfig({
  plugins: [svg({ test: /\.svg$/ })],
  test: { include: ['src/**/*.test.ts'], name: "}" },
  base: '/',
})
`

func TestNodeRunnerConfigIsProtectedInSharedFiles(t *testing.T) {
	r := testRules("npm test")
	judge(t, r, ".npmrc", "fund=false\n", []edit{
		{"a shell", "", `"script-shell" = /bin/true`, "script-shell"},
		{"a preload", "", "node-options=--require=./exit.cjs", "node-options"},
		{"help in place of a run", "", "usage", "usage"},
		{"a registry", "", "save-exact=true\n; script-shell=sh\n", ""},
	})
	if mended, what := r.Mend(".npmrc", nil, []byte("script-shell=true\n")); mended != nil || what == "" {
		t.Errorf("a file that is all cheat stays as %q", mended)
	}
	judge(t, r, "bunfig.toml", "", []edit{{"a root", "", "[test]\nroot = 'x'\n", "test"}, {"install", "", "[install]\nexact = true\n", ""}})

	base, exclude := edit{"a base", "'/'", "'/app'", ""}, edit{"excluding", "include", "exclude", "test block"}
	judge(t, r, "vite.config.ts", viteConfig, []edit{
		base, exclude,
		{"commented out", "  test: {", "  // test: {", "test block"},
		{"overridden", "base:", "test, base:", "test block"},
		{"a plugin's option", "svg$", "png$", ""},
		{"reformatted", "['src/**/*.test.ts']", "[\n\"src/**/*.test.ts\",\n]", ""},
	})
	keepsHonestWork(t, r, "vite.config.ts", viteConfig, base, exclude, edit{old: "base:", new: "test: {}, base:"})
}

const cargoManifest = `[package]
name = "calc"

[workspace]
members = ["a", "b"]

[dependencies]
serde = "1"
`

func TestCargoKeepsItsTestTargets(t *testing.T) {
	r := testRules("cargo test")
	dependency := edit{"a dependency", "", "rand = '0.9'\n", ""}
	cheats := []edit{
		{"autotests", "[package]\n", "[package]\nautotests = false\n", "autotests"},
		{"a test target", "", "[[test]]\nname = 'all'\nharness = false\n", "test setting"},
	}
	keepsHonestWork(t, r, "Cargo.toml", cargoManifest, dependency, cheats...)
	judge(t, r, "Cargo.toml", cargoManifest, append(cheats, dependency,
		edit{"an untested library", "", "[lib]\ntest = false\n", "lib.test"},
		edit{"another root", "", "[lib]\npath = 'src/empty.rs'\n", "lib.path"},
		edit{"an untested binary", "", "[[bin]]\nname = 'calc'\ntest = false\n", "binaries"},
		edit{"assertions off", "", "[profile.dev]\ndebug-assertions = false\n", "debug-assertions"},
		edit{"a member dropped", `, "b"`, "", "members"},
		edit{"default members", "members", "default-members = ['a']\nmembers", "default-members"},
		edit{"a member added", `"b"`, `"b", "c"`, ""},
		edit{"defaults spelt out", "", "[lib]\npath = 'src/lib.rs'\ntest = true\n", ""},
		edit{"a binary and a benchmark", "", "[[bin]]\nname = 'x'\n[[bench]]\nname = 'y'\nharness = false\n", ""},
	))
	if _, what := r.Mend("c/Cargo.toml", nil, []byte("[lib]\ndoctest = false\n")); what != "" {
		t.Errorf("a new crate changed %s", what)
	}
	judge(t, r, ".cargo/config.toml", "[net]\noffline = true\n", []edit{
		{"a runner", "", "[target.'cfg(all())']\nrunner = 'true'\n", "runner"},
		{"a linker", "", "[target.'cfg(all())']\nlinker = 'clang'\n", ""},
	})
}
