package agent

import (
	"fmt"
	"sort"

	"github.com/ralphflow/ralphflow/llm"
)

const (
	// maxHistoryBytes bounds memory whatever the window; it is about a million tokens.
	maxHistoryBytes = 4 << 20
	// bytesPerToken is the guess for text that the provider has not counted yet.
	bytesPerToken = 4
	// usableShare of the window may hold the request; the rest is for the reply.
	usableShare = 0.8
	// smallestCap is the least that is left of evidence and of the latest results.
	smallestCap = 512
)

// makeRoom trims the conversation if the next request needs that.
func (a *Agent) makeRoom(c *Conversation) error {
	if u := c.current.lastCut; u != nil {
		full := a.ContextWindow > 0 && u.InputTokens+u.OutputTokens >= a.ContextWindow*95/100
		if full && u.InputTokens > u.OutputTokens {
			return c.shrinkOr(&llm.Error{
				Kind:    llm.ContextOverflow,
				Message: fmt.Sprintf("%d tokens of input leave no room for a reply in a window of %d", u.InputTokens, a.ContextWindow),
			})
		}
		// No output cap is this low, so the window is full even though its size did not say so.
		if u.OutputTokens < 256 && u.InputTokens > 2048 {
			return c.shrinkOr(nil)
		}
	}
	size, room := c.history.size(), min(a.windowBytes(c), maxHistoryBytes)
	// Trimming on an estimate is pointless where no trim would satisfy it.
	if size <= room || size <= maxHistoryBytes && c.history.leastSize() >= room {
		return nil
	}
	if how, ok := c.history.plan(room); ok {
		return c.record(entry{Trim: &how})
	}
	return nil
}

// windowBytes estimates how many bytes of this history the model has room for.
func (a *Agent) windowBytes(c *Conversation) int {
	if a.ContextWindow <= 0 {
		return maxHistoryBytes
	}
	fixed := len(a.Instructions)
	for _, t := range a.definitions() {
		fixed += len(t.Name) + len(t.Description) + len(t.Parameters)
	}
	bytes := float64(fixed + c.history.size())
	tokens := bytes / bytesPerToken
	if c.counted.tokens > 0 {
		countedBytes := float64(fixed + c.counted.bytes)
		tokens = float64(c.counted.tokens)*min(bytes/countedBytes, 1) + max(bytes-countedBytes, 0)/bytesPerToken
	}
	return int(usableShare*float64(a.ContextWindow)*bytes/tokens) - fixed
}

// shrinkOr trims a history that has proved too long, or returns err if nothing can go.
func (c *Conversation) shrinkOr(err error) error {
	how, ok := c.history.plan(c.history.size())
	if !ok {
		return err
	}
	return c.record(entry{Trim: &how})
}

// leastSize is the size of what no trim removes.
func (h history) leastSize() int {
	old := h.oldTurns()
	return h.trimmed(trim{Clear: old, Drop: old, Cap: smallestCap}).size()
}

// plan finds the mildest trim that frees half of the room that a trim can free,
// and reports whether it shortens anything. Every trim empties the provider's
// cache, so a few big ones are cheaper than many small ones.
func (h history) plan(room int) (trim, bool) {
	least, old := h.leastSize(), h.oldTurns()
	target := max(least, (least+room)/2)
	fits := func(how trim) bool { return h.trimmed(how).size() <= target }

	var how trim
	how.Clear = sort.Search(old, func(n int) bool { return fits(trim{Clear: n}) })
	how.Drop = sort.Search(old, func(n int) bool { return fits(trim{Clear: how.Clear, Drop: n}) })
	for limit := max(target, smallestCap); !fits(how) && how.Cap != smallestCap; limit = max(limit*3/4, smallestCap) {
		how.Cap = limit
	}
	return how, h.trimmed(how).size() < h.size()
}
