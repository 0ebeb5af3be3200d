package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// call is a tool call under assembly, with the labels that the server gave it.
type call struct {
	draft
	wireIndex int
	wireID    string
	announced bool
}

func (a *Assembler) addToCall(d *callDelta) {
	arguments := string(d.Function.Arguments)
	if d.ID == "" && d.Function.Name == "" && arguments == "" && !present(d.ExtraContent) {
		return
	}
	a.size += len(d.ID) + len(d.Function.Name) + len(arguments) + len(d.ExtraContent)
	c := a.callContinuedBy(d)
	if c == nil {
		c = &call{draft: draft{item: llm.Item{Type: llm.FunctionCall}}, wireIndex: len(a.calls)}
		if d.Index != nil {
			c.wireIndex = *d.Index
		}
		a.calls = append(a.calls, c)
	}
	c.wireID = cmp.Or(c.wireID, string(d.ID))
	c.item.Name = cmp.Or(c.item.Name, d.Function.Name)
	if present(d.ExtraContent) {
		c.state.Extra = d.ExtraContent
	}
	c.text.WriteString(arguments)
	if c.announced {
		a.emitDelta(&c.draft, arguments)
	}
	// Calls are announced in order, each once its id and name are known.
	for a.announced < len(a.calls) && a.calls[a.announced].wireID != "" && a.calls[a.announced].item.Name != "" {
		a.announceNext()
	}
}

// callContinuedBy returns nil if d starts a call. Neither label can be trusted
// alone: servers repeat or omit both the index and the id.
func (a *Assembler) callContinuedBy(d *callDelta) *call {
	atIndex := func(c *call) bool { return d.Index == nil || *d.Index == c.wireIndex }
	if d.ID != "" {
		for _, c := range slices.Backward(a.calls) {
			if c.wireID == string(d.ID) && (atIndex(c) || d.Function.Name == "") {
				return c
			}
		}
	}
	for _, c := range slices.Backward(a.calls) {
		if !atIndex(c) {
			continue
		}
		if d.ID != "" && c.wireID != "" || c.followedBy(d.Function) {
			return nil
		}
		return c
	}
	return nil
}

// followedBy tells the next call from a piece that only repeats the name.
func (c *call) followedBy(next callDetail) bool {
	if c.item.Name == "" || next.Name == "" {
		return false
	}
	fresh := next.Name != c.item.Name || strings.HasPrefix(string(next.Arguments), "{")
	return fresh && isObject(c.text.String())
}

func (a *Assembler) announceNext() {
	if a.ids == nil {
		a.ids = callIDs{}
		for _, item := range a.history {
			if item.CallID != "" {
				a.ids[item.CallID] = true
			}
		}
	}
	c := a.calls[a.announced]
	a.announced++
	c.announced = true
	c.item.CallID = a.ids.claim(c.wireID)
	if a.target.OwnCallIDs && c.item.CallID != c.wireID {
		c.state.CallID = c.wireID
	}
	a.add(&c.draft)
	a.emitDelta(&c.draft, c.text.String())
}
