package agent

import (
	"errors"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// maxCutReplies is how many replies in a row may hit the output cap.
const maxCutReplies = 3

// What the model is told when things go wrong around it.
const (
	outcomeUnknown = "outcome unknown: this call was interrupted and may have run in part or in full. Check what it did before you repeat it."
	neverRun       = "not run: the work was interrupted before this call."
	replyWasCut    = "Your reply was cut off at the output limit, and no tool call in it was run. " +
		"Work in smaller pieces: write a long file in parts, and keep your final reply short and whole."
)

// state is the fold of a transcript's entries.
type state struct {
	history history
	current exchange
	ended   map[string]Reply
	// notes has the keys of those that were heard.
	notes map[string]bool
	// The provider last counted this many tokens in a request whose history had this many bytes.
	counted struct{ tokens, bytes int }
}

// exchange is the progress made on the latest prompt.
type exchange struct {
	key   string
	turns int
	// calls await their results, in order. Only the first can have started.
	calls   []llm.Item
	started bool
	// cuts counts the latest replies that were cut off.
	cuts int
	// lastCut is the usage of the latest reply, if it was cut off and nothing was trimmed since.
	lastCut *llm.Usage
	cycles  cycles
}

func (s *state) apply(e entry) error {
	switch {
	case e.Prompt != nil:
		s.applyPrompt(*e.Prompt)
	case len(s.history) == 0:
		return errors.New("an entry comes before any prompt")
	case e.Reply != nil && len(s.current.calls) == 0:
		s.applyReply(e.Reply)
	case e.Start != nil && s.awaits(e.Start.CallID):
		s.current.started = true
	case e.Result != nil && s.awaits(e.Result.CallID):
		s.applyResult(e.Result.Text)
	case e.Note != nil && len(s.current.calls) == 0:
		s.applyNote(*e.Note)
	case e.Trim != nil:
		s.history, s.current.lastCut = s.history.trimmed(*e.Trim), nil
	case e.Stop != "":
		s.ended[s.current.key] = Reply{Stop: e.Stop}
	default:
		return errors.New("the entry does not follow from those before it")
	}
	return nil
}

func (s *state) awaits(callID string) bool {
	return len(s.current.calls) > 0 && s.current.calls[0].CallID == callID
}

func (s *state) applyResult(text string) {
	x := &s.current
	text, looping := x.cycles.watch(x.calls[0], text, x.turns)
	s.answer(text)
	if looping {
		s.ended[x.key] = Reply{Stop: Looping}
	}
}

func (s *state) answer(text string) {
	last := &s.history[len(s.history)-1]
	last.items = append(last.items, llm.NewOutput(s.current.calls[0].CallID, text))
	s.current.calls, s.current.started = s.current.calls[1:], false
}

func (s *state) applyPrompt(p Prompt) {
	// Providers refuse a history with an unanswered call.
	if s.current.started {
		s.answer(outcomeUnknown)
	}
	for len(s.current.calls) > 0 {
		s.answer(neverRun)
	}
	message := llm.NewMessage(llm.User, p.Text)
	for _, text := range p.Evidence {
		if text != "" {
			message.Content = append(message.Content, llm.NewPart(text))
		}
	}
	s.history = append(s.history, turn{prompt: true, items: []llm.Item{message}})
	s.current = exchange{key: p.Key}
}

func (s *state) applyReply(r *llm.Response) {
	if r.Usage.InputTokens > 0 {
		s.counted.tokens, s.counted.bytes = r.Usage.InputTokens, s.history.size()
	}
	x := &s.current
	cutsBefore := x.cuts
	x.turns, x.cuts, x.lastCut = x.turns+1, 0, nil

	items, calls, text := sortReply(r)
	switch {
	case r.Stop == llm.StopContentFilter:
		s.ended[x.key] = Reply{Stop: Refused}
	case r.Stop == llm.StopLength:
		x.cuts, x.lastCut = cutsBefore+1, &r.Usage
		items = append(items, llm.NewMessage(llm.User, replyWasCut))
		if x.cuts == maxCutReplies {
			s.ended[x.key] = Reply{Stop: OutputLimit}
		}
	case len(calls) > 0: // whatever the stop reason claims
		x.calls = calls
	default:
		s.ended[x.key] = Reply{Text: text, Stop: Finished}
	}
	s.history = append(s.history, turn{items: items})
}

// sortReply returns the items that a provider will accept back, the calls as
// the model wrote them, and the visible text.
func sortReply(r *llm.Response) (items, calls []llm.Item, text string) {
	whole := r.Stop != llm.StopLength && r.Stop != llm.StopContentFilter
	var texts []string
	for _, item := range r.Output {
		switch {
		case item.Type == llm.Message && strings.TrimSpace(item.Text()) != "":
			texts = append(texts, item.Text())
		case item.Type == llm.FunctionCall && whole:
			calls = append(calls, item)
			item.Arguments, _ = argumentObject(item.Arguments)
		case item.Type == llm.Reasoning && whole:
		default:
			continue
		}
		items = append(items, item)
	}
	// Reasoning is only valid with what it led to.
	if !slices.ContainsFunc(items, func(item llm.Item) bool { return item.Type != llm.Reasoning }) {
		items = nil
	}
	return items, calls, strings.Join(texts, "\n\n")
}
