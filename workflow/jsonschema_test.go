package workflow

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// This file generates the JSON Schema that init writes. A map has the keys that the parser
// takes, and each the shape of its Go field, with the short forms that the parser allows.

type node = map[string]any

var (
	anyText  = node{"type": []string{"string", "number", "boolean", "null"}}
	aString  = node{"type": "string"}
	aBoolean = node{"type": []string{"boolean", "string", "null"}, "pattern": "^(true|false|yes|no|on|off)$"}
)

func ref(name string) node        { return node{"$ref": "#/definitions/" + name} }
func either(choices ...node) node { return node{"anyOf": choices} }
func listOf(item node) node       { return node{"type": []string{"array", "null"}, "items": item} }
func oneOrMore(item node) node    { return either(item, listOf(item)) }
func needs(keys ...string) node   { return node{"required": keys} }
func wholeFrom(lowest int) node {
	return node{"type": []string{"integer", "string", "null"}, "pattern": `^\d+$`, "minimum": lowest}
}
func between(lowest, highest int) node { return with(wholeFrom(lowest), node{"maximum": highest}) }

func with(base, more node) node {
	base = maps.Clone(base)
	maps.Copy(base, more)
	return base
}

// shapes has the keys that are more than their Go type says.
var shapes = map[string]node{
	"steps":             {"type": "array", "minItems": 1, "items": ref("step")},
	"parallel":          with(listOf(ref("step")), node{"minItems": 1}),
	"check":             {"type": []string{"string", "null"}},
	"check_voting":      with(oneOrMore(either(aString, ref("voter"))), node{"minItems": 1, "maxItems": maxVoters}),
	"check_model":       ref("model"),
	"model":             ref("model"),
	"expect":            {"enum": []Expect{ExpectPass, ExpectFail}},
	"stall_after":       wholeFrom(0),
	"attempts_per_item": between(0, MaxItems),
	"retries":           between(0, maxRetries),
	"race":              between(2, mostInARace),
	"max_parallel":      between(1, mostAtOnce),
	"isNewOpen":         {},
	"auto_reset":        aBoolean,
	"providerID":        aString,
	"modelID":           aString,
}

func shapeOf(t *testing.T, goType reflect.Type) node {
	switch reflect.Zero(goType).Interface().(type) {
	case string:
		return anyText
	case bool:
		return aBoolean
	case int:
		return wholeFrom(1)
	case float64:
		return node{"type": []string{"number", "string", "null"}, "pattern": `^[\d.]+$`, "exclusiveMinimum": 0}
	case Duration:
		return node{"type": []string{"string", "null"}, "pattern": `^([\d.]+(ns|us|µs|ms|s|m|h))+$`}
	case Command:
		return either(aString, node{"type": "boolean"}, ref("command"))
	case Route:
		return either(anyText, ref("route"))
	case Budget:
		return ref("budget")
	case Verifier:
		return ref("verifier")
	case Output:
		return either(node{"enum": append(slices.Clone(outputTypes), "bool")}, node{"type": "array", "minItems": 1, "items": anyText})
	case *List:
		return either(with(listOf(anyText), node{"minItems": 1, "maxItems": MaxItems}), node{"type": "string", "pattern": `^steps\.`}, ref("file_list"))
	}
	switch goType.Kind() {
	case reflect.Slice:
		return oneOrMore(shapeOf(t, goType.Elem()))
	case reflect.Map:
		return node{"type": []string{"object", "null"}, "additionalProperties": shapeOf(t, goType.Elem())}
	default:
		t.Fatalf("shapeOf does not know %s", goType)
		return nil
	}
}

func objectOf[T any](t *testing.T, schema yamlfile.Schema, more node) node {
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields[key] = field.Type
	}
	properties := node{}
	for _, key := range schema.Keys {
		shape, special := shapes[key]
		switch {
		case meanings[key] == "" || !special && fields[key] == nil:
			t.Fatalf("%s, %s, needs an entry in meanings, and a field or an entry in shapes", key, schema.Place)
		case key == "model" && fields[key].Kind() == reflect.Slice:
			shape = oneOrMore(shape)
		case !special:
			shape = shapeOf(t, fields[key])
		}
		properties[key] = with(shape, node{"description": meanings[key]})
	}
	return with(node{"type": "object", "properties": properties, "patternProperties": node{"^x-": true}, "additionalProperties": false}, more)
}

func generateSchema(t *testing.T) node {
	optional := node{"type": []string{"object", "null"}}
	return with(objectOf[Workflow](t, topSchema, needs("steps")), node{
		"$schema":  "http://json-schema.org/draft-07/schema#",
		"$comment": "Generated. ralphflow init replaces this file.",
		"title":    "ralphflow workflow",
		"definitions": node{
			"step":      objectOf[Step](t, stepSchema, with(needs("id"), either(needs("do"), needs("run"), needs("workflow"), needs("parallel")))),
			"command":   objectOf[Command](t, commandSchema, either(needs("run"), needs("use"))),
			"route":     objectOf[Route](t, routeSchema, needs("to")),
			"voter":     objectOf[Voter](t, voterSchema, needs("check")),
			"verifier":  objectOf[Verifier](t, verifierSchema, optional),
			"budget":    objectOf[Budget](t, budgetSchema, optional),
			"file_list": objectOf[List](t, listSchema, either(needs("checklist"), needs("prd"))),
			"model":     either(anyText, objectOf[struct{}](t, modelSchema, needs(modelSchema.Keys...))),
		},
	})
}

// meanings are what an editor shows for each key.
var meanings = map[string]string{
	"description": "What the workflow does, in one line.", "needs_task": "Refuse to start without a task.",
	"vars":         "Values that --set overrides: {{vars.NAME}} in prompts, $RALPHFLOW_VAR_NAME in commands.",
	"manual_phase": "Wait for a person at STEP.do or STEP.check.", "manual_step": "Steps that wait for approval once they have passed.",
	"budget": "Limits on the whole run.", "stall_after": "Pause when a step has failed this often on the same files; 0 is never.",
	"adversarial_check": "Defaults for verifiers.", "auto_reset": "Set reset on every step.",
	"steps": "A run starts at the first.", "isNewOpen": "An option of the ralph-flow plugin, which has no effect.",

	"id": "The step's name: letters, digits, _ and -.", "desc": "The step in one line.", "do": "The agent's prompt.",
	"run": "A shell command. {{names}} are not expanded in it.", "workflow": "The name of a workflow that does this step's work.",
	"inputs": "Lines for the task of the workflow that is called.", "input": "What the step starts from.", "output": "What the step delivers.",
	"require": "Commands that must hold before the step's first attempt.", "verify": "Commands that must hold after each attempt.",
	"check": "What a verifier must find true.", "check_voting": "In place of check, verifiers that must all pass.",
	"protect": "Globs of files that the step may not change.", "protect_tests": "The step may not change or add tests.",
	"on_pass": "A step, done, or routes. By default the next step.", "on_fail": "A step, or routes. By default this step.",
	"max_fail_count": "The number of failures at which the run pauses.", "reset": "Give retries a fresh context too.",
	"model": "A model. A step may list several, and moves on by one at each failure.", "check_model": "The verifier's model.",
	"runner": "The program that works: builtin, claude, codex, opencode, or one from the config.", "check_runner": "The program that verifies.",
	"agent": "An agent by name. A step may also say auto.", "dir": "The working folder, from the project's root.",
	"timeout": "A length of time, such as 90s or 1h30m.", "outputs": "Values that the step must give, by name, with their types.",
	"for_each": "Do the step for each item of a list, of steps.ID.NAME, or of a file.", "parallel": "Steps that work side by side and are merged.",
	"max_parallel": "How many items or branches may be under way at once.", "race": "Tries side by side, of which the first to pass is kept.",

	"system_prompt": "Replaces the verifier's role.", "timeout_ms": "The verifier's time, in milliseconds.",
	"attempts": "The most attempts, over all steps.", "attempts_per_item": "Added to attempts for each item of a for_each.",
	"time": "The longest the run may work, such as 8h.", "tokens": "The most tokens, in and out.", "cost": "The most US dollars.",
	"use": "One of the project's commands, such as test.", "expect": "The result that satisfies the command.", "retries": "More tries for a flaky command.",
	"when": "A condition, such as fail_count > 1. The last route has none.", "to": "A step, or done.",
	"checklist": "A Markdown file whose open boxes are the items.", "prd": "A prd.json whose open stories are the items.",
	"providerID": "The provider.", "modelID": "The provider's name for the model.",
}
