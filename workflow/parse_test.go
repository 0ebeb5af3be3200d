package workflow

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

func mustParse(t *testing.T, src string) *Workflow {
	t.Helper()
	w, err := Parse("test.yaml", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	checkSurvivesJSON(t, w)
	return w
}

func checkSurvivesJSON(t *testing.T, w *Workflow) {
	t.Helper()
	frozen, err := json.Marshal(w)
	if err != nil {
		t.Fatal(err)
	}
	if len(frozen) > yamlfile.MaxSize {
		return
	}
	withoutChildren := *w
	withoutChildren.Children, withoutChildren.Agents = nil, nil
	again, err := Parse("frozen.json", frozen)
	if err != nil || !reflect.DeepEqual(again, &withoutChildren) {
		t.Fatalf("%s\nread back as %+v, %v", frozen, again, err)
	}
}

func checkEqual(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func readFile(t testing.TB, file string) []byte {
	t.Helper()
	src, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return src
}

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return files
}

const (
	hour     = Duration(time.Hour)
	halfHour = hour / 2
)

func TestDefaultsAreFilledIn(t *testing.T) {
	got := mustParse(t, `
manual_phase:
vars: {}
steps:
  - {id: a, desc: First, do: Work, check: " ", model: [], verify: ~, dir: ./}
  - {id: b, run: make, on_pass: null}
`)
	checkEqual(t, got, &Workflow{Description: "First", Budget: Budget{Attempts: 200}, StallAfter: 3, Steps: []Step{
		{ID: "a", Desc: "First", Do: "Work", OnPass: Routes{{To: "b"}}, OnFail: Routes{{To: "a"}}, MaxFailCount: 3, Timeout: hour},
		{ID: "b", Run: "make", OnPass: Routes{{To: Done}}, OnFail: Routes{{To: "b"}}, MaxFailCount: 3, Timeout: hour},
	}})
}

const everyKey = `
description: Everything
needs_task: yes
isNewOpen: true
auto_reset: on
vars: {version: 1.10, day: 2026-01-02, none: ~}
manual_phase: 设计.do, जाँच.check,
manual_step: [设计, 设计]
budget: {attempts: "50"}
x-shared: &shared {max_fail_count: 010, timeout: 5m}
steps:
  - <<: *shared
    id: 设计
    desc: 写设计
    do: |
      Use {{vars.undeclared}}.
    input: the task
    output: a design
    require: {use: test}
    verify:
      - go vet ./...
      - {use: test, expect: fail, timeout: 90s, retries: 2}
    check: It is sound
    on_pass: done
    on_fail: जाँच
    model: [cheap, {providerID: acme, modelID: big/one}]
    check_model: {providerID: acme, modelID: judge}
    dir: ./api//v1/
    timeout: 2h
    x-note: free
  - {id: जाँच, run: true, verify: false}
`

func TestEveryKeyIsRead(t *testing.T) {
	want := &Workflow{
		Description: "Everything",
		NeedsTask:   true,
		Vars:        map[string]string{"version": "1.10", "day": "2026-01-02", "none": ""},
		ManualPhase: []string{"设计.do", "जाँच.check"},
		ManualStep:  []string{"设计"},
		Budget:      Budget{Attempts: 50},
		StallAfter:  3,
		Steps: []Step{{
			ID: "设计", Desc: "写设计", Do: "Use {{vars.undeclared}}.\n", Input: "the task", Output: "a design",
			Require: []Command{{Use: "test", Expect: ExpectPass, Timeout: halfHour}},
			Verify: []Command{
				{Run: "go vet ./...", Expect: ExpectPass, Timeout: halfHour},
				{Use: "test", Expect: ExpectFail, Timeout: Duration(90 * time.Second), Retries: 2},
			},
			Check: "It is sound", OnPass: Routes{{To: Done}}, OnFail: Routes{{To: "जाँच"}}, MaxFailCount: 10, Reset: true,
			Models: []string{"cheap", "acme/big/one"}, CheckModel: "acme/judge", Dir: "api/v1", Timeout: 2 * hour,
		}, {
			ID: "जाँच", Run: "true", Verify: []Command{{Run: "false", Expect: ExpectPass, Timeout: halfHour}},
			OnPass: Routes{{To: Done}}, OnFail: Routes{{To: "जाँच"}}, MaxFailCount: 3, Reset: true, Timeout: hour,
		}},
	}
	checkEqual(t, mustParse(t, everyKey), want)
	checkEqual(t, mustParse(t, string(savedOnWindows([]byte(everyKey)))), want)
}

func savedOnWindows(src []byte) []byte {
	return []byte("\uFEFF" + strings.ReplaceAll(string(src), "\n", "\r\n"))
}

func TestEachMistakeIsExplained(t *testing.T) {
	for _, file := range glob(t, "testdata/bad/*.yaml") {
		name, expected := filepath.Base(file), strings.TrimSuffix(file, ".yaml")+".txt"
		t.Run(name, func(t *testing.T) {
			src := readFile(t, file)
			for _, saved := range [][]byte{src, savedOnWindows(src)} {
				w, err := Parse(name, saved)
				if _, ok := errors.AsType[Diagnostics](err); !ok || w != nil {
					t.Fatalf("got %+v, %v", w, err)
				}
				got := err.Error() + "\n"
				if *update {
					if err := os.WriteFile(expected, []byte(got), 0o644); err != nil {
						t.Fatal(err)
					}
					return
				}
				if want := string(readFile(t, expected)); got != want {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
			}
		})
	}
}

func TestAHugeWorkflowThatIsWrongThroughoutGetsAShortReport(t *testing.T) {
	var src strings.Builder
	src.WriteString("steps:\n")
	for i := range 15000 {
		fmt.Fprintf(&src, "- {id: s%d, do: x, on_fail: t%[1]d}\n", i)
	}
	_, err := Parse("huge.yaml", []byte(src.String()))
	if err == nil || len(err.Error()) > 64<<10 || !strings.HasSuffix(err.Error(), "and 14900 more from here on") {
		t.Errorf("got %.500v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everyKey))
	f.Add([]byte(judged))
	for _, file := range append(glob(f, "testdata/bad/*.yaml"), glob(f, "builtin/*.yaml")...) {
		f.Add(readFile(f, file))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		w, err := Parse("fuzz.yaml", src)
		if err == nil {
			checkSurvivesJSON(t, w)
			return
		}
		checkPositioned(t, err)
		if strings.ContainsAny(err.Error(), "\x00\x1b\r") {
			t.Errorf("control characters in %q", err)
		}
	})
}

func checkPositioned(t *testing.T, err error) {
	t.Helper()
	ds, _ := errors.AsType[Diagnostics](err)
	if len(ds) == 0 {
		t.Fatalf("got %v, want diagnostics", err)
	}
	for _, d := range ds {
		if d.Line < 1 || d.Column < 1 || d.Message == "" {
			t.Errorf("incomplete diagnostic %+v", d)
		}
	}
}
