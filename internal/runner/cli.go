package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/llm"
)

// maxCrashes is how often a program may end without a result over one prompt.
const maxCrashes = 3

// CLI is a program that is started for each prompt: one of the agent CLIs that
// Name names, or else Command.
type CLI struct {
	Name    string
	Command []string
	// Run is the run's id.
	Run string
	// Getenv reads the user's environment, keys included.
	Getenv func(string) string
	// Bridge returns one that sends every request to a route of the run.
	Bridge func(model string) (*bridge.Bridge, error)
	// Price is nil for a model that has none.
	Price func(provider, model string) *engine.Price
	// Writable lists the folders outside the project that commands may write in.
	Writable func() []string
	// DenyCommands is the policy's list.
	DenyCommands []string
	// IdleTimeout is the longest silence of an agent CLI.
	IdleTimeout time.Duration
}

// Open implements Runner.
func (r CLI) Open(_ context.Context, task Task) (Conversation, error) {
	journal, err := openJournal(task.Transcript)
	if err != nil {
		return nil, err
	}
	c := &conversation{CLI: r, task: task, journal: journal, program: programNamed(r.Name), answered: task.Answered}
	if task.Sandbox != nil {
		task.Shell.Confine(c.program.widen(*task.Sandbox, r.Getenv))
	}
	return c, nil
}

// conversation is a task's talk with a program.
type conversation struct {
	CLI
	*journal
	task    Task
	program program
	// answered is whether the model has shown any sign of life in this run.
	answered bool
}

func (c *conversation) Ask(ctx context.Context, prompt agent.Prompt) (agent.Reply, error) {
	setbacks := setbacks{outage: agent.NewOutage(c.task.OutageWait, func(text string) {
		c.task.OnActivity(agent.Activity{Kind: agent.Waiting, Text: text})
	})}
	for {
		// A new note reopens the latest exchange, and no other.
		reply, ended := c.ended[prompt.Key]
		if ended && (reply.Stop != agent.Finished || c.sent.Key != prompt.Key || len(c.notes(false)) == 0) {
			return reply, nil
		}
		if err := ctx.Err(); err != nil {
			return agent.Reply{}, err
		}
		t, err := c.take(ctx, prompt)
		if err == nil && t.reply == nil {
			err = c.recover(ctx, t, &setbacks)
		}
		if err != nil {
			return agent.Reply{}, err
		}
	}
}

// setbacks is what has gone wrong over one prompt.
type setbacks struct {
	crashes int
	waited  time.Duration
	outage  *agent.Outage
}

// recover returns nil once it is time to try again after a turn that gave no reply.
func (c *conversation) recover(ctx context.Context, t *turn, s *setbacks) error {
	failure := t.failure
	failure.Message = t.redact(failure.Message)
	switch {
	case agent.PassesWithTime(failure):
		s.waited += time.Since(t.lastLife)
		return c.waitOut(ctx, failure, s)
	case failure.Kind == llm.Auth || failure.Kind == llm.Quota:
		return failure
	case t.resumed && !t.alive:
		return errors.Join(c.write(entry{Session: &session{}}), c.task.OnNotice(fmt.Sprintf(
			"%s could not resume its conversation, and starts afresh with the whole prompt: %s", c.Name, clip.Line(failure.Message, lineBytes))))
	case failure.Kind == llm.InvalidRequest && failure.Code != Crashed:
		return failure
	}
	// Codex compacts a conversation that overflowed when it is resumed.
	if s.crashes++; s.crashes == maxCrashes {
		return fmt.Errorf("%d tries failed: %w", maxCrashes, failure)
	}
	t.report(agent.Waiting, clip.Line(failure.Error(), lineBytes-40)+"; trying again")
	return nil
}

func (c *conversation) waitOut(ctx context.Context, failure *llm.Error, s *setbacks) error {
	// Without any sign of life, a wrong address is likelier than an outage.
	reached := c.answered || failure.Kind != llm.Unavailable || failure.Provider == c.Name && failure.Status != 0
	if !reached {
		return failure
	}
	pause, err := s.outage.Pause(ctx, failure, failure.RetryAfter, s.waited)
	s.waited += pause
	return err
}

const (
	interrupted = "You were interrupted, and your last action may have run in part or in full. Check what it did, go on from there, and end your reply as you were told."
	begunBefore = "Work on this may have begun already, so look at the files as they are now."
)

// compose returns what the program has yet to be told for an exchange.
func (c *conversation) compose(prompt agent.Prompt) message {
	var parts []string
	_, ended := c.ended[prompt.Key]
	switch opening := c.task.Opening; {
	case !c.briefed:
		instructions := c.task.Instructions
		if c.task.ReadOnly || c.Command != nil { // An agent CLI that works reads the project's files itself.
			instructions = c.task.GuidedInstructions()
		}
		parts = append([]string{instructions, opening.Text}, opening.Evidence...)
		if c.worked && !c.task.ReadOnly {
			parts = append(parts, begunBefore)
		}
		if prompt.Key != opening.Key {
			parts = append(parts, "# Your last reply\n"+c.lastReply, prompt.Text)
		}
	case ended:
	case c.delivered == prompt.Key:
		parts = []string{interrupted}
	default:
		parts = append([]string{prompt.Text}, prompt.Evidence...)
	}
	m := message{Key: prompt.Key}
	for _, note := range c.notes(!c.briefed) {
		parts, m.Notes = append(parts, note.Text), append(m.Notes, note.Key)
	}
	m.Text = c.task.Redact(strings.Join(parts, "\n\n")) + "\n"
	return m
}

// notes returns those that the agent has not heard, or all.
func (c *conversation) notes(all bool) (notes []agent.Note) {
	if c.task.Notes == nil {
		return nil
	}
	for _, note := range c.task.Notes() {
		if all || !c.heard[note.Key] {
			notes = append(notes, note)
		}
	}
	return notes
}
