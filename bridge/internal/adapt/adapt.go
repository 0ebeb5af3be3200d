// Package adapt rewrites a request into what its provider can take, whatever
// the protocol, and reports all that it leaves out.
package adapt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

const (
	imageNote = "[An image was left out here: this model reads only text.]"
	// billingMarker starts a line of Claude Code's that changes with every
	// request, and so would defeat any cache but Anthropic's.
	billingMarker = "x-anthropic-billing-header:"
)

// Request returns a copy of req that target accepts. Every Native left in it
// is in the target's protocol. The reply must be passed through the Names.
func Request(req *llm.Request, target *wire.Target) (*llm.Request, *Names, error) {
	a := adapter{target}
	out := *req
	out.Native = a.extras(req.Native, "field")
	out.Input = make([]llm.Item, 0, len(req.Input))
	for _, item := range req.Input {
		if item.Type == llm.Hosted && !a.understands(item.Native) {
			a.Drop("an item of type " + wire.TypeOf(item.Native))
			continue
		}
		if item.Failed && a.Protocol != wire.Anthropic {
			a.Drop("the error mark of a tool result")
		}
		// Servers parse past arguments, so one bad call would fail every later request.
		if item.Type == llm.FunctionCall && !item.Freeform && item.Arguments != "" && !wire.IsObject(item.Arguments) {
			a.Drop("a past call's arguments that are no JSON object")
			item.Arguments = ""
		}
		if item.Role == llm.Assistant && a.Protocol != wire.Anthropic && slices.ContainsFunc(item.Content, wire.HasBody) {
			a.Drop("all but the text of an assistant message")
		}
		item.Native, item.Content = a.extras(item.Native, "item field"), a.parts(item.Content)
		out.Input = append(out.Input, item)
	}
	if !a.isGenuine(wire.Anthropic) {
		removeBillingLine(&out)
	}
	if a.OutputCap(req) < req.MaxOutputTokens {
		a.Drop("the output cap, which is lowered to the model's")
	}
	a.sampling(&out)
	a.format(&out)
	names, err := a.tools(&out)
	return &out, names, err
}

type adapter struct{ *wire.Target }

func (a adapter) isGenuine(protocol string) bool {
	return a.Protocol == protocol && (!a.Imitation || protocol == wire.Chat)
}

// understands is for a whole item, part or tool of a type that the vocabulary lacks.
func (a adapter) understands(native *llm.Native) bool {
	return native != nil && a.isGenuine(native.Protocol)
}

func (a adapter) extras(native *llm.Native, kind string) *llm.Native {
	if native == nil || native.Protocol == a.Protocol {
		return native
	}
	for key := range native.Fields {
		a.Drop("the " + kind + " " + key)
	}
	return nil
}

// parts returns the same slice if nothing in it has to change.
func (a adapter) parts(parts []llm.Part) []llm.Part {
	if !slices.ContainsFunc(parts, func(part llm.Part) bool { return part.Native != nil || part.Image != nil }) {
		return parts
	}
	parts = slices.Clone(parts)
	for i, part := range parts {
		switch kind := wire.TypeOf(part.Native); {
		case part.Image != nil && a.TextOnly:
			a.Drop("an image")
			parts[i] = llm.NewPart(imageNote)
		case kind == "":
			parts[i].Native = a.extras(part.Native, "content field")
		case a.understands(part.Native):
		case part.Text.Len() > 0:
			parts[i].Native = nil
		default:
			a.Drop("content of type " + kind)
			parts[i] = llm.NewPart("[Content of type " + kind + " was left out here: this model cannot be sent it.]")
		}
	}
	return parts
}

func removeBillingLine(req *llm.Request) {
	if len(req.Input) == 0 || req.Input[0].Role != llm.System || len(req.Input[0].Content) == 0 {
		return
	}
	system := &req.Input[0]
	if text := system.Content[0].Text.String(); strings.HasPrefix(text, billingMarker) {
		_, rest, _ := strings.Cut(text, "\n")
		system.Content = append([]llm.Part{llm.NewPart(strings.TrimLeft(rest, "\r\n"))}, system.Content[1:]...)
	}
}

func (a adapter) sampling(req *llm.Request) {
	if (req.Temperature != nil || req.TopP != nil) && a.IsModel(a.FixedSampling...) {
		a.Drop("temperature and top_p")
		req.Temperature, req.TopP = nil, nil
	}
	if t := req.Temperature; t != nil && a.UnitTemperature && (*t <= 0 || *t > 1) {
		a.Drop("a temperature of 0 or above 1, for which the nearest is sent")
		req.Temperature = new(max(0.01, min(*t, 1)))
	}
	if limit := cmp.Or(a.MaxStops, len(req.StopSequences)); len(req.StopSequences) > limit {
		a.Drop("some stop sequences")
		req.StopSequences = req.StopSequences[:limit]
	}
}

// format asks in words for what the provider has no field for.
func (a adapter) format(req *llm.Request) {
	var ask string
	switch {
	case req.Format == nil:
		return
	case req.Format.Schema != nil && a.NoSchemaFormat:
		a.Drop("the guarantee of a JSON schema, which is asked for in words")
		ask = "Reply with one JSON object that fits this JSON Schema:\n" + string(req.Format.Schema)
		req.Format = &llm.Format{}
	case req.Format.Schema == nil && a.Protocol == wire.Anthropic:
		a.Drop("the guarantee of JSON, which is asked for in words")
		ask = "Reply with one JSON object, and nothing else."
	default:
		return
	}
	req.Instructions = strings.TrimSpace(req.Instructions + "\n\n" + ask)
}

// HasImages reports whether any item holds an image.
func HasImages(req *llm.Request) bool {
	return slices.ContainsFunc(req.Input, func(item llm.Item) bool {
		return slices.ContainsFunc(item.Content, func(part llm.Part) bool { return part.Image != nil })
	})
}
