package responses

import (
	"cmp"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// toolSearch is the function that stands in for a client's search of its own
// tools. What the search finds is then declared like any other tool.
const toolSearch = "tool_search"

// DecodeRequest reads a client's request. Its mistakes are in the body's Err.
func DecodeRequest(body *wire.Value) *wire.Incoming {
	in := &wire.Incoming{
		ID: wire.NewID("resp_"), Stream: body.Get("stream").Bool(false),
		Previous: body.Get("previous_response_id").Str(), Store: body.Get("store").Bool(true),
	}
	r := &replier{in: in, created: int(time.Now().Unix()), output: []object{}}
	in.Reply = r
	in.Model, in.Instructions = body.Get("model").Str(), body.Get("instructions").Str()
	in.MaxOutputTokens, in.Temperature, in.TopP = body.Get("max_output_tokens").Int(), body.Get("temperature").Float(), body.Get("top_p").Float()
	in.SerialCalls = !body.Get("parallel_tool_calls").Bool(true)
	in.ToolChoice = readToolChoice(body.Get("tool_choice"))
	format := body.Get("text").Get("format")
	in.Format = wire.ReadFormat(format.Get("type"), format)
	if effort := body.Get("reasoning").Get("effort").Str(); effort != "" {
		in.Thinking = &llm.Thinking{Effort: effort}
	}
	in.Tools = r.appendTools(nil, body.Get("tools"), nil)

	input := body.Get("input")
	if input.IsString() {
		in.Input = []llm.Item{{Type: llm.Message, Role: llm.User, Content: []llm.Part{{Text: input.Text()}}}}
	} else {
		in.Input = make([]llm.Item, 0, input.Len())
		for item := range input.All {
			r.readInput(item)
		}
		in.Input = wire.WithoutCarriers(in.Input)
	}
	if len(in.Input) == 0 && in.Instructions == "" && in.Previous == "" {
		body.Fail("needs input: a string, or an array of items")
	}
	refuseProviderState(body)
	if include := body.Get("include").Strings(); len(include) > 1 || len(include) == 1 && include[0] != encryptedReasoning {
		in.Dropped = append(in.Dropped, "the field include, but for "+encryptedReasoning)
	}
	in.Native = body.Rest(wire.Responses)
	return in
}

func refuseProviderState(body *wire.Value) {
	for _, key := range []string{"conversation", "prompt"} {
		if v := body.Get(key); v != nil {
			v.Fail("names something stored at OpenAI: send it as input, or use previous_response_id")
		}
	}
	if background := body.Get("background"); background.Bool(false) {
		background.Fail("is not supported: stream the reply")
	}
}

func readToolChoice(v *wire.Value) llm.ToolChoice {
	if !v.IsObject() {
		return llm.ToolChoice{Mode: wire.ReadToolMode(v)}
	}
	if kind := v.Get("type").Str(); kind != "function" && kind != "custom" {
		v.Fail("of type %.40q cannot be passed on: send only the tools that may be called", kind)
	}
	return llm.ToolChoice{Mode: llm.MustCall, Namespace: v.Get("namespace").Str(), Name: wire.ReadName(v, v)}
}

func (r *replier) appendTools(tools []llm.Tool, list, namespace *wire.Value) []llm.Tool {
	const longestNamespace = 256 // Each of its tools repeats it.
	within, about := namespace.Get("name").Str(), namespace.Get("description").Str()
	if len(within) > longestNamespace {
		namespace.Fail("has a name of over %d bytes", longestNamespace)
	}
	for v := range list.All {
		tool := llm.Tool{Namespace: within, Description: v.Get("description").Str()}
		switch kind := v.Get("type").Str(); {
		case kind == "namespace":
			tools = r.appendTools(tools, v.Get("tools"), v)
			continue
		case kind == "function":
			tool.Name, tool.Parameters, tool.Strict = wire.ReadName(v, v), v.Get("parameters").Raw(), v.Get("strict").Bool(false)
		case kind == "custom":
			format := v.Get("format")
			format.Skip("type")
			tool.Name, tool.Freeform, tool.Grammar, tool.Syntax = wire.ReadName(v, v), true, format.Get("definition").Str(), format.Get("syntax").Str()
		case kind == toolSearch && v.Get("execution").Str() == "client":
			tool.Name, tool.Parameters, r.searches = toolSearch, v.Get("parameters").Raw(), true
		default:
			tools = append(tools, llm.Tool{Native: wire.ReadOther(v, wire.Responses)})
			continue
		}
		// A namespace has no place of its own, so its first tool says what it is for.
		tool.Description, about = strings.TrimSpace(about+"\n\n"+tool.Description), ""
		v.Skip("defer_loading")
		tool.Native = v.Rest(wire.Responses)
		tools = append(tools, tool)
	}
	return tools
}

func (r *replier) readInput(v *wire.Value) {
	in := r.in
	kind := cmp.Or(v.Get("type").Str(), "message")
	switch {
	case kind == "item_reference":
		v.Fail("refers to an item stored at OpenAI: send the item itself, with store set to false")
	case kind == "additional_tools":
		in.Declared = r.appendTools(in.Declared, v.Get("tools"), nil)
	case kind == "tool_search_call" && v.Get("execution").Str() == "client":
		in.Input = append(in.Input, llm.Item{
			Type: llm.FunctionCall, CallID: v.Get("call_id").Str(), Name: toolSearch, Arguments: v.Get("arguments").Source(),
		})
	case kind == "tool_search_output" && v.Get("execution").Str() == "client":
		found := r.appendTools(nil, v.Get("tools"), nil)
		in.Declared = append(in.Declared, found...)
		in.Input = append(in.Input, llm.NewOutput(v.Get("call_id").Str(), describe(found)))
	case kind == "reasoning":
		item := wire.ReadToken(v.Get("encrypted_content").Str())
		item.Content, _ = readThought(v)
		in.Input = append(in.Input, item)
	case kind == "function_call" || kind == "custom_tool_call":
		wire.ReadName(v, v)
		fallthrough
	default:
		in.Input = append(in.Input, readItem(v, kind))
	}
}

func describe(found []llm.Tool) string {
	if len(found) == 0 {
		return "No tool was found."
	}
	names := make([]string, len(found))
	for i, tool := range found {
		names[i] = tool.Name
	}
	return "These tools can now be called: " + strings.Join(names, ", ")
}
