package cases

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
	"github.com/ralphflow/ralphflow/workflow"
)

// The words of the answers that have none of their own.
const (
	someOutputs = "a set of outputs"
	someItems   = "a list of items"
)

var (
	fileSchema    = yamlfile.Schema{Place: "in a file of cases", Keys: []string{"cases"}}
	caseSchema    = yamlfile.Schema{Place: "on a case", Keys: []string{"name", "task", "vars", "verdicts", "outputs", "items", "gates", "path", "end", "at"}}
	verdictSchema = yamlfile.Schema{Place: "on a verdict", Keys: []string{"is", "reason", "times", "same_files"}}

	verdicts = []string{pass, requireFails, doFails, verifyFails, checkFails, blocked, noVerdict, providerError}
	ends     = []string{
		string(engine.Completed), string(engine.PauseGate), string(engine.PauseMaxFailures), string(engine.PauseStalled),
		string(engine.PauseBlocked), string(engine.PauseBudget), string(engine.PauseProviderError), string(engine.PauseCheckError),
	}
)

// testCase can be run once, which uses up its answers.
type testCase struct {
	name, task                      string
	line                            int
	vars                            map[string]string
	verdicts, outputs, items, gates answers
	expected                        Course
}

// reader checks a file against the workflow that it tests.
type reader struct{ definition *workflow.Workflow }

func parse(name string, src []byte, definition *workflow.Workflow) (all []testCase, err error) {
	f, err := yamlfile.Parse(name, src)
	if err != nil {
		return nil, err
	}
	list := f.Root().Object(fileSchema).Get("cases")
	if len(list.Items()) == 0 {
		list.Fail("the file has no cases", "list them under `cases:`, each with a name and the path that it expects")
	}
	named := map[string]bool{}
	for _, v := range list.Items() {
		o := v.Object(caseSchema)
		c := reader{definition}.testCase(o)
		if c.name == "" {
			v.Fail("the case has no name", "say what it shows, as in `name: a failed check is tried again`")
		} else if named[c.name] {
			o.Get("name").Fail("another case has this name", "say what is different about this one")
		}
		all, named[c.name] = append(all, c), true
	}
	if err := f.Err(); err != nil {
		return nil, err
	}
	return all, nil
}

func (r reader) testCase(o yamlfile.Object) testCase {
	c := testCase{
		name: o.Get("name").Word(), task: o.Get("task").Word(), line: o.Line(), vars: r.vars(o.Get("vars")),
		verdicts: r.answers(o.Get("verdicts"), each(readVerdict)), outputs: r.answers(o.Get("outputs"), each(readOutputs)),
		items: r.answers(o.Get("items"), readItems), gates: r.answers(o.Get("gates"), each(readGate)),
		expected: Course{End: o.Get("end").Choice(ends...)},
	}
	for _, v := range o.Get("path").Items() {
		at, _ := r.place(v)
		c.expected.Path = append(c.expected.Path, at.String())
	}
	// An expectation with nothing after it would pass whatever happens.
	for _, key := range []string{"path", "end", "at"} {
		if !o.Key(key).Absent() && len(o.Get(key).Items()) == 0 {
			o.Key(key).Fail(key+" is empty", "say what is expected, or leave "+key+" out")
		}
	}
	if v := o.Get("at"); !v.Absent() {
		at, _ := r.place(v)
		if c.expected.At = at.String(); c.expected.End == string(engine.Completed) {
			o.Key("at").Fail("a run that has completed is at no step", "say why it pauses there, as in `end: gate`")
		}
	}
	return c
}

func (r reader) vars(v yamlfile.Value) map[string]string {
	vars, declared := map[string]string{}, map[string]string{}
	maps.Copy(vars, r.definition.Vars)
	maps.Copy(declared, vars)
	for _, child := range r.definition.Children {
		maps.Copy(declared, child.Vars)
	}
	for _, e := range v.Entries() {
		if _, ok := declared[e.Name]; !ok {
			e.Key.FailUnknown("the workflow has no variable "+yamlfile.Quote(e.Name), e.Name, "its vars", slices.Sorted(maps.Keys(declared)))
		}
		vars[e.Name] = e.Value.Text()
	}
	return vars
}

// place returns a nil step for one that the workflow does not have.
func (r reader) place(v yamlfile.Value) (place, *workflow.Step) {
	at := placeOf(v.Word())
	if chain := r.definition.Follow(at.step); chain != nil {
		if at.item != "" && !slices.ContainsFunc(chain, func(l workflow.Link) bool { return l.Step.ForEach != nil || l.Step.Race > 0 }) {
			v.Fail("step "+at.step+" has no items or tries", "write only "+at.step)
		}
		return at, chain[len(chain)-1].Step
	}
	if v.IsScalar() || v.Absent() { // Word has reported anything else.
		v.FailUnknown("the workflow has no step "+yamlfile.Quote(at.step), at.step, "its steps", r.paths(r.definition, "", nil))
	}
	return at, nil
}

// paths stops at a number that is enough for a hint: children that share children multiply.
func (r reader) paths(w *workflow.Workflow, prefix string, paths []string) []string {
	const enough = 500
	for path, step := range w.Paths() {
		paths = append(paths, prefix+path)
		if child := r.definition.Children[step.Workflow]; child != nil && len(paths) < enough {
			paths = r.paths(child, prefix+path+"/", paths)
		}
	}
	return paths
}

func (r reader) answers(v yamlfile.Value, read func(yamlfile.Value, *workflow.Step) []answer) answers {
	all := answers{}
	for _, e := range v.Entries() {
		if e.Value.Absent() {
			e.Key.Fail(yamlfile.Quote(e.Name)+" has no answer", "give one, or remove the line")
		} else if at, step := r.place(e.Key); step != nil {
			all[at] = append(all[at], read(e.Value, step)...)
		}
	}
	return all
}

// each reads one answer, or a list of them.
func each(read func(yamlfile.Value, *workflow.Step) answer) func(yamlfile.Value, *workflow.Step) []answer {
	return func(v yamlfile.Value, step *workflow.Step) (all []answer) {
		for _, item := range v.Items() {
			a := read(item, step)
			a.line, a.times = item.Line(), max(a.times, 1)
			all = append(all, a)
		}
		return all
	}
}

func readVerdict(v yamlfile.Value, step *workflow.Step) (a answer) {
	if v.IsMap() {
		o := v.Object(verdictSchema)
		a = answer{reason: o.Get("reason").Text(), times: o.Get("times").Int(1, 1, mostAttempts), sameFiles: o.Get("same_files").Bool()}
		v = o.Get("is")
	}
	if v.Absent() {
		v.Fail("the verdict is missing", "write a word, or a map such as {is: verify_fails, times: 3}")
	}
	a.word = v.Choice(verdicts...)
	if key := lacks(step, a.word); key != "" {
		v.Fail(fmt.Sprintf("%s cannot happen: step %s has no %s", a.word, step.ID, key), "")
	}
	return a
}

// lacks returns the key that a step would need for a verdict to be possible.
func lacks(step *workflow.Step, verdict string) string {
	judged := len(step.Jury(workflow.Verifier{})) > 0
	switch {
	case verdict == requireFails && len(step.Require) == 0:
		return "require"
	case verdict == verifyFails && len(step.Verify) == 0:
		return "verify"
	case (verdict == checkFails || verdict == noVerdict) && !judged:
		return "check"
	case verdict == doFails && step.Do == "" && step.Run == "":
		return "do or run"
	case verdict == blocked && step.Do == "":
		return "do"
	case verdict == providerError && step.Do == "" && !judged:
		return "do or check"
	}
	return ""
}

func readGate(v yamlfile.Value, _ *workflow.Step) answer {
	if v.Absent() {
		v.Fail("the answer is missing", "write approve, reject or continue")
	}
	return answer{word: v.Choice(approve, reject, goOn)}
}

// readOutputs holds them to the same rules as those that an agent writes.
func readOutputs(v yamlfile.Value, step *workflow.Step) answer {
	if len(step.Outputs) == 0 {
		v.Fail("step "+step.ID+" declares no outputs", "")
		return answer{}
	}
	o := v.Object(yamlfile.Schema{Place: "among the outputs of " + step.ID, Keys: slices.Sorted(maps.Keys(step.Outputs))})
	written := map[string]any{}
	for name, output := range step.Outputs {
		if value := o.Get(name); !value.Absent() {
			written[name] = readOutput(value, output)
		}
	}
	data, _ := json.Marshal(written) // Each value is text or came from JSON.
	values, err := step.Outputs.Read(data)
	if err != nil {
		v.Fail(strings.ReplaceAll(err.Error(), "\n", "; "), "")
	}
	return answer{word: someOutputs, outputs: values}
}

func readOutput(v yamlfile.Value, output workflow.Output) any {
	switch output.Type {
	case "list":
		return texts(v)
	case "boolean":
		return v.Bool()
	case "number":
		var number float64
		if json.Unmarshal([]byte(v.Word()), &number) == nil {
			return number
		}
	}
	return v.Text()
}

// readItems reads one list, or a list of them.
func readItems(v yamlfile.Value, step *workflow.Step) (all []answer) {
	if step.ForEach.File() == "" {
		v.Fail("step "+step.ID+" has no for_each over a checklist or a prd", "a list that is a step's output goes under outputs")
	}
	lists := v.Items()
	if len(lists) == 0 || !lists[0].IsList() {
		lists = []yamlfile.Value{v}
	}
	for _, list := range lists {
		if len(list.Items()) > workflow.MaxItems {
			list.Fail(fmt.Sprintf("there are more than %d items", workflow.MaxItems), "no run takes more")
		}
		all = append(all, answer{line: list.Line(), word: someItems, times: 1, items: texts(list)})
	}
	return all
}

func texts(v yamlfile.Value) []string {
	all := []string{}
	for _, item := range v.Items() {
		all = append(all, item.Text())
	}
	return all
}
