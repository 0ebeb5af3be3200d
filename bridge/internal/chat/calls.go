package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// call is a tool call under assembly, with the labels that the server gave it.
type call struct {
	wire.Draft
	wireIndex int
	wireID    string
	announced bool
}

func (a *assembler) addToCall(d *callDelta) {
	arguments := string(d.Function.Arguments)
	if d.ID == "" && d.Function.Name == "" && arguments == "" && !wire.Present(d.ExtraContent) {
		return
	}
	a.Size += len(d.ID) + len(d.Function.Name) + len(d.ExtraContent)
	c := a.callContinuedBy(d)
	if c == nil {
		c = &call{Draft: wire.Draft{Item: llm.Item{Type: llm.FunctionCall}}, wireIndex: len(a.calls)}
		if d.Index != nil {
			c.wireIndex = *d.Index
		}
		a.calls = append(a.calls, c)
	}
	c.wireID = cmp.Or(c.wireID, string(d.ID))
	c.Item.Name = cmp.Or(c.Item.Name, d.Function.Name)
	if wire.Present(d.ExtraContent) {
		c.State.Extra = d.ExtraContent
	}
	if c.announced {
		a.Grow(&c.Draft, arguments)
	} else {
		a.Size += len(arguments)
		c.Text.WriteString(arguments)
	}
	// Calls are announced in order, each once its id and name are known.
	for a.announced < len(a.calls) && a.calls[a.announced].wireID != "" && a.calls[a.announced].Item.Name != "" {
		a.announceNext()
	}
}

// callContinuedBy returns nil if d starts a call. Neither label can be trusted
// alone: servers repeat or omit both the index and the id.
func (a *assembler) callContinuedBy(d *callDelta) *call {
	atIndex := func(c *call) bool { return d.Index == nil || *d.Index == c.wireIndex }
	if d.ID != "" {
		for _, c := range slices.Backward(a.calls) {
			if c.wireID == string(d.ID) && (atIndex(c) || d.Function.Name == "") {
				if c.followedBy(d.Function) {
					return nil
				}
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
	if c.Item.Name == "" || next.Name == "" {
		return false
	}
	if next.Name != c.Item.Name {
		return c.Text.Len() == 0 || wire.IsObject(c.Text.String())
	}
	return strings.HasPrefix(string(next.Arguments), "{") && wire.IsObject(c.Text.String())
}

func (a *assembler) announceNext() {
	c := a.calls[a.announced]
	a.announced++
	c.announced, c.Item.CallID = true, c.wireID
	a.closeReasoning()
	a.Add(&c.Draft)
}
