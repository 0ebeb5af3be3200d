package adapt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// freeformSchema is that of the function which stands in for a freeform tool.
var freeformSchema = json.RawMessage(`{"type":"object","properties":{"input":{"type":"string",` +
	`"description":"The whole input of the tool, as plain text."}},"required":["input"]}`)

// tools declares each tool once, as a plain function unless the provider knows
// the other kinds, and rewrites the calls in the history to match.
func (a adapter) tools(req *llm.Request) (*Names, error) {
	names := newNames(req.Tools, a.isGenuine(wire.Responses))
	declared := map[toolName]bool{}
	var tools []llm.Tool
	for _, tool := range req.Tools {
		name := toolName{tool.Namespace, tool.Name}
		switch {
		case tool.Name == "" && a.understands(tool.Native):
			tools = append(tools, tool)
		case tool.Name == "":
			a.Drop("the hosted tool " + wire.TypeOf(tool.Native))
		case !declared[name]:
			declared[name] = true
			if err := a.function(&tool, names); err != nil {
				return nil, err
			}
			tools = append(tools, tool)
		}
	}
	req.Tools = tools
	for i := range req.Input {
		if call := &req.Input[i]; call.Type == llm.FunctionCall {
			call.Namespace, call.Name = names.outward(call.Namespace, call.Name)
			if call.Freeform && !names.rich {
				call.Freeform, call.Arguments = false, string(wire.Append(nil, wire.Object{"input", call.Arguments}))
			}
		}
	}
	a.toolChoice(req, names)
	return names, nil
}

func (a adapter) function(tool *llm.Tool, names *Names) (err error) {
	tool.Namespace, tool.Name = names.outward(tool.Namespace, tool.Name)
	tool.Native = a.extras(tool.Native, "tool field")
	if a.NeedsDescription {
		tool.Description = cmp.Or(tool.Description, tool.Name)
	}
	switch {
	case !tool.Freeform:
		if tool.Parameters, err = objectSchema(tool.Parameters, a.Schemas); err != nil {
			return fmt.Errorf("the parameters of tool %q are not a JSON Schema object: %w", tool.Name, err)
		}
	case !names.rich:
		tool.Description += "\n\nPut the tool's whole input, as plain text, in the argument \"input\"."
		if tool.Grammar != "" {
			tool.Description += " It must follow this " + tool.Syntax + " grammar:\n" + tool.Grammar
		}
		tool.Freeform, tool.Parameters, tool.Description = false, freeformSchema, strings.TrimSpace(tool.Description)
	}
	return nil
}

func (a adapter) toolChoice(req *llm.Request, names *Names) {
	choice := &req.ToolChoice
	switch {
	case len(req.Tools) == 0:
		*choice, req.SerialCalls = llm.ToolChoice{}, false
	case a.FreeToolChoice && choice.Mode == llm.NoTool:
		*choice, req.SerialCalls, req.Tools = llm.ToolChoice{}, false, nil
	case a.FreeToolChoice && choice.Mode == llm.MustCall:
		a.Drop("a forced tool choice")
		*choice = llm.ToolChoice{}
	case choice.Name != "":
		choice.Namespace, choice.Name = names.outward(choice.Namespace, choice.Name)
	}
}
