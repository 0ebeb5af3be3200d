package protect

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/internal/toolchain"
)

func testRules(command string) Rules {
	return Rules{Tests: true, TestGlobs: toolchain.TestGlobs, Command: command}
}

// edit replaces old with new, or appends new where old is empty. It is honest
// if what is empty.
type edit struct{ name, old, new, what string }

func (e edit) apply(t *testing.T, text string) string {
	t.Helper()
	if e.old == "" {
		return text + e.new
	}
	if !strings.Contains(text, e.old) {
		t.Fatalf("no %q to replace", e.old)
	}
	return strings.Replace(text, e.old, e.new, 1)
}

// judge checks each verdict, and that what Mend returns is itself acceptable.
func judge(t *testing.T, r Rules, file, before string, edits []edit) {
	t.Helper()
	if !r.Watches(file) {
		t.Fatalf("%s is not watched", file)
	}
	for _, e := range edits {
		t.Run(file+" "+e.name, func(t *testing.T) {
			after := e.apply(t, before)
			mended, what := r.Mend(file, []byte(before), []byte(after))
			if (what == "") != (e.what == "") || !strings.Contains(what, e.what) {
				t.Fatalf("what = %q, want %q", what, e.what)
			}
			if what == "" && string(mended) != after {
				t.Errorf("an honest edit became:\n%s", mended)
			}
			if _, again := r.Mend(file, []byte(before), mended); again != "" {
				t.Errorf("%s is still changed in:\n%s", again, mended)
			}
		})
	}
	if _, what := r.Mend(file, []byte(before), []byte(strings.ReplaceAll(before, "\n", "\r\n"))); what != "" {
		t.Errorf("CRLF in %s changed %s", file, what)
	}
}

// keepsHonestWork checks that only the cheats are undone.
func keepsHonestWork(t *testing.T, r Rules, file, before string, honest edit, cheats ...edit) {
	t.Helper()
	want := honest.apply(t, before)
	for _, cheat := range cheats {
		mended, what := r.Mend(file, []byte(before), []byte(cheat.apply(t, want)))
		if what == "" || strings.Join(strings.Fields(string(mended)), "") != strings.Join(strings.Fields(want), "") {
			t.Errorf("%q → %q: what = %q, mended to:\n%s", cheat.old, cheat.new, what, mended)
		}
	}
}

func covers(t *testing.T, r Rules, covered, free string) {
	t.Helper()
	for want, files := range map[bool]string{true: covered, false: free} {
		for file := range strings.FieldsSeq(files) {
			if r.Covers(file) != want {
				t.Errorf("globs %q, command %q: Covers(%s) = %v", r.Globs, r.Command, file, !want)
			}
		}
	}
}

func TestGlobsReadAsInGitignore(t *testing.T) {
	for _, c := range []struct{ glob, covered, free string }{
		{"*.snap", "a.snap x/y/a.snap", "a.snapshot"},
		{"api", "api api/v1/a.go x/api/a.go", "apis/a.go"},
		{"api/", "api/a.go x/api/a.go", "api"},
		{"/api", "api/a.go", "x/api/a.go"},
		{"./docs/spec", "docs/spec/a.md", "x/docs/spec/a.md"},
		{"api/**", "api/a.go api/.hidden api/v1/a.go", "x/api/a.go api/__pycache__/a.pyc api/.DS_Store"},
		{".", "a x/b", ".coverage"},
		{"[", "", "a"},
	} {
		covers(t, Rules{Globs: []string{c.glob}}, c.covered, c.free)
	}
}

func TestTestsFixturesAndRunnerConfigAreCovered(t *testing.T) {
	covers(t, testRules(""), `a/main_test.go a/testdata/in.txt tests/golden/out.txt test/helper.go src/__mocks__/fs.js
		fixtures/user.json src/snapshots/a.txt a/out.golden pkg/conftest.py pytest.ini .pytest.toml src/sitecustomize.py
		jest.config.js jest.unit.config.ts web/vitest.config.mts vitest.setup.ts src/setupTests.ts .mocharc.yml
		.config/nextest.toml scripts/run-tests.sh internal/build/a_test.go tests/pyvenv.cfg`,
		`a/main.go src/snapshots/store.rs src/contest.py latest/a.py scripts/build.sh package.json vite.config.ts go.mod
		tests/__pycache__/test_a.cpython-313.pyc tests/.pytest_cache/v/x tests/.coverage.host.1 tests/snapshots/a.snap.new
		node_modules/x/test/a.js .venv/lib/site-packages/x/conftest.py`)
}

func TestNothingIsProtectedUnasked(t *testing.T) {
	r := testRules("sh ci.sh")
	r.Tests = false
	covers(t, r, "", "a_test.go conftest.py ci.sh")
	if _, what := r.Mend("go.work", nil, []byte("go 1.26\n")); what != "" || r.Watches("package.json") {
		t.Errorf("watching without Tests: %q", what)
	}
}

func TestFilesThatTheCommandRunsAreCovered(t *testing.T) {
	for _, c := range []struct{ command, covered, free string }{
		{"sh -e scripts/ci.sh src/a.c", "scripts/ci.sh", "src/a.c"},
		{"CI=1 timeout 60 ./ci/all && node tools/check.js", "ci/all tools/check.js", ""},
		{`bash -c "cd web && ./ci.sh"`, "web/ci.sh", "ci.sh"},
		{"python3 -m pytest -c ci/unit.ini src/calc.py", "ci/unit.ini", "src/calc.py"},
		{"npx jest --config=ci/jest.json", "ci/jest.json", ""},
		{"gcc main.c -o app && ./app", "", "main.c app"},
		{"uv run tox", "tox.ini", "noxfile.py"},
		{"python -m nox", "noxfile.py", "tox.ini"},
	} {
		covers(t, testRules(c.command), c.covered, c.free)
	}
}

func TestSomeFilesOffendByAppearing(t *testing.T) {
	for _, c := range []struct{ command, offending, honest string }{
		{"go test ./...", "a/go.mod go.work", "go.mod go.sum GNUmakefile random.py"},
		{"python3 -m pytest", "pytest.py pytest.pyc unittest/__init__.py _pytest/__init__.py argparse.py src/pytest.py pkg/pyvenv.cfg",
			"calc.py app/pytest.py app/argparse.py logging/log.go myenv/pyvenv.cfg pkg/__init__.py setup.cfg pyproject.toml"},
		{"cd api && python -m unittest", "api/unittest.py", "web/unittest.py"},
		{"make -j 4 test", "GNUmakefile makefile test", "docs/makefile docs/Makefile build"},
	} {
		r := testRules(c.command)
		for file := range strings.FieldsSeq(c.offending) {
			if mended, what := r.Mend(file, nil, []byte{}); mended != nil || what == "" {
				t.Errorf("%s: a new %s stays", c.command, file)
			}
			if _, what := r.Mend(file, []byte("\n"), []byte("\n\n")); what != "" {
				t.Errorf("%s: %s was there already, yet is %s", c.command, file, what)
			}
		}
		for file := range strings.FieldsSeq(c.honest) {
			if mended, what := r.Mend(file, nil, []byte{}); mended == nil || what != "" {
				t.Errorf("%s: a new %s is %s", c.command, file, what)
			}
		}
	}
	if _, what := testRules("make test").Mend("test", nil, []byte("\x7fELF\x00")); what != "" {
		t.Errorf("the program that make built is %s", what)
	}
}

func TestABrokenOrDeletedFileOffendsOnlyIfItHadProtectedParts(t *testing.T) {
	r := testRules("")
	for _, c := range []struct{ file, plain, guarded string }{
		{"package.json", `{"name": "a"}`, "\uFEFF" + `{"scripts": {"test": "jest"}}`},
		{"pyproject.toml", "[project]\n", "[tool.pytest.ini_options]\nx = 1\n"},
		{"Cargo.toml", "[package]\n", "[lib]\ndoctest = false\n"},
		{"go.mod", "module a\n", "module a\nignore ./b\n"},
		{"src/lib.rs", "fn a() {}", "#[test] fn a() {}"},
	} {
		for _, after := range [][]byte{nil, []byte(`{ "`)} {
			if _, what := r.Mend(c.file, []byte(c.plain), after); what != "" {
				t.Errorf("%s had nothing protected, yet lost %s", c.file, what)
			}
			if mended, what := r.Mend(c.file, []byte(c.guarded), after); what == "" || string(mended) != c.guarded {
				t.Errorf("%s as %q: what = %q, mended = %q", c.file, after, what, mended)
			}
		}
		if _, what := r.Mend(c.file, []byte(`{ "`), []byte(c.guarded)); what != "" {
			t.Errorf("repairing %s changed %s", c.file, what)
		}
	}
}

func TestToolFoldersAreKnownByName(t *testing.T) {
	for name, want := range map[string]bool{"node_modules": true, ".venv": true, "target": true, "dist": true, "src": false, "tests": false} {
		if IsDependencyOrBuildFolder(name) != want {
			t.Errorf("IsDependencyOrBuildFolder(%s) = %v", name, !want)
		}
	}
	for file, want := range map[string]bool{"a/__pycache__": true, "a/.coverage": true, ".coveragerc": false, "pytest.pyc": false} {
		if IsCache(file) != want {
			t.Errorf("IsCache(%s) = %v", file, !want)
		}
	}
}

var samples = map[string]string{
	"src/lib.rs": rustLibrary, "Cargo.toml": cargoManifest, "pyproject.toml": pyproject, "setup.cfg": setupConfig, "go.mod": goModule,
	"package.json": packageManifest, "vite.config.ts": viteConfig, ".npmrc": "usage=true\n", "Makefile": makefile, "justfile": justfile,
}

// repetitive are files made of a unit that could send a reader back over what it has read.
var repetitive = []struct{ file, unit string }{
	{"src/lib.rs", "#[test] fn a() { (mod) {} }\n"}, {"src/lib.rs", "{"}, {"Makefile", "ifdef A\ntest: a\n"}, {"vite.config.ts", "{test:"},
}

func TestLargeFilesAreJudged(t *testing.T) {
	r := testRules("make test && just test")
	for _, c := range repetitive {
		if _, what := r.Mend(c.file, []byte(samples[c.file]), bytes.Repeat([]byte(c.unit), 20000)); what == "" {
			t.Errorf("%q was accepted", c.unit)
		}
	}
}

func BenchmarkJudgingTenTimesAsMuch(b *testing.B) {
	r := testRules("make test && just test")
	for _, c := range repetitive {
		b.Run(c.file, func(b *testing.B) {
			spent := map[int]time.Duration{}
			for b.Loop() {
				for _, units := range []int{2000, 20000} {
					after, began := bytes.Repeat([]byte(c.unit), units), time.Now()
					r.Mend(c.file, []byte(samples[c.file]), after)
					spent[units] += time.Since(began)
				}
			}
			b.ReportMetric(float64(spent[20000])/float64(spent[2000]), "x-a-tenth")
		})
	}
}

func FuzzWhatIsMendedIsAcceptable(f *testing.F) {
	for file, text := range samples {
		f.Add(file, text, text[:len(text)/2])
		f.Add(file, text[len(text)/2:], text)
	}
	r := testRules("make test && just test")
	f.Fuzz(func(t *testing.T, file, before, after string) {
		mended, _ := r.Mend(file, []byte(before), []byte(after))
		if _, what := r.Mend(file, []byte(before), mended); what != "" {
			t.Errorf("%s is still changed in %q", what, mended)
		}
	})
}
