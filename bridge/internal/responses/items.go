package responses

import (
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// readItem reads any item but reasoning.
func readItem(v *wire.Value, kind string) (item llm.Item) {
	switch kind {
	case "message":
		item = llm.Item{Type: llm.Message, Role: wire.ReadRole(v), Content: wire.ReadParts(v.Get("content"), readPart)}
	case "function_call", "custom_tool_call":
		item = llm.Item{
			Type: llm.FunctionCall, CallID: v.Get("call_id").Str(), Namespace: v.Get("namespace").Str(), Name: v.Get("name").Str(),
			Freeform: kind == "custom_tool_call", Arguments: v.Get("arguments").Source() + v.Get("input").Str(),
		}
	case "function_call_output", "custom_tool_call_output":
		item = llm.Item{Type: llm.FunctionCallOutput, CallID: v.Get("call_id").Str()}
		if output := v.Get("output"); output.IsObject() {
			item.Content = []llm.Part{llm.NewPart(output.Source())}
		} else {
			item.Content = wire.ReadParts(output, readPart)
		}
	default:
		return llm.Item{Type: llm.Hosted, Native: v.Whole(wire.Responses)}
	}
	// An id would make a provider look for an item that it was told not to store.
	v.Skip("id", "status")
	item.Native = v.Rest(wire.Responses)
	return item
}

func readPart(v *wire.Value) (part llm.Part) {
	switch kind := v.Get("type").Str(); {
	case kind == "input_text" || kind == "output_text" || kind == "text":
		part.Text = v.Get("text").Text()
		v.Skip("annotations", "logprobs")
	case kind == "refusal":
		part.Text = v.Get("refusal").Text()
	case kind == "input_image" && v.Get("image_url") != nil:
		part.Image = &llm.Image{URL: v.Get("image_url").Str(), Detail: v.Get("detail").Str()}
	default:
		return llm.Part{Native: wire.ReadOther(v, wire.Responses)}
	}
	part.Native = v.Rest(wire.Responses)
	return part
}

// readThought prefers the reasoning itself to its summary.
func readThought(v *wire.Value) (parts []llm.Part, form wire.ReasoningForm) {
	list, form := v.Get("content"), wire.InReasoningText
	if list.Len() == 0 {
		list, form = v.Get("summary"), wire.InSummary
	}
	for part := range list.All {
		if text := part.Get("text").Text(); text.Len() > 0 {
			parts = append(parts, llm.Part{Text: text})
		}
	}
	return parts, form
}
