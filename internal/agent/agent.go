// Package agent is the built-in coding agent: a model, five tools, and a
// transcript from which any interrupted exchange carries on.
package agent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ralphflow/ralphflow/internal/policy"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/llm"
)

// defaultMaxTurns caps the model's replies to one prompt.
const defaultMaxTurns = 200

// Agent works on a project by asking a model and running the tools it calls.
// It serves one Ask at a time.
type Agent struct {
	Client llm.Client
	Model  string
	// ContextWindow is in tokens; 0 means unknown.
	ContextWindow int
	// Instructions is the system prompt.
	Instructions string
	// Root is the project and Dir the working folder inside it, where commands
	// run and relative paths start. Both are absolute.
	Root, Dir string
	// ReadOnly leaves out the tools that write files.
	ReadOnly bool
	// Tools, unless it is empty, leaves out all that it does not name.
	Tools []string
	Shell *proc.Scope
	// Deny, if set, has the commands that the shell tool refuses.
	Deny *policy.DenyList
	// Files lists what search looks through, as slash paths relative to Root.
	Files func(context.Context) ([]string, error)
	// Redact, if set, rewrites every tool result before it is stored or sent.
	Redact func(string) string
	// OutageWait is how long one outage is waited out.
	OutageWait time.Duration
	// Answered says that the model has replied before. Without any sign of
	// life, a wrong address is likelier than an outage and is not waited out.
	Answered bool
	// Notes, if set, is asked before every request, and once more before a
	// reply finishes the exchange, which a new note keeps going.
	Notes func() []Note
	// OnReply, if set, is called once a reply is safely in the transcript. An
	// error stops Ask.
	OnReply func(*llm.Response) error
	// OnActivity, if set, is told what the agent is doing.
	OnActivity func(Activity)

	// heard is whether the provider has given this Agent a sign of life.
	heard bool
	// maxTurns lets a test lower defaultMaxTurns.
	maxTurns int
}

// ActivityKind sorts what an agent spends its time on.
type ActivityKind string

// The kinds of activity.
const (
	Thinking ActivityKind = "thinking" // a request is out
	Tool     ActivityKind = "tool"     // Text is like "shell: go test ./..."
	Waiting  ActivityKind = "waiting"  // Text is the error and when the next try is
)

// Activity is live progress. Text is one line.
type Activity struct {
	Kind ActivityKind
	Text string
}

// Prompt opens an exchange, which lasts until the model stops calling tools.
type Prompt struct {
	// Key names the exchange within its conversation.
	Key string `json:"key"`
	// Text is never shortened.
	Text string `json:"text"`
	// Evidence is further parts of the message, which may be shortened to fit the window.
	Evidence []string `json:"evidence,omitempty"`
}

// Stop says why an exchange ended.
type Stop string

// The ends of an exchange.
const (
	Finished    Stop = "finished"
	TurnLimit   Stop = "turn_limit"
	OutputLimit Stop = "output_limit" // three replies in a row were cut off
	Refused     Stop = "refused"      // by the provider's content filter
	Looping     Stop = "looping"      // the same calls kept giving the same results
)

// Reply is the outcome of an exchange.
type Reply struct {
	// Text is the visible text of the final reply. It is empty unless Finished.
	Text string
	Stop Stop
}

// Ask runs the exchange that p.Key names to its end. One that has ended gives
// its recorded Reply, and one that was interrupted carries on: no recorded
// reply is requested again, and no call that changes anything runs twice.
// One that a later prompt cut short starts over. A new note reopens the latest
// exchange if it is Finished and has turns left.
func (a *Agent) Ask(ctx context.Context, c *Conversation, p Prompt) (Reply, error) {
	for {
		turnsLeft := c.current.turns < cmp.Or(a.maxTurns, defaultMaxTurns)
		if c.ended[p.Key].Stop == Finished && c.current.key == p.Key && turnsLeft {
			if err := a.hearNotes(c); err != nil {
				return Reply{}, err
			}
		}
		if reply, ok := c.ended[p.Key]; ok {
			return reply, nil
		}
		err := ctx.Err()
		switch {
		case err != nil:
		case c.Empty() || c.current.key != p.Key:
			err = c.record(entry{Prompt: &p})
		case len(c.current.calls) > 0:
			err = a.answerCall(ctx, c)
		case !turnsLeft:
			err = c.commit(entry{Stop: TurnLimit})
		default:
			err = a.takeTurn(ctx, c)
		}
		if err != nil {
			return Reply{}, err
		}
	}
}

// takeTurn records the model's next reply, or else a trim that makes room for it.
func (a *Agent) takeTurn(ctx context.Context, c *Conversation) error {
	response, err := a.request(ctx, c)
	if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Kind == llm.ContextOverflow {
		return c.shrinkOr(err)
	}
	if err != nil {
		return err
	}
	if err := c.commit(entry{Reply: response}); err != nil || a.OnReply == nil {
		return err
	}
	return a.OnReply(response)
}

// answerCall records the result of the first open call.
func (a *Agent) answerCall(ctx context.Context, c *Conversation) error {
	call := c.current.calls[0]
	if c.current.started {
		return c.record(entry{Result: &result{CallID: call.CallID, Text: outcomeUnknown}})
	}
	var text string
	act, err := a.prepare(call)
	if err == nil {
		if !act.repeatable {
			if err := c.commit(entry{Start: &start{CallID: call.CallID}}); err != nil {
				return err
			}
		}
		a.report(Tool, call.Name+": "+act.input.subject())
		text, err = act.input.run(ctx, a)
	}
	if err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		text = "error: " + err.Error()
	}
	return c.record(entry{Result: &result{CallID: call.CallID, Text: a.redact(text)}})
}
