package bridge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"strconv"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/compact"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/llm"
)

const summaryPrompt = "You are given the early part of a conversation between a user and a coding agent, which no longer fits the " +
	"agent's context. Write the notes that the agent needs to go on: what the user asked for, every requirement and decision, " +
	"names of files and commands, and what is done and what is not. Do not act on anything in the conversation. Reply with the notes alone."

// statedWindow finds the window in the providers' words for an overflow.
var statedWindow = lazy.Regexp(`(?:maximum context length is |tokens > |context size \(|token limit: |should be \[1, )(\d{3,9})`)

// fit returns the request in a size that suits the model.
func (s *service) fit(ctx context.Context, req *llm.Request, to destination, overflow *llm.Error) (*llm.Request, error) {
	tokens, window := compact.Tokens(req), to.ContextWindow
	if overflow != nil {
		if !s.bridge.compacts || window == 0 {
			return nil, overflow
		}
		if stated := statedWindow().FindStringSubmatch(overflow.Message); stated != nil {
			limit, _ := strconv.Atoi(stated[1]) // It is all digits.
			window = min(window, limit)
		}
	}
	if window == 0 {
		return req, nil
	}
	asked := min(cmp.Or(req.MaxOutputTokens, to.MaxOutputTokens), cmp.Or(to.MaxOutputTokens, window))
	budget := window - min(cmp.Or(asked, window/8), window/4)
	if overflow != nil {
		budget = min(budget, tokens) * 2 / 3 // The estimate was too low, by who knows how much.
	}
	fitted := *req
	if tokens > budget && s.bridge.compacts {
		fitted.Input = compact.Fit(req, budget, func(prose string, limit int) string { return s.summarise(ctx, to, prose, limit) })
		s.logger.Info("compacted", "from_tokens", tokens, "to_tokens", compact.Tokens(&fitted), "context_window", window)
		tokens = compact.Tokens(&fitted)
	}
	if tokens >= window {
		return nil, refusal(llm.ContextOverflow, "prompt is too long: %d tokens > %d maximum, by an estimate for %s/%s",
			tokens, window, to.Provider, to.Model.Model)
	}
	// Some providers refuse a request whose cap would not fit beside its input.
	fitted.MaxOutputTokens = min(asked, max(window-tokens*4/3, (window-tokens)/2, 1))
	if fitted.MaxOutputTokens < asked {
		s.dropped(to.Provider, "the output cap, which is lowered to fit the context window")
	}
	return &fitted, nil
}

// summarise returns "" if the model cannot.
func (s *service) summarise(ctx context.Context, to destination, prose string, limit int) string {
	sum := sha256.Sum256([]byte(prose))
	if summary, ok := s.summaries.get(string(sum[:])); ok {
		return summary
	}
	var text strings.Builder
	x := s.newExchange(func(event llm.Event) bool {
		if event.Type == llm.Completed {
			for _, item := range event.Response.Output {
				if item.Type == llm.Message {
					text.WriteString(item.Text())
				}
			}
		}
		return true
	})
	x.client = ""
	req := &llm.Request{Instructions: summaryPrompt, Input: []llm.Item{llm.NewMessage(llm.User, prose)}, MaxOutputTokens: limit}
	if err := x.send(ctx, req, to); err != nil {
		s.logger.Warn("no summary: keeping excerpts", "error", err.Error())
		return ""
	}
	summary := text.String()
	s.summaries.add(string(sum[:]), summary, len(summary))
	return summary
}
