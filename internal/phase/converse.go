package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/llm"
)

// sitting is an agent's work on one task.
type sitting struct {
	// transcript names the conversation.
	transcript   string
	instructions string
	readOnly     bool
	timeout      time.Duration
	// prompts are put in turn until a reply satisfies settled.
	prompts []agent.Prompt
	settled func(agent.Reply) bool
	// notes, if set, has more to tell the agent as it works.
	notes func() []agent.Note
	// moot, if set, says that an outage is no longer worth waiting out.
	moot func() bool
}

// converse returns the last reply, once all that the agent started has ended.
// The error is errTimeout, an *llm.Error, or a fault of this machine.
func (j *job) converse(ctx context.Context, s sitting) (agent.Reply, error) {
	shell, err := j.openShell(ctx)
	if err != nil {
		return agent.Reply{}, err
	}
	defer shell.Close()
	sandbox, err := j.confinement(ctx)
	if err != nil {
		return agent.Reply{}, err
	}
	shell.Confine(sandbox)
	conversation, err := agent.Open(j.transcriptPath(s.transcript))
	if err != nil {
		return agent.Reply{}, err
	}
	defer conversation.Close()

	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	client := &watchedClient{Client: j.Client}
	clock := startWorkClock(s.timeout, func() { stop(client.blame(s.timeout)) })
	defer clock.stop()
	worker := &agent.Agent{
		Client: client, Model: j.Model, ContextWindow: j.state.Settings.Routes[j.Model].ContextWindow,
		Instructions: s.instructions, Root: j.Repo.Root, Dir: j.workDir(), ReadOnly: s.readOnly,
		Shell: shell, Files: j.Checkpoints.Files, Redact: j.Redact,
		OutageWait: j.OutageWait, Answered: slices.Contains(j.state.Answered, j.Model),
		OnReply: j.recordCall, Notes: s.notes,
		OnActivity: func(a agent.Activity) {
			clock.see(a.Kind)
			j.Activity(a)
			if a.Kind == agent.Waiting && s.moot != nil && s.moot() {
				stop(&llm.Error{Kind: llm.Unavailable, Message: "not waited for, because another verifier has failed the step"})
			}
		},
	}
	var reply agent.Reply
	for _, prompt := range s.prompts {
		if reply, err = worker.Ask(working, conversation, prompt); err != nil || s.settled(reply) {
			break
		}
	}
	if err != nil && working.Err() != nil {
		err = context.Cause(working)
	}
	return reply, err
}

func (j *job) transcriptPath(name string) string {
	return filepath.Join(j.Home, "transcripts", name+".jsonl")
}

func (j *job) recordCall(response *llm.Response) error {
	e, usage := j.Result(engine.ModelCall), response.Usage
	e.Model, e.Fallback = j.Model, j.fallbackTo(response.Model)
	e.Usage = &engine.Usage{
		Calls: 1, InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens,
		CachedTokens: usage.CachedTokens, CacheWriteTokens: usage.CacheWriteTokens,
	}
	e.Usage.CostUSD = j.state.Settings.Routes[cmp.Or(e.Fallback, e.Model)].Price.Cost(*e.Usage)
	return j.Record(e)
}

// fallbackTo returns the name of the fallback that leads to a provider/model,
// or "" if that is the task's own model.
func (j *job) fallbackTo(answered string) string {
	routes := j.state.Settings.Routes
	leadsThere := func(name string) bool { return routes[name].Provider+"/"+routes[name].Model == answered }
	fallbacks := routes[j.Model].Fallback
	if i := slices.IndexFunc(fallbacks, leadsThere); i >= 0 && !leadsThere(j.Model) {
		return fallbacks[i]
	}
	return ""
}

// providerAdvice says what went wrong with a model, and what to do about it.
func (j *job) providerAdvice(err error) string {
	advice := "Check the model's name and its provider's settings, then continue; --model and --check-model choose another."
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		switch failure.Kind {
		case llm.Auth:
			advice = "Set a key that the provider accepts, then continue."
		case llm.Quota:
			advice = "Continue when the account has credit again, or with another --model."
		case llm.Unavailable, llm.RateLimited:
			advice = "Continue when the provider is reachable, or with another --model."
		case llm.ContextOverflow:
			advice = "Even the shortened prompt does not fit. Continue with a --model that has a larger context window."
		}
	}
	return fmt.Sprintf("%s (model %s)\n%s", err, j.state.Settings.Routes[j.Model].Model, advice)
}
