package workflow

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// impure are the functions whose result depends on the clock, the machine or a
// map's order. A run's log must fold to the same state every time.
var impure = []string{"now", "date", "timezone", "keys", "values", "toPairs"}

// scope is what the conditions and references of one workflow can name.
type scope struct {
	vars map[string]string
	// outputs has, by id, the steps that have any.
	outputs map[string]Outputs
	types   types.Map
}

func newScope(w *Workflow) *scope {
	s := &scope{vars: w.Vars, outputs: map[string]Outputs{}}
	steps, vars := types.Map{}, types.Map{}
	for _, step := range w.Paths() {
		if len(step.Outputs) == 0 {
			continue
		}
		fields := types.Map{}
		for name, output := range step.Outputs {
			fields[name] = types.TypeOf(output.typed(nil, name))
		}
		s.outputs[step.ID], steps[step.ID] = step.Outputs, fields
	}
	for name := range w.Vars {
		vars[name] = types.String
	}
	s.types = types.Map{"steps": steps, "vars": vars, "task": types.String, "item": types.String, "reason": types.String, "fail_count": types.Int}
	return s
}

// typed returns a value, or its type's zero if the step has not run.
func (o Output) typed(values Values, name string) any {
	switch o.Type {
	case "list":
		return values.List(name)
	case "number":
		number, _ := values[name].(float64)
		return number
	case "boolean":
		return values[name] == true
	}
	return values.Text(name)
}

func (s *scope) compile(condition string) (*vm.Program, error) {
	options := []expr.Option{expr.Env(s.types), expr.AsBool(), expr.Optimize(false)}
	for _, name := range impure {
		options = append(options, expr.DisableBuiltin(name))
	}
	program, err := expr.Compile(condition, options...)
	return program, withoutSnippet(err)
}

func withoutSnippet(err error) error {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return errors.New(located.Message)
	}
	return err
}

func (s *scope) holds(condition string, facts Facts) (bool, error) {
	program, err := s.compile(condition)
	if err != nil {
		return false, err
	}
	steps, vars := map[string]any{}, map[string]any{}
	for id, outputs := range s.outputs {
		fields := map[string]any{}
		for name, output := range outputs {
			fields[name] = output.typed(facts.Outputs(id), name)
		}
		steps[id] = fields
	}
	for name := range s.vars {
		vars[name] = facts.Vars[name]
	}
	result, err := expr.Run(program, map[string]any{
		"steps": steps, "vars": vars, "task": facts.Task, "item": facts.Item, "reason": facts.Reason, "fail_count": facts.FailCount,
	})
	return result == true, withoutSnippet(err)
}

func (s *scope) checkCondition(v yamlfile.Value) {
	program, err := s.compile(v.Word())
	if err != nil {
		names := append(s.references(), "task", "item", "reason", "fail_count")
		for _, name := range slices.Sorted(maps.Keys(s.vars)) {
			names = append(names, "vars."+name)
		}
		hint := "a condition is true or false, and can use " + strings.Join(names[:min(len(names), 20)], ", ")
		if strings.Contains(strings.Join(names, ""), "-") {
			hint += `; write an id that has a - as steps["my-step"]`
		}
		if strings.Contains(v.Word(), "{{") {
			hint = "write a name without braces, as in steps.triage.kind"
		} else if strings.Contains(err.Error(), `Operator("=")`) {
			hint = "compare with =="
		}
		v.Fail("the condition cannot be used: "+err.Error(), hint)
		return
	}
	ast.Walk(new(program.Node()), choiceChecker{s, v})
}

func (s *scope) references() (names []string) {
	for _, id := range slices.Sorted(maps.Keys(s.outputs)) {
		for _, name := range slices.Sorted(maps.Keys(s.outputs[id])) {
			names = append(names, "steps."+id+"."+name)
		}
	}
	return names
}

// find returns the output that a reference such as "steps.triage.kind" names, and reports one that names none.
func (s *scope) find(at yamlfile.Value, reference string) (Output, bool) {
	id, name, _ := strings.Cut(strings.TrimPrefix(reference, "steps."), ".")
	output, known := s.outputs[id][name]
	switch message := "there is no output " + yamlfile.Quote(reference); {
	case known:
	case len(s.outputs) == 0:
		at.Fail(message, "declare it on the step that makes it, as in `outputs: {files: list}`")
	default:
		at.FailUnknown(message, reference, "outputs", s.references())
	}
	return output, known
}

// checkText looks at each {{steps.ID.NAME}} in a prompt.
func (s *scope) checkText(v yamlfile.Value, prompt string) {
	for _, written := range placeholder().FindAllString(prompt, -1) {
		// Other tools' templates have longer paths, such as steps.build.outputs.tag.
		if name := placeholderName(written); strings.HasPrefix(name, "steps.") && strings.Count(name, ".") == 2 {
			s.find(v, name)
		}
	}
}

// choiceChecker finds comparisons with a word that an output can never be.
type choiceChecker struct {
	scope *scope
	at    yamlfile.Value
}

func (c choiceChecker) Visit(node *ast.Node) {
	comparison, ok := (*node).(*ast.BinaryNode)
	if !ok || !slices.Contains([]string{"==", "!=", "in"}, comparison.Operator) {
		return
	}
	for _, sides := range [][2]ast.Node{{comparison.Left, comparison.Right}, {comparison.Right, comparison.Left}} {
		path, words := memberPath(sides[0]), []ast.Node{sides[1]}
		if list, isList := sides[1].(*ast.ArrayNode); isList {
			words = list.Nodes
		}
		if len(path) != 3 || path[0] != "steps" {
			continue
		}
		choices := c.scope.outputs[path[1]][path[2]].Choices
		for _, word := range words {
			if text, isText := word.(*ast.StringNode); isText && len(choices) > 0 && !slices.Contains(choices, text.Value) {
				c.at.FailUnknown(fmt.Sprintf("%s is never %q", strings.Join(path, "."), text.Value), text.Value, "it is one of", choices)
			}
		}
	}
}

func memberPath(node ast.Node) []string {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		return []string{node.Value}
	case *ast.MemberNode:
		if name, ok := node.Property.(*ast.StringNode); ok {
			return append(memberPath(node.Node), name.Value)
		}
	}
	return nil
}
