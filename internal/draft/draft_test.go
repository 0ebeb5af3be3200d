package draft

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ralphflow/ralphflow/internal/driver"
)

const (
	valid  = "steps: [{id: a, run: x}]\n"
	folder = ".ralph-flow/workflows/"
)

// newShelf returns an empty project, and the folder above it, which is the user's home.
func newShelf(t *testing.T) (*Shelf, string) {
	t.Helper()
	home := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(home, "project/.ralph-flow"), 0o777))
	t.Chdir(filepath.Join(home, "project"))
	project, err := driver.Open(t.Context(), ".", driver.Env{"HOME=" + home, "PATH=" + os.Getenv("PATH")})
	must(t, err)
	return &Shelf{Project: project}, home
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)))
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestSavingKeepsTheFilesPlaceModeAndLineBreaks(t *testing.T) {
	s, _ := newShelf(t)
	const path = ".opencode/ralph-flow/workflows/旧.yml"
	write(t, path, "\uFEFF# one\r\n# two\nsteps: []\r\n")
	must(t, os.Chmod(path, 0o764))
	file, err := s.Open("旧")
	must(t, err)
	if file.Text != "# one\n# two\nsteps: []\n" {
		t.Errorf("the text is %q", file.Text)
	}
	file, err = s.Save("旧", file.Version, file.Text+"# three\n")
	must(t, err)
	_, err = s.Save("旧", file.Version, file.Text+"# four\n")
	must(t, err)
	holds(t, path, "\uFEFF# one\r\n# two\nsteps: []\r\n# three\r\n# four\r\n")
	info, _ := os.Stat(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); info.Mode() != 0o764 || len(entries) != 1 {
		t.Errorf("the mode is %v, and the folder has %v", info.Mode(), entries)
	}
}

func TestNobodysWorkIsOverwritten(t *testing.T) {
	s, _ := newShelf(t)
	write(t, folder+"w.yml", valid)
	file, err := s.Open("w")
	must(t, err)
	if _, err := s.Create("w", "mine"); !errors.Is(err, ErrExists) {
		t.Errorf("hiding w.yml: %v", err)
	}

	var pages sync.WaitGroup
	results := make([]error, 4)
	for i := range results {
		pages.Go(func() { _, results[i] = s.Save("w", file.Version, strings.Repeat("#", i+1)) })
	}
	pages.Wait()
	winner := slices.Index(results, nil)
	for i, err := range results {
		if i != winner && !errors.Is(err, ErrChanged) {
			t.Errorf("save %d of the same version: %v", i, err)
		}
	}
	holds(t, folder+"w.yml", strings.Repeat("#", winner+1))

	must(t, os.Remove(folder+"w.yml"))
	if _, err := s.Save("w", file.Version, "mine"); !errors.Is(err, ErrChanged) {
		t.Errorf("saving a removed file: %v", err)
	}
}

func TestOnlyWorkflowFilesOfTheProjectAreWritten(t *testing.T) {
	s, home := newShelf(t)
	for _, name := range []string{"", ".", "..", "../config", "/tmp/x", `a\b`, ".hidden", "-flag", "a.yaml", "a\n", strings.Repeat("a", 61)} {
		if _, err := s.Create(name, valid); err == nil || !strings.Contains(err.Error(), "cannot name a workflow") {
			t.Errorf("creating %q: %v", name, err)
		}
	}
	if _, err := s.Create("big", strings.Repeat("#", 1<<20+1)); err == nil {
		t.Error("a file that nothing can read was saved")
	}

	outside := filepath.Join(home, ".config/ralphflow/workflows")
	write(t, outside+"/mine.yaml", valid)
	for _, name := range []string{"mine", "tdd"} {
		if _, err := s.Save(name, "", "changed"); err == nil {
			t.Errorf("%s was saved in place", name)
		}
	}
	must(t, os.Symlink("../../.config/ralphflow/workflows", filepath.Clean(folder)))
	if _, err := s.Create("new", valid); err == nil {
		t.Error("a file was made through a link to a folder outside")
	}
	must(t, os.Remove(folder[:len(folder)-1]))

	write(t, "compose.yaml", valid)
	write(t, folder+"locked.yaml", valid)
	must(t, errors.Join(os.Chmod(folder+"locked.yaml", 0o444), os.Symlink("../../compose.yaml", folder+"in.yaml"),
		os.Symlink("../../../.config/ralphflow/workflows/mine.yaml", folder+"out.yaml"), os.Symlink("nowhere", folder+"broken.yaml")))
	for name, want := range map[string]string{"in": "is a link", "locked": "read-only", "out": "no link out", "broken": "", "../../compose": ""} {
		file, _ := s.Open(name)
		if _, err := s.Save(name, file.Version, "changed"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("saving %s: %v, want %q", name, err, want)
		}
		if _, err := s.Create(name, "changed"); err == nil {
			t.Errorf("%s was replaced", name)
		}
	}
	holds(t, "compose.yaml", valid)
	holds(t, outside+"/mine.yaml", valid)
	if entries, _ := os.ReadDir(outside); len(entries) != 1 {
		t.Errorf("the user's folder has %v", entries)
	}
}

func TestACopyInTheProjectTakesThePlaceOfItsOriginal(t *testing.T) {
	s, home := newShelf(t)
	write(t, home+"/.config/ralphflow/workflows/mine.yaml", valid)
	write(t, folder+"gbk.yaml", "\xd6\xd0")
	file, err := s.Open("tdd")
	must(t, err)
	_, err = s.Create("tdd", file.Text)
	must(t, err)
	listed, err := s.List()
	must(t, err)
	got := map[string]string{}
	for _, summary := range listed {
		got[summary.Name] = summary.Origin + " " + strings.Join(summary.Steps, ",") + summary.Problem
	}
	for name, want := range map[string]string{"tdd": "project red,green,refactor", "loop": "builtin loop", "mine": "user a", "gbk": "project gbk is not UTF-8"} {
		if !strings.HasPrefix(got[name], want) {
			t.Errorf("%s is listed as %q, want %q", name, got[name], want)
		}
	}
}

func TestAReviewPlacesEachProblemAndDrawsWhatItCan(t *testing.T) {
	s, _ := newShelf(t)
	write(t, folder+"child.yaml", "steps: [{id: c, workflow: w}]")
	var many strings.Builder
	for i := range mostDrawn + 1 {
		fmt.Fprintf(&many, "\n- {id: s%d, run: x}", i)
	}
	for text, want := range map[string]string{
		valid: "graph",
		"steps: [{id: a, run: x, verify: {use: lint}}]":                                    "graph warning",
		"steps:\n- id: a\n  run: x\n  on_fail: z\n":                                        "graph :a.on_fail",
		"steps:\n- id: a\n  parallel:\n  - id: b\n    workflow: nope\n  max_fail_count: x": "graph :b.workflow :a.max_fail_count",
		"steps: [{id: a, run: x, race: 1}, {id: b, run: x}]":                               "graph :a.",
		"steps: [{id: a, workflow: child}]":                                                "graph child.yaml:.",
		"steps: [{id: a, run: x}, {id: a, run: x}]":                                        ":a.",
		"steps: [{id: a, for_each: 1, on_pass: [[], 2, {to: [a]}], verify: [[]]}]":         "graph :a.",
		"steps: []":                "graph :.steps",
		"vars: {a b: c}\n" + valid: "graph :.vars",
		"steps:" + many.String():   "warning",
		"steps: [":                 ":.",
	} {
		review, err := s.Review("w", text)
		must(t, err)
		var got []string
		if review.Graph != nil {
			got = append(got, "graph")
		}
		if len(review.Warnings) > 0 {
			got = append(got, "warning")
		}
		for _, p := range review.Problems {
			got = append(got, p.File+":"+p.Step+"."+p.Field)
		}
		if got := strings.Join(slices.Compact(got), " "); got != want {
			t.Errorf("%q: got %q, want %q: %+v %v", text, got, want, review.Problems, review.Warnings)
		}
	}
}

func TestAReviewWarnsOfWhatDoctorWould(t *testing.T) {
	s, _ := newShelf(t)
	const unreachable = "steps: [{id: a, run: x, on_pass: done}, {id: b, run: x}]"
	write(t, folder+"w.yaml", unreachable)
	write(t, folder+"child.yaml", unreachable)
	write(t, folder+"caller.yaml", "vars: {given: x}\nsteps: [{id: c, workflow: w}]")
	for text, want := range map[string][]string{
		valid:                               nil,
		unreachable:                         {"workflow w, step b: it is unreachable"},
		"steps: [{id: a, workflow: child}]": {"workflow child, step b: it is unreachable"},
		"steps: [{id: a, do: '{{vars.given}} {{vars.other}}'}]": {"workflow w, step a: it passes unverified", "workflow w, step a: {{vars.other}} is unknown"},
	} {
		review, err := s.Review("w", text)
		must(t, err)
		got := slices.DeleteFunc(review.Warnings, func(warning string) bool { return strings.HasPrefix(warning, "no model is configured") })
		if !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
