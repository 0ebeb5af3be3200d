// Package runner is one interface over whoever does a task's work: the built-in
// agent, Claude Code, Codex, OpenCode, or a command of the user's.
package runner

import (
	"context"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/policy"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/llm"
)

// Runner holds conversations. It is safe for concurrent use.
type Runner interface {
	// Open carries on the conversation in the task's transcript, or begins one.
	Open(ctx context.Context, task Task) (Conversation, error)
}

// Conversation serves one Ask at a time.
type Conversation interface {
	// Ask runs the exchange that the prompt's Key names to its end. One that has
	// ended gives its recorded reply, and one that was interrupted carries on. An
	// *llm.Error is trouble with the model or the runner, and no verdict on the work.
	Ask(ctx context.Context, prompt agent.Prompt) (agent.Reply, error)
	Close() error
}

// Task is what a conversation is held for. Its functions are called from the
// goroutine that calls Ask or Close.
type Task struct {
	// Transcript is the file that the conversation is kept in. No other runner writes it.
	Transcript string
	// Instructions say what the agent is and how it ends its reply. Guidance is
	// the project's AGENTS.md, as the run froze it.
	Instructions, Guidance string
	// Opening is the task's first prompt in full, for a conversation that has no past.
	// The prompt that is asked with its Key may lean on earlier exchanges.
	Opening agent.Prompt

	// Model may be empty. Route is where it leads, or nil if it is for the runner to know.
	Model string
	Route *engine.Route
	// Client reaches the run's routes.
	Client llm.Client
	// Answered says that the model has replied before in this run.
	Answered bool
	// OutageWait is how long one outage is waited out.
	OutageWait time.Duration

	// Root is the project and Dir the working folder inside it.
	Root, Dir string
	// ReadOnly is set for a verifier.
	ReadOnly bool
	// Tools, unless it is empty, has the only ones to offer, by the built-in agent's names. It adds none to a verifier's.
	Tools []string
	// Shell owns every process of the task. Sandbox is what confines it, if anything.
	Shell   *proc.Scope
	Sandbox *proc.Sandbox
	// Deny has the commands that the agent may not run.
	Deny *policy.DenyList
	// Files lists the project's files.
	Files func(context.Context) ([]string, error)
	// Redact removes keys from text.
	Redact func(string) string

	// Notes, if set, has more to tell the agent. Whatever it returns must reach the agent.
	Notes      func() []agent.Note
	OnActivity func(agent.Activity)
	// OnUsage is told of each call once. An error stops Ask.
	OnUsage func(Call) error
	// OnNotice puts a warning in the run's log.
	OnNotice func(string) error
	// OnSilence is told, from any goroutine, when a request that does not go through
	// Client starts to wait for its provider, and when it no longer does.
	OnSilence func(waiting bool)
}

// Call is what one or more calls of a model used.
type Call struct {
	// Model is the provider/model that answered, if a Route led there.
	Model string
	// Usage has a cost only where the runner reported one.
	Usage engine.Usage
}

func callOf(model string, used llm.Usage) Call {
	return Call{Model: model, Usage: engine.Usage{
		Calls: 1, InputTokens: used.InputTokens, OutputTokens: used.OutputTokens, CachedTokens: used.CachedTokens, CacheWriteTokens: used.CacheWriteTokens,
	}}
}

// GuidedInstructions are for an agent that does not read AGENTS.md by itself.
func (t Task) GuidedInstructions() string {
	if t.Guidance == "" {
		return t.Instructions
	}
	return t.Instructions + "\n\n# The project's AGENTS.md\n" + t.Guidance
}
