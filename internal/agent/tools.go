package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/llm"
)

// input is the arguments of one tool. Its fields are the tool's schema.
type input interface {
	// subject is what a person watching would want to know about the call.
	subject() string
	// run returns what the model reads. So is an error, which should say what to do instead.
	run(ctx context.Context, a *Agent) (string, error)
}

// effect is what a tool can change.
type effect int

const (
	readsFiles effect = iota
	runsCommands
	writesFiles
)

type tool struct {
	llm.Tool
	effect effect
	input  reflect.Type
	schema *jsonschema.Schema
}

// allTools is built on first use, to keep reflection out of start-up.
var allTools = sync.OnceValue(func() []tool {
	return []tool{
		define[shellInput]("shell", runsCommands,
			"Run a sh script in the working folder; returns its output and exit code. No stdin. Each call is a new shell; start a server with &."),
		define[readInput]("read_file", readsFiles, "Read a text file, a page at a time."),
		define[searchInput]("search", readsFiles, "Find matching lines in the files that git does not ignore."),
		define[writeInput]("write_file", writesFiles, "Create or replace a file, and any missing folders."),
		define[editInput]("edit_file", writesFiles, "Replace the one occurrence of old in a file with new."),
	}
})

func define[In input](name string, e effect, description string) tool {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err)
	}
	schema.AdditionalProperties = nil // Some providers refuse the keyword.
	parameters, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	return tool{llm.Tool{Name: name, Description: description, Parameters: parameters}, e, reflect.TypeFor[In](), schema}
}

func (a *Agent) tools() []tool {
	return slices.DeleteFunc(slices.Clone(allTools()), func(t tool) bool {
		return a.ReadOnly && t.effect == writesFiles || len(a.Tools) > 0 && !slices.Contains(a.Tools, t.Name)
	})
}

func (a *Agent) definitions() []llm.Tool {
	var definitions []llm.Tool
	for _, t := range a.tools() {
		definitions = append(definitions, t.Tool)
	}
	return definitions
}

// action is a call that is ready to run.
type action struct {
	input input
	// repeatable is whether running it twice does no harm.
	repeatable bool
}

func (a *Agent) prepare(call llm.Item) (action, error) {
	var offered []string
	for _, t := range a.tools() {
		if t.Name != call.Name {
			offered = append(offered, t.signature())
			continue
		}
		in, err := t.decode(call.Arguments)
		if err != nil {
			return action{}, fmt.Errorf("%w. Nothing was run; call it as %s", err, t.signature())
		}
		return action{input: in, repeatable: t.effect == readsFiles}, nil
	}
	return action{}, fmt.Errorf("you have no tool named %q; use one of %s", clip.Line(call.Name, 80), strings.Join(offered, ", "))
}

// signature is like "shell{command, timeout_s?}".
func (t tool) signature() string {
	names := slices.Clone(t.schema.PropertyOrder)
	for i, name := range names {
		if !slices.Contains(t.schema.Required, name) {
			names[i] += "?"
		}
	}
	return t.Name + "{" + strings.Join(names, ", ") + "}"
}
