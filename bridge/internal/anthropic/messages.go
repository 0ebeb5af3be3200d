package anthropic

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// opening stands first where the conversation does not begin with the user.
const opening = "Begin."

type message struct {
	role   llm.Role
	blocks []object
}

// conversation keeps the roles alternating.
type conversation []message

func (c *conversation) add(role llm.Role, blocks ...object) {
	switch last := len(*c) - 1; {
	case len(blocks) == 0:
	case last >= 0 && (*c)[last].role == role:
		(*c)[last].blocks = append((*c)[last].blocks, blocks...)
	default:
		*c = append(*c, message{role, blocks})
	}
}

func encodeTurns(turns []*wire.Turn, target *wire.Target) (system, messages []object) {
	for len(turns) > 0 && (turns[0].Role == llm.System || turns[0].Role == llm.Developer) {
		system, turns = append(system, encodeParts(turns[0].Items[0].Content)...), turns[1:]
	}
	c := make(conversation, 0, 2*len(turns))
	ids := make(wire.CallIDs, len(turns))
	for _, t := range turns {
		if t.Role == llm.Assistant {
			c.addAssistant(t, target, ids)
		} else {
			// Few models take a late system message, and moving it to the top would void the cache.
			c.add(llm.User, encodeParts(t.Items[0].Content)...)
		}
	}
	if len(c) == 0 || c[0].role != llm.User {
		c = slices.Insert(c, 0, message{llm.User, encodeParts([]llm.Part{llm.NewPart(opening)})})
	}
	if target.Client != wire.Anthropic {
		c.markCache(system)
	}
	messages = make([]object, len(c))
	for i, m := range c {
		messages[i] = object{"role", string(m.role), "content", m.blocks}
	}
	return system, messages
}

// markCache sets breakpoints after the system prompt, which covers the tools;
// at the end, for the next request to read; and where the last request ended,
// since the provider looks back only 20 blocks for that.
func (c conversation) markCache(system []object) {
	mark := func(blocks []object) {
		if last := len(blocks) - 1; last >= 0 {
			blocks[last] = append(blocks[last], "cache_control", object{"type", "ephemeral"})
		}
	}
	mark(system)
	for _, m := range c[max(0, len(c)-3):] {
		if m.role == llm.User {
			mark(m.blocks)
		}
	}
}

func (c *conversation) addAssistant(t *wire.Turn, target *wire.Target, ids wire.CallIDs) {
	var blocks, results []object
	reasoned := false
	for _, item := range t.Items {
		switch item.Type {
		case llm.Message:
			blocks = append(blocks, encodeParts(item.Content)...)
		case llm.Reasoning:
			if block := encodeReasoning(item, target); block != nil {
				blocks, reasoned = append(blocks, block), true
			}
		case llm.FunctionCall:
			e := t.Calls[len(results)]
			id := ids.Replay(e.Call, target.Unseal(e.Call.Opaque))
			blocks = append(blocks, object{"type", "tool_use", "id", id, "name", item.Name, "input", json.RawMessage(e.Arguments())}.With(item.Native))
			content := encodeParts(e.Result.Content)
			results = append(results, object{
				"type", "tool_result", "tool_use_id", id, "is_error", wire.Opt(e.Result.Failed), "content", wire.If(len(content) > 0, content),
			}.With(e.Result.Native))
		default:
			blocks = append(blocks, object{}.With(item.Native))
		}
	}
	if target.NeedsReasoning && !reasoned {
		blocks = slices.Insert(blocks, 0, object{"type", "thinking", "thinking", wire.BlankReasoning, "signature", ""})
	}
	c.add(llm.Assistant, blocks...)
	c.add(llm.User, results...)
}

// encodeReasoning returns nil for reasoning that the provider would refuse.
func encodeReasoning(item *llm.Item, target *wire.Target) object {
	switch own := target.Unseal(item.Opaque); {
	case own.Form == wire.InRedactedBlock:
		return object{"type", "redacted_thinking", "data", own.Signature}
	case own.Form == wire.InThinkingBlock || target.Reasoning != "" && len(item.Content) > 0:
		return object{"type", "thinking", "thinking", wire.Joined(item.Content), "signature", own.Signature}
	}
	target.Drop("unsigned reasoning")
	return nil
}

func encodeParts(parts []llm.Part) []object {
	blocks := make([]object, 0, len(parts))
	for _, part := range parts {
		switch {
		case part.Image != nil:
			blocks = append(blocks, object{"type", "image", "source", encodeSource(part.Image.URL)}.With(part.Native))
		case wire.HasBody(part):
			blocks = append(blocks, object{}.With(part.Native))
		case !wire.Blank(part):
			blocks = append(blocks, object{"type", "text", "text", part.Text}.With(part.Native))
		}
	}
	return blocks
}

func encodeSource(url string) object {
	if inline, ok := strings.CutPrefix(url, "data:"); ok {
		if media, data, ok := strings.Cut(inline, ";base64,"); ok {
			return object{"type", "base64", "media_type", media, "data", data}
		}
	}
	return object{"type", "url", "url", url}
}
