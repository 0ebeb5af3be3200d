package adapt

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"iter"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/llm"
)

const (
	maxName   = 64
	hashBytes = 4
)

type toolName struct{ namespace, name string }

// Names maps between a client's tools and the functions that stand in for them.
type Names struct {
	// rich is set if the provider knows namespaces and freeform tools.
	rich     bool
	sent     map[toolName]toolName
	original map[toolName]toolName
	freeform map[toolName]bool
	// bare finds a tool that the model called without its namespace. It has the
	// zero name where several tools would fit.
	bare map[string]toolName
}

func newNames(tools []llm.Tool, rich bool) *Names {
	n := &Names{
		rich: rich, sent: map[toolName]toolName{}, original: map[toolName]toolName{},
		freeform: map[toolName]bool{}, bare: map[string]toolName{},
	}
	// A name that can stay as it is has the first claim to it.
	for _, tool := range tools {
		if tool.Namespace == "" && tool.Name != "" && isLegal(tool.Name) {
			n.outward("", tool.Name)
		}
	}
	for _, tool := range tools {
		name := toolName{tool.Namespace, tool.Name}
		if _, seen := n.freeform[name]; seen {
			continue
		}
		n.freeform[name] = tool.Freeform && !rich
		if _, shared := n.bare[tool.Name]; shared {
			name = toolName{}
		}
		n.bare[tool.Name] = name
	}
	return n
}

func isLegal(name string) bool { return len(name) <= maxName && wire.Legal(name) == name }

// outward returns the names by which the provider knows a tool.
func (n *Names) outward(namespace, name string) (string, string) {
	own := toolName{namespace, name}
	sent, known := n.sent[own]
	if known {
		return sent.namespace, sent.name
	}
	if sent = own; !n.rich && namespace != "" {
		sent = toolName{name: strings.TrimSuffix(namespace, "__") + "__" + name}
	}
	if _, taken := n.original[sent]; taken || !isLegal(sent.name) {
		sum := sha256.Sum256([]byte(namespace + "\x00" + name))
		stem := wire.Legal(sent.name)
		sent.name = stem[:min(len(stem), maxName-2*hashBytes-1)] + "_" + hex.EncodeToString(sum[:hashBytes])
	}
	n.sent[own], n.original[sent] = sent, own
	return sent.namespace, sent.name
}

// restore makes a call what the client expects.
func (n *Names) restore(call *llm.Item) (unwrapped bool) {
	sent := toolName{call.Namespace, call.Name}
	own := cmp.Or(n.original[sent], n.bare[call.Name], sent)
	call.Namespace, call.Name = own.namespace, own.name
	if n.freeform[own] {
		call.Freeform, call.Arguments = true, unwrap(call.Arguments)
	}
	return n.freeform[own]
}

// unwrap takes the text out of a stand-in's arguments, even if the model gave
// the one argument another name, or wrote the bare text.
func unwrap(arguments string) string {
	var members map[string]any
	if json.Unmarshal([]byte(arguments), &members) != nil {
		return arguments
	}
	for key, member := range members {
		if text, ok := member.(string); ok && (key == "input" || len(members) == 1) {
			return text
		}
	}
	if len(members) == 0 {
		return ""
	}
	return arguments
}

var halfWrapper = lazy.Regexp(`^\s*\{\s*"input"`)

// Restore turns calls of stand-ins into calls of the client's tools. The text
// of a freeform call comes in one piece, since it is only known at the end.
func (n *Names) Restore(events iter.Seq2[llm.Event, error]) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		wrapped := map[int]bool{}
		for event, err := range events {
			switch {
			case event.Type == llm.ItemDelta && wrapped[event.Index]:
				continue
			case event.Item != nil && event.Item.Type == llm.FunctionCall:
				written := event.Item.Arguments
				if wrapped[event.Index] = n.restore(event.Item); wrapped[event.Index] && halfWrapper().MatchString(written) && !wire.IsObject(written) {
					yield(llm.Event{}, wire.Unavailable("the model's input for a freeform tool is cut off or garbled"))
					return
				}
				text := llm.Event{Type: llm.ItemDelta, Index: event.Index, Delta: event.Item.Arguments}
				if wrapped[event.Index] && text.Delta != "" && !yield(text, nil) {
					return
				}
			case event.Type == llm.Completed:
				for i := range event.Response.Output {
					if item := &event.Response.Output[i]; item.Type == llm.FunctionCall {
						n.restore(item)
					}
				}
			}
			if !yield(event, err) {
				return
			}
		}
	}
}
