package runner

import (
	"context"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/llm"
)

// Builtin is ralphflow's own agent.
type Builtin struct{}

// Open implements Runner.
func (Builtin) Open(_ context.Context, t Task) (Conversation, error) {
	transcript, err := agent.Open(t.Transcript)
	if err != nil {
		return nil, err
	}
	worker := &agent.Agent{
		Client: t.Client, Model: t.Model, Instructions: t.GuidedInstructions(), Root: t.Root, Dir: t.Dir, ReadOnly: t.ReadOnly, Tools: t.Tools,
		Shell: t.Shell, Deny: t.Deny, Files: t.Files, Redact: t.Redact, OutageWait: t.OutageWait, Answered: t.Answered,
		Notes: t.Notes, OnActivity: t.OnActivity,
		OnReply: func(r *llm.Response) error { return t.OnUsage(callOf(r.Model, r.Usage)) },
	}
	if t.Route != nil {
		worker.ContextWindow = t.Route.ContextWindow
	}
	return &builtinConversation{transcript, worker, t.Opening}, nil
}

type builtinConversation struct {
	*agent.Conversation
	worker  *agent.Agent
	opening agent.Prompt
}

func (c *builtinConversation) Ask(ctx context.Context, prompt agent.Prompt) (agent.Reply, error) {
	if c.Empty() && prompt.Key == c.opening.Key {
		prompt = c.opening
	}
	return c.worker.Ask(ctx, c.Conversation, prompt)
}
