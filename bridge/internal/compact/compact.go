// Package compact shortens a conversation that is too long for a model.
package compact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/llm"
)

const (
	summaryHeading = "[The start of this conversation was too long for the model. This is a summary of it.]\n"
	gapNote        = "[Earlier tool calls were left out, to fit the model's context.]"
)

// Summariser returns at most about limit tokens on prose, or "" if it cannot.
type Summariser func(prose string, limit int) string

// span is a run of items that stays or goes as one, so that no call is parted from its result.
type span []llm.Item

// conversation is a request's input, in the parts that are shortened differently.
type conversation struct {
	system      []llm.Item
	notes       []llm.Item
	old, recent []span
	// room is the bytes that notes, old and recent may take, and step the unit in
	// which old grows. Cuts that move in steps leave the start of the request the
	// same for many turns, which keeps its summary and the provider's cache valid.
	room, step int
}

// Fit returns req's input in at most budget tokens, or as near as it can. It
// keeps the system prompt, the user's last message and the recent turns. It
// summarises the early prose; then shortens old results; then leaves out old
// calls; and only then shortens recent results. It stops as soon as the rest fits.
func Fit(req *llm.Request, budget int, summarise Summariser) []llm.Item {
	start := 0
	for start < len(req.Input) && (req.Input[start].Role == llm.System || req.Input[start].Role == llm.Developer) {
		start++
	}
	c := conversation{system: req.Input[:start]}
	c.room = budget*bytesPerToken - fixedBytes(req) - bytesOf(c.system...)
	if c.step = c.room / 4; c.step <= 0 || start == len(req.Input) {
		return req.Input
	}
	c.divide(spansOf(req.Input[start:]))
	c.summariseProse(summarise)
	for _, limit := range []int{2000, 200} {
		c.shorten(c.old, limit)
	}
	c.leaveOutOldCalls()
	for limit := c.room / 2; limit >= 200 && c.excess() > 0; limit /= 2 {
		c.shorten(c.recent, limit)
	}
	return slices.Concat(c.system, c.notes, slices.Concat(c.old...), slices.Concat(c.recent...))
}

func spansOf(items []llm.Item) (spans []span) {
	answeredAt := map[string]int{}
	reach := make([]int, len(items))
	for i, item := range slices.Backward(items) {
		switch item.Type {
		case llm.FunctionCallOutput:
			answeredAt[item.CallID] = max(answeredAt[item.CallID], i)
		case llm.FunctionCall:
			reach[i] = answeredAt[item.CallID]
			delete(answeredAt, item.CallID)
		}
	}
	byAssistant := func(item llm.Item) bool {
		return item.Type != llm.FunctionCallOutput && (item.Type != llm.Message || item.Role == llm.Assistant)
	}
	end := -1
	for i, item := range items {
		if i > end && (i == 0 || !byAssistant(items[i-1]) || !byAssistant(item)) {
			spans = append(spans, nil)
		}
		spans[len(spans)-1], end = append(spans[len(spans)-1], item), max(end, reach[i])
	}
	return spans
}

// divide makes recent the spans after the first step that leaves no more than half the room.
func (c *conversation) divide(spans []span) {
	cut := roundUp(bytesOf(slices.Concat(spans...)...)-c.room/2, c.step)
	n := 0
	for size := 0; n < len(spans)-1 && size < cut; n++ {
		size += bytesOf(spans[n]...)
	}
	c.old, c.recent = spans[:n], spans[n:]
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// excess is the bytes over the room.
func (c *conversation) excess() int {
	size := bytesOf(c.notes...)
	for _, s := range slices.Concat(c.old, c.recent) {
		size += bytesOf(s...)
	}
	return size - c.room
}

func isUsers(item llm.Item) bool { return item.Role == llm.User }

func (s span) hasUser() bool { return slices.ContainsFunc(s, isUsers) }

// lastAsked is the index in old of the user's last message, or -1 if that is recent.
func (c *conversation) lastAsked() int {
	if !slices.ContainsFunc(c.recent, span.hasUser) {
		for i, s := range slices.Backward(c.old) {
			if s.hasUser() {
				return i
			}
		}
	}
	return -1
}

func (c *conversation) summariseProse(summarise Summariser) {
	var prose []string
	size, asked := 0, c.lastAsked()
	without := make([]span, len(c.old))
	for i, s := range c.old {
		for _, item := range s {
			switch {
			case item.Type == llm.Reasoning:
			case item.Type != llm.Message || i == asked && isUsers(item):
				without[i] = append(without[i], item)
			default:
				prose, size = append(prose, fmt.Sprintf("%s: %s", item.Role, item.Text())), size+bytesOf(item)
			}
		}
	}
	allowance := c.room / 8
	if size <= allowance {
		for i, s := range c.old {
			c.old[i] = slices.DeleteFunc(s, func(item llm.Item) bool { return item.Type == llm.Reasoning })
		}
		return
	}
	summary := summarise(excerpts(prose, c.room*3/4), allowance/bytesPerToken)
	if strings.TrimSpace(summary) == "" {
		summary = excerpts(prose, allowance)
	}
	c.old, c.notes = without, []llm.Item{llm.NewMessage(llm.User, summaryHeading+clip.Middle(summary, allowance))}
}

// excerpts joins texts in about limit bytes, cutting the longest first.
func excerpts(texts []string, limit int) string {
	lengths := make([]int, len(texts))
	for i, text := range texts {
		lengths[i] = len(text)
	}
	slices.Sort(lengths)
	share, left := limit, limit
	for i, length := range lengths {
		if share = left / (len(lengths) - i); length > share {
			break
		}
		left -= length
	}
	const leastShare = 200
	cut := make([]string, len(texts))
	for i, text := range texts {
		cut[i] = clip.Middle(text, max(share, leastShare))
	}
	return clip.Middle(strings.Join(cut, "\n\n"), limit+limit/8)
}

// shorten cuts results to limit bytes, oldest first, until enough is saved.
func (c *conversation) shorten(spans []span, limit int) {
	wanted := roundUp(c.excess(), c.step)
	for _, s := range spans {
		for i, item := range s {
			if wanted <= 0 {
				return
			}
			if size := bytesOf(item); item.Type == llm.FunctionCallOutput && size > limit+limit/2 {
				text := clip.Middle(item.Text(), limit)
				if slices.ContainsFunc(item.Content, func(part llm.Part) bool { return part.Image != nil }) {
					text += "\n[An image was left out, to fit the model's context.]"
				}
				s[i].Content = []llm.Part{llm.NewPart(text)}
				wanted -= size - bytesOf(s[i])
			}
		}
	}
}

func (c *conversation) leaveOutOldCalls() {
	if c.excess() <= 0 {
		return
	}
	note := llm.NewMessage(llm.User, gapNote)
	wanted, noted := roundUp(c.excess()+bytesOf(note), c.step), false
	for i := 0; i < len(c.old) && wanted > 0; i++ {
		before := bytesOf(c.old[i]...)
		c.old[i] = slices.DeleteFunc(c.old[i], func(item llm.Item) bool { return item.Type != llm.Message })
		saved := before - bytesOf(c.old[i]...)
		if wanted -= saved; saved > 0 && !noted {
			c.old[i], noted = append(c.old[i], note), true
		}
	}
}
