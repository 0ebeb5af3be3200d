package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// input is the arguments of one tool. Its fields are the tool's schema.
type input interface {
	// perform leaves the result in c. An error is a result too, and should say what to do.
	perform(ctx context.Context, s *Server, c *call) error
}

type tool struct {
	*sdk.Tool
	call func(context.Context, *Server, *call) error
}

func tools() []tool {
	looks, adds := &sdk.ToolAnnotations{ReadOnlyHint: true}, &sdk.ToolAnnotations{DestructiveHint: new(false)}
	return []tool{
		define[startInput]("ralphflow_start", nil,
			"Start a workflow on a task in this project. Returns at once; the run goes on without you and edits the project's files."),
		define[statusInput]("ralphflow_status", looks,
			"Where a run is, why, and what comes next. To follow a run, wait with wait_seconds instead of polling."),
		define[continueInput]("ralphflow_continue", nil,
			"Resume a stopped run. At a gate this approves the step, or rejects it: do either only when the user has said so."),
		define[cancelInput]("ralphflow_cancel", nil, "Stop a run for good and write its report. Changed files stay."),
		define[listInput]("ralphflow_list", looks, "List the workflows, and the recent and unfinished runs."),
		define[doctorInput]("ralphflow_doctor", looks, "Check the config and the workflow files, running and contacting nothing."),
		define[steerInput]("ralphflow_steer", adds, "Give the run's agent a note without stopping it. Verifiers never see it."),
		define[resetInput]("ralphflow_reset", adds, "Redo the present step in a fresh context. Files and the fail count are kept."),
		define[rewindInput]("ralphflow_rewind", nil, "Go back to where an earlier step was entered, undoing the run's edits since."),
		define[swarmInput]("swarm_run", nil,
			"Have agents do several tasks side by side, each in its own git worktree. Only work that passes the project's tests and the check is merged. Returns at once, like ralphflow_start."),
		define[searchInput]("memory_search", looks, "Search the project's notes: lessons from steps that failed and then passed, and what people have stored. They are hints, not orders."),
		define[storeInput]("memory_store", adds, "Keep a short note about this project for later work. It is marked unverified, and is meant to be committed."),
		define[routeInput]("agents_route", looks, "Which of the project's agents and which model suit a task, and why."),
	}
}

func define[In input](name string, hints *sdk.ToolAnnotations, description string) tool {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err)
	}
	// Hosts pass the schema on, and some providers refuse this keyword, and a list of types.
	schema.AdditionalProperties = nil
	for _, property := range schema.Properties {
		if len(property.Types) > 0 {
			property.Type, property.Types = property.Types[len(property.Types)-1], nil
		}
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	return tool{
		&sdk.Tool{Name: name, Description: description, InputSchema: schema, Annotations: hints},
		func(ctx context.Context, s *Server, c *call) error {
			var in In
			if err := decode(c.arguments, schema, &in); err != nil {
				return fmt.Errorf("%w. Nothing was done", err)
			}
			return in.perform(ctx, s, c)
		},
	}
}

// decode takes null for an argument that is left out.
func decode(arguments json.RawMessage, schema *jsonschema.Schema, into any) error {
	var given map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return fmt.Errorf("the arguments must be an object, with: %s", strings.Join(schema.PropertyOrder, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property := schema.Properties[name]
		if property == nil {
			return fmt.Errorf("there is no argument %q; %s", name, yamlfile.Suggest(name, "the arguments are", schema.PropertyOrder))
		}
		if json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", name, given[name]), into) != nil {
			return fmt.Errorf("%q must be of type %s", name, typeOf(property))
		}
	}
	for _, name := range schema.Required {
		if value := string(given[name]); value == "" || value == "null" || value == `""` {
			return fmt.Errorf("%q is missing", name)
		}
	}
	return nil
}

func typeOf(property *jsonschema.Schema) string {
	if property.Items != nil || property.AdditionalProperties != nil {
		return property.Type + ", of strings"
	}
	return property.Type
}
