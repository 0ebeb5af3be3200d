package lint

import (
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/workflow"
)

func parse(t *testing.T, text string) *workflow.Workflow {
	t.Helper()
	w, err := workflow.Parse("w.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func summary(tops map[string]*workflow.Workflow) string {
	var found []string
	for _, w := range Check(tops) {
		found = append(found, w.Step+" "+w.Code)
	}
	return strings.Join(found, ", ")
}

func TestWhatIsUnlikelyToBeMeantIsWarnedOf(t *testing.T) {
	for text, want := range map[string]string{
		`steps: [{id: a, run: x, on_pass: done}, {id: b, run: x}]`:                             "b unreachable",
		`steps: [{id: a, run: x, on_pass: done, on_fail: b}, {id: b, run: x, on_pass: a}]`:     "",
		`steps: [{id: a, run: x}, {id: b, run: x, on_pass: a}]`:                                "a no_path_to_done",
		`steps: [{id: a, run: x, on_pass: done, on_fail: b}, {id: b, run: x, on_pass: b}]`:     "b no_path_to_done",
		`steps: [{id: a, do: x}, {id: b, do: x, check_voting: [ok]}]`:                          "a unverified",
		`steps: [{id: a, parallel: [{id: b, do: x}]}]`:                                         "b unverified",
		`steps: [{id: a, verify: x, parallel: [{id: b, do: x}]}]`:                              "",
		`steps: [{id: a, do: "{{taks}} {{ taks }}", check: "{{vars.x}} {{item}}"}]`:            "a unknown_name, a unknown_name, a unknown_name",
		`{vars: {x: 1}, steps: [{id: a, for_each: [i], do: "{{item}}", check: "{{vars.x}}"}]}`: "",
		`steps: [{id: a, do: "${{ github.sha }} {{.Name}} {{a b}}", verify: "echo {{x}}"}]`:    "",
		`steps: [{id: a, do: x, verify: "test -s {{artifacts_dir}}/a"}]`:                       "a name_in_command",
	} {
		if got := summary(map[string]*workflow.Workflow{"w": parse(t, text)}); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestAChildMayUseWhatItsCallerGives(t *testing.T) {
	child := parse(t, `steps: [{id: c, do: "{{item}} {{vars.x}}"}]`)
	top := parse(t, `{vars: {x: 1}, steps: [{id: a, for_each: [i], workflow: child}]}`)
	top.Children = map[string]*workflow.Workflow{"child": child}
	if got := summary(map[string]*workflow.Workflow{"top": top, "child": child}); got != "c unverified" {
		t.Errorf("got %q", got)
	}
}

func TestNoBuiltinIsWarnedOf(t *testing.T) {
	sources, err := workflow.Library{}.List()
	tops := map[string]*workflow.Workflow{}
	for i := 0; i < len(sources) && err == nil; i++ {
		tops[sources[i].Name], err = workflow.Library{}.Load(sources[i])
	}
	if err != nil {
		t.Fatal(err)
	}
	if warnings := Check(tops); len(warnings) > 0 {
		t.Error(warnings)
	}
}
