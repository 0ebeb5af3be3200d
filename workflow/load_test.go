package workflow

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// calling returns a workflow whose steps call the names, one on each line from the second.
func calling(names ...string) string {
	src := []byte("steps:\n")
	for i, name := range names {
		src = fmt.Appendf(src, "- {id: s%d, workflow: %s}\n", i, name)
	}
	return string(src)
}

func mustLoad(t *testing.T, name string) *Workflow {
	t.Helper()
	w, err := library.Load(mustFind(t, name))
	if err != nil {
		t.Fatal(err)
	}
	checkSurvivesJSON(t, w)
	return w
}

func checkLoadFails(t *testing.T, name string, want ...string) []Diagnostic {
	t.Helper()
	_, err := library.Load(mustFind(t, name))
	checkPositioned(t, err)
	mistakes, _ := errors.AsType[Diagnostics](err)
	var got []string
	for _, d := range mistakes {
		got = append(got, fmt.Sprintf("%s:%d:%d: %s", d.File, d.Line, d.Column, d.Message))
	}
	checkEqual(t, got, want)
	return mistakes
}

func TestChildrenComeFromBesideTheTopFileAndThenTheLibrary(t *testing.T) {
	enterFolderWith(t, map[string]string{
		"my flows/top.yaml": calling("构建", "shared", "loop"),
		"my flows/构建.yml":   "description: beside\n" + smallest,
		"my flows/idle.yml": "steps: [",
		"first/构建.yaml":     "description: library\n" + smallest,
		"first/shared.yaml": calling("构建", "deep"),
		"second/deep.yaml":  smallest,
	})
	children := mustLoad(t, "my flows/top.yaml").Children
	checkEqual(t, slices.Sorted(maps.Keys(children)), []string{"deep", "loop", "shared", "构建"})
	checkEqual(t, children["构建"].Description, "beside")
	checkEqual(t, children["shared"], mustParse(t, calling("构建", "deep")))
}

func TestTheMistakesOfEveryFileAreReportedAtOnce(t *testing.T) {
	enterFolderWith(t, map[string]string{
		"first/top.yaml":   calling("biuld", "build", "torn", "build", "link") + "colour: red\n",
		"first/build.yaml": calling("gone") + "stall_after: -1\n",
		"first/torn.yaml":  "steps:\n\t- id: a\n",
	})
	if err := os.Symlink("nowhere", "first/link.yaml"); err != nil {
		t.Fatal(err)
	}
	mistakes := checkLoadFails(t, "top",
		`first/top.yaml:2:22: there is no workflow "biuld"`,
		`first/top.yaml:6:22: the workflow "link" cannot be read`,
		`first/top.yaml:7:1: unknown key "colour" at the top level`,
		`first/build.yaml:2:22: there is no workflow "gone"`,
		`first/build.yaml:3:14: stall_after must be a whole number, 0 or more`,
		`first/torn.yaml:2:1: the line is indented with a tab`,
	)
	if !strings.HasPrefix(mistakes[0].Hint, `did you mean "build"?`) {
		t.Errorf("the hint is %q", mistakes[0].Hint)
	}
}

func TestACycleIsShownWhereItCloses(t *testing.T) {
	enterFolderWith(t, map[string]string{
		"first/top.yaml": calling("a"), "first/a.yaml": calling("b"), "first/b.yaml": calling("a", "top"),
		"first/tdd.yaml": calling("tdd"),
	})
	checkLoadFails(t, "top",
		"first/b.yaml:2:22: a workflow cannot call itself: a → b → a",
		"first/b.yaml:3:22: a workflow cannot call itself: top → a → b → top",
	)
	checkLoadFails(t, "tdd", "first/tdd.yaml:2:22: a workflow cannot call itself: tdd → tdd")
}

// ladder has the workflows w0 to w6, each of which calls the next from many steps.
func ladder(callsEach int) map[string]string {
	files := map[string]string{"first/w6.yaml": smallest}
	for i := range 6 {
		files[fmt.Sprintf("first/w%d.yaml", i)] = calling(slices.Repeat([]string{fmt.Sprint("w", i+1)}, callsEach)...)
	}
	return files
}

func TestChildrenGoFiveLevelsDeepByTheLongestWay(t *testing.T) {
	files := ladder(1)
	files["first/w0.yaml"] = calling("w5", "w1")
	enterFolderWith(t, files)
	checkEqual(t, len(mustLoad(t, "w1").Children), 5)
	checkLoadFails(t, "w0", "first/w5.yaml:2:22: workflows are nested more than 5 deep: w0 → w1 → w2 → w3 → w4 → w5 → w6")
}

func TestChildrenThatCanBeReachedInCountlessWaysStillLoad(t *testing.T) {
	enterFolderWith(t, ladder(1000))
	checkEqual(t, len(mustLoad(t, "w1").Children), 5)
}
