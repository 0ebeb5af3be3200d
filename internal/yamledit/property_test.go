package yamledit

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/workflow"
)

var rounds = flag.Int("rounds", 1, "how many times over to edit each sample")

var texts = []string{
	"plain", "中文：好", "a: b # c", "{{task}}", "true", "null", "1.10", "- x", "it's \"so\" \\", " led", "trailing ", "*a", "[x, y]", "? x", "<<",
	"one\ntwo", "one\n\n  two\n", "# one\n---\n...\n", "kept\n\n", "\nlate", "tab\there", "cr\r\nlf", "a\u00a0b", "😀　", "<script>",
}

// samples are the valid workflows among ours, and among other people's if those are beside the repository.
func samples(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, dir := range []string{"testdata", "../../workflow/builtin", "../../../shared/corpus"} {
		_ = filepath.WalkDir(dir, func(file string, _ fs.DirEntry, _ error) error {
			text, _ := os.ReadFile(file)
			if _, err := workflow.Parse(file, text); err == nil {
				found[file] = string(text)
			} else if strings.HasPrefix(file, "testdata/") {
				t.Fatal(err)
			}
			return nil
		})
	}
	return found
}

func TestRandomEditsMeanWhatWasAskedAndCanBeUndoneToTheByte(t *testing.T) {
	for name, file := range samples(t) {
		random := rand.New(rand.NewPCG(1, uint64(len(file))))
		n := *rounds
		if !strings.Contains(name, "corpus") {
			n *= 8
		}
		for range n {
			c := checker{T: t, name: name, file: file}
			if random.IntN(2) == 0 {
				c.file = bom + strings.ReplaceAll(Plain(file), "\n", "\r\n")
			}
			c.try(random)
			c.tryValues(random)
		}
	}
}

type checker struct {
	*testing.T
	name, file string
}

// apply makes an edit, and has the workflow's own reader say what came of it.
func (c checker) apply(text string, e Edit) (string, *workflow.Workflow) {
	c.Helper()
	edited, err := Apply(text, e)
	if err != nil {
		c.Fatalf("%s: %s %s %s %s %d %s: %v", c.name, e.Op, e.Step, e.Field, e.To, e.Index, e.Value, err)
	}
	w, err := workflow.Parse(c.name, []byte(edited))
	// A step's outputs may still be named after it has gone, which is for the person to settle.
	if err != nil && (e.Op != Remove || !strings.Contains(text, "steps."+e.Step)) {
		c.Fatalf("%+v: %v", e, err)
	}
	return edited, w
}

func (c checker) undo(text string, e Edit) {
	c.Helper()
	if got, _ := c.apply(text, e); got != c.file {
		c.Fatalf("%s: undone by %+v, it reads\n%s", c.name, e, got)
	}
}

func (c checker) same(what string, got, want any) {
	c.Helper()
	if !reflect.DeepEqual(got, want) {
		c.Fatalf("%s: %s is %#v, want %#v", c.name, what, got, want)
	}
}

// keepsLines checks that the lines outside a step are still there, in order.
func (c checker) keepsLines(edited string, step Step) {
	c.Helper()
	lines := strings.SplitAfter(c.file, "\n")
	if !strings.HasPrefix(edited, strings.Join(lines[:step.First-1], "")) || !strings.HasSuffix(edited, strings.Join(lines[step.Last:], "")) {
		c.Fatalf("%s: an edit of %s changed other lines:\n%s", c.name, step.ID, edited)
	}
}

func find(w *workflow.Workflow, id string) *workflow.Step {
	for _, step := range w.Paths() {
		if step.ID == id {
			return step
		}
	}
	return nil
}

func (c checker) try(random *rand.Rand) {
	before, _ := workflow.Parse(c.name, []byte(c.file))
	outline, _ := Read(c.file)
	step := outline.Steps[random.IntN(len(outline.Steps))]
	id, text := step.ID, texts[random.IntN(len(texts))]
	value, _ := json.Marshal(text)

	for field, read := range map[string]func(*workflow.Step) string{
		"desc": func(s *workflow.Step) string { return s.Desc },
		"do":   func(s *workflow.Step) string { return s.Do },
	} {
		if field == "do" && find(before, id).Do == "" {
			continue
		}
		edited, w := c.apply(c.file, Edit{Op: Set, Step: id, Field: field, Value: value})
		c.same(field, strings.TrimRight(read(find(w, id)), "\n"), strings.TrimRight(text, "\n"))
		c.keepsLines(edited, step)
		if step.Lines[field] == 0 {
			c.undo(edited, Edit{Op: Set, Step: id, Field: field})
		}
	}

	edited, w := c.apply(c.file, Edit{Op: Rename, Step: id, To: "新_id"})
	c.same("the old id", find(w, id) == nil && find(w, "新_id") != nil, true)
	c.undo(edited, Edit{Op: Rename, Step: "新_id", To: id})

	if !slices.Contains(before.ManualStep, id) && (len(before.ManualStep) > 0 || !strings.Contains(c.file, manualStep)) {
		edited, w = c.apply(c.file, Edit{Op: Gate, Step: id, Field: "pass", On: true})
		c.same("the gates", w.ManualStep, append(before.ManualStep, id))
		c.undo(edited, Edit{Op: Gate, Step: id, Field: "pass"})
	}

	edited, w = c.apply(c.file, Edit{Op: Add, Step: id, Value: []byte(`{"id":"added","do":"x","desc":` + string(value) + `}`)})
	c.same("the new step", find(w, "added").Do, "x")
	c.undo(edited, Edit{Op: Remove, Step: "added"})
	if step.Parent != "" {
		return
	}
	routes := w.Step(id).OnPass
	c.same("the edge to it", routes[len(routes)-1].To, "added")

	to := random.IntN(len(before.Steps))
	edited, w = c.apply(c.file, Edit{Op: Move, Step: id, Index: to})
	c.same("the moved step", w.Steps[to].ID, id)
	c.same("the comments", strings.Count(edited, "#"), strings.Count(c.file, "#"))

	edited, w = c.apply(c.file, Edit{Op: Edge, Step: id, Field: onFail, To: before.Steps[to].ID})
	c.same("on_fail", w.Step(id).OnFail[0].To, before.Steps[to].ID)
	c.keepsLines(edited, step)

	if len(before.Steps) > 1 {
		if _, w = c.apply(c.file, Edit{Op: Remove, Step: id}); w != nil {
			c.same("the steps left", len(w.Steps), len(before.Steps)-1)
		}
	}
}

func randomValue(random *rand.Rand, depth int) any {
	kind := random.IntN(3)
	if depth == 0 || kind == 0 {
		return []any{texts[random.IntN(len(texts))], "a", "b", 2.0, false}[random.IntN(5)]
	}
	list, keyed := []any{}, map[string]any{}
	for range random.IntN(4) {
		item := randomValue(random, depth-1)
		list, keyed[[]string{"run", "use", "a: b", "键"}[random.IntN(4)]] = append(list, item), item
	}
	if kind == 1 {
		return list
	}
	return keyed
}

// tryValues has one field take values of any shape, each over the last.
func (c checker) tryValues(random *rand.Rand) {
	outline, _ := Read(c.file)
	i, edited := random.IntN(len(outline.Steps)), c.file
	field := []string{"verify", "check", "outputs", "do"}[random.IntN(4)]
	for range 3 {
		value := randomValue(random, 3)
		data, _ := json.Marshal(value)
		next, err := Apply(edited, Edit{Op: Set, Step: outline.Steps[i].ID, Field: field, Value: data})
		if err != nil {
			c.Fatalf("%s: setting %s of %s to %s: %v\n%s", c.name, field, outline.Steps[i].ID, data, err, edited)
		}
		after, _ := Read(next)
		var fields map[string]any
		_ = json.Unmarshal(after.Steps[i].Fields, &fields)
		c.same(field, fmt.Sprint(fields[field]), fmt.Sprint(value)) // A scalar means its text.
		c.keepsLines(next, outline.Steps[i])
		edited = next
	}
}

func FuzzNoTextMakesAnEditPanic(f *testing.F) {
	for _, name := range []string{"awkward", "flow"} {
		text, _ := os.ReadFile("testdata/" + name + ".yaml")
		f.Add(string(text), "x\ny")
	}
	f.Add("steps: [id: a, {id: b, ? do, check: &x }, !!map {id: c}]\n? a\n: b", "")
	f.Fuzz(func(_ *testing.T, file, text string) {
		outline, err := Read(file)
		if err != nil {
			return
		}
		value, _ := json.Marshal(text)
		for _, step := range outline.Steps {
			for _, op := range []Op{Add, Remove, Move, Rename, Set, Edge, Gate} {
				e := Edit{Op: op, Step: step.ID, Field: map[Op]string{Set: "do", Edge: onPass, Gate: "do"}[op], To: "ship", Value: value, On: text != ""}
				if op == Add {
					e.Value = []byte(`{"id":"new"}`)
				}
				_, _ = Apply(file, e)
			}
		}
	})
}
