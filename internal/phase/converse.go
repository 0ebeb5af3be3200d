package phase

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/llm"
)

var errTimeout = errors.New("out of time")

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
}

// converse returns the last reply, once all that the agent started has ended.
// The error is errTimeout, an *llm.Error, or a fault of this machine.
func (j *job) converse(ctx context.Context, s sitting) (agent.Reply, error) {
	shell, err := j.openShell(ctx)
	if err != nil {
		return agent.Reply{}, err
	}
	defer shell.Close()
	conversation, err := agent.Open(j.transcriptPath(s.transcript))
	if err != nil {
		return agent.Reply{}, err
	}
	defer conversation.Close()

	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	clock := startWorkClock(s.timeout, func() { stop(errTimeout) })
	defer clock.stop()
	worker := &agent.Agent{
		Client: j.Client, Model: j.Model, ContextWindow: j.state.Settings.Routes[j.Model].ContextWindow,
		Instructions: s.instructions, Root: j.Repo.Root, Dir: j.workDir(), ReadOnly: s.readOnly,
		Shell: shell, Files: j.Checkpoints.Files, Redact: j.Redact,
		OutageWait: j.OutageWait, Answered: slices.Contains(j.state.Answered, j.Model),
		OnReply: j.recordCall,
		OnActivity: func(a agent.Activity) {
			clock.see(a.Kind)
			j.Activity(a)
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

func (j *job) recordCall(usage llm.Usage) error {
	e := j.Result(engine.ModelCall)
	e.Model = j.Model
	e.Usage = &engine.Usage{InputTokens: usage.InputTokens, CachedTokens: usage.CachedTokens, OutputTokens: usage.OutputTokens}
	return j.Record(e)
}

// workClock times an agent's work. It leaves out failed requests and the waits
// between them, so that an outage never becomes a failed attempt.
type workClock struct {
	timer *time.Timer
	// left is the time that remained at since.
	left    time.Duration
	since   time.Time
	waiting bool
}

func startWorkClock(limit time.Duration, expire func()) *workClock {
	return &workClock{timer: time.AfterFunc(limit, expire), left: limit, since: time.Now()}
}

func (c *workClock) see(kind agent.ActivityKind) {
	switch {
	case kind == agent.Waiting:
		c.timer.Stop()
	case c.waiting:
		c.timer.Reset(c.left)
	default:
		c.left -= time.Since(c.since)
	}
	c.since, c.waiting = time.Now(), kind == agent.Waiting
}

func (c *workClock) stop() { c.timer.Stop() }

// providerAdvice says what went wrong with a model, and what to do about it.
func providerAdvice(err error) string {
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
	return err.Error() + "\n" + advice
}
