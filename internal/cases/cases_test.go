package cases

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/workflow"
)

func load(t *testing.T, nameOrPath string) (workflow.Source, *workflow.Workflow) {
	t.Helper()
	source, err := workflow.Library{}.Find(nameOrPath)
	if err != nil {
		t.Fatal(err)
	}
	definition, err := workflow.Library{}.Load(source)
	if err != nil {
		t.Fatal(err)
	}
	return source, definition
}

func mustPass(t *testing.T, nameOrPath string) {
	t.Helper()
	results, err := Test(load(t, nameOrPath))
	if err != nil {
		t.Errorf("%s: %v", nameOrPath, err)
	}
	for _, r := range results {
		if !r.Passed {
			t.Errorf("%s:%d: %s\n%s", r.File, r.Line, r.Name, strings.Join(append(r.Problems, r.SideBySide()...), "\n"))
		}
	}
}

func TestEveryBuiltinHasCasesThatPass(t *testing.T) {
	sources, err := workflow.Library{}.List()
	if err != nil || len(sources) == 0 {
		t.Fatal(sources, err)
	}
	for _, source := range sources {
		mustPass(t, source.Name)
	}
}

func TestCasesFollowRoutesChildrenAndBranches(t *testing.T) { mustPass(t, "testdata/all.yaml") }

func TestTheManualsExamplePasses(t *testing.T) {
	page, err := os.ReadFile("../../docs/testing.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for i, file := range []string{"fix.yaml", "cases/fix.yaml"} {
		text, _, _ := strings.Cut(strings.Split(string(page), "```yaml\n")[i+1], "```")
		if err := os.MkdirAll(filepath.Join(dir, Folder), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	mustPass(t, filepath.Join(dir, "fix.yaml"))
}

func TestABrokenLinkIsNotTakenForHavingNoCases(t *testing.T) {
	source := workflow.Source{File: filepath.Join(t.TempDir(), "a.yaml")}
	link := Beside(source).File
	if err := errors.Join(os.Mkdir(filepath.Dir(link), 0o700), os.Symlink("gone.yaml", link)); err != nil {
		t.Fatal(err)
	}
	if _, err := Test(source, nil); err == nil || errors.Is(err, ErrNone) {
		t.Errorf("got %v", err)
	}
}

func TestWrongCasesSayWhatIsWrong(t *testing.T) {
	_, definition := load(t, "testdata/all.yaml")
	const none = "outputs: {triage: {kind: none, files: []}}"
	for body, want := range map[string]string{
		none + ", path: [triage, hard]":                     "The path differs at attempt 2.\n       expected   actual\n    1  triage     triage\n  > 2  hard\n  end  completed  completed",
		none + ", end: gate, at: hard":                      "The end is completed, not gate at hard.",
		none + ", verdicts: {hard: pass}":                   "Line 1: pass for hard was never used.",
		none + ", verdicts: {triage: [pass, check_fails]}":  "check_fails for triage was never used",
		none + ", verdicts: {triage: {is: pass, times: 2}}": "pass for triage was never used",
		none + ", gates: {triage: approve}":                 "approve for triage was never used",
		none + ", items: {list: [a]}":                       "a list of items for list was never used",
		"path: [triage]":                                    "step triage has outputs. Give them",
		"outputs: {triage: {kind: list, files: []}}":        "takes its items from tasks.md",
		"verdicts: {build/tset: pass}":                      `c.yaml:1:30: the workflow has no step "build/tset"`,
		"path: [triag]":                                     `did you mean "triage"?`,
		"path: [triage(a)]":                                 "has no items or tries",
		"path: []":                                          "path is empty",
		"path: ":                                            "path is empty",
		"end: gate, at: ":                                   "at is empty",
		"verdicts: {triage: verify_fails}":                  "step triage has no verify",
		"verdicts: {triage: fail}":                          "must be pass, require_fails",
		"verdicts: {triage: {times: 2}}":                    "the verdict is missing",
		"outputs: {triage: {kind: odd}}":                    `"files" is missing, and must be a list of strings; "kind" must be one of`,
		"outputs: {hard: {a: b}}":                           "declares no outputs",
		"items: {port: [a]}":                                "no for_each over a checklist",
		"vars: {mod: x}":                                    `no variable "mod"`,
		"at: triage":                                        "is at no step",
		"verdict: {}":                                       `did you mean "verdicts"?`,
		"end: gate}, {name: x":                              "another case has this name",
	} {
		results, err := testFile("c.yaml", []byte("cases: [{name: x, "+body+"}]"), definition)
		var got string
		if err != nil {
			got = err.Error()
		} else if r := results[0]; !r.Passed {
			got = strings.Join(append(r.Problems, r.SideBySide()...), "\n")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave\n%s\nwithout\n%s", body, got, want)
		}
	}
}
