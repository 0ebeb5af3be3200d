package workflow

import (
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const maxInputName = 128

// call is a step's use of another workflow.
type call struct {
	name string
	at   yamlfile.Value
}

// readCall reads the keys of a step that calls a workflow.
func readCall(step *Step, o yamlfile.Object) {
	if o.Get("workflow").Blank() {
		if !o.Get("inputs").Absent() {
			o.Key("inputs").Fail("inputs needs a workflow", "inputs are handed to the workflow that a step calls; input describes what a step starts from")
		}
		return
	}
	step.Workflow = readChildName(o.Get("workflow"))
	step.Inputs = readInputs(o.Get("inputs"))
	step.Timeout = 0
	refuseKeys(o, "a step that calls a workflow has no %s", "set %s on the steps of the workflow that it calls", "model", "runner", "agent", "dir", "timeout")
}

func readChildName(v yamlfile.Value) string {
	name := v.Word()
	if strings.ContainsAny(name, `/\`) || hasYAMLExtension(name) {
		v.Fail("workflow takes a name, not a path", fmt.Sprintf("write %s, and keep its file beside this one or in .ralph-flow/workflows/",
			yamlfile.Quote(nameOf(strings.ReplaceAll(name, `\`, "/")))))
		return ""
	}
	return name
}

func readInputs(v yamlfile.Value) map[string]string {
	entries := v.Entries()
	if len(entries) == 0 {
		return nil
	}
	inputs := map[string]string{}
	for _, e := range entries {
		if e.Key.Blank() || len(e.Name) > maxInputName || strings.ContainsAny(e.Key.Text(), "\r\n") {
			e.Key.Fail(yamlfile.Quote(e.Name)+" cannot name an input", "the child reads each input as a `name: value` line, so use a few words")
		}
		inputs[e.Name] = e.Value.Text()
	}
	return inputs
}
