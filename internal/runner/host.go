package runner

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/host/desk"
)

// Host works through a person's open conversation, whose hooks carry the
// prompts and the replies. It does one task at a time.
type Host struct {
	Desk desk.Desk
	// Closed is called when the conversation has gone. It must end the context of Ask.
	Closed func()

	// briefed is the transcript whose opening the conversation has been given, and
	// heard the keys of its notes. A resumed run may be in another conversation, so neither is stored.
	briefed string
	heard   map[string]bool
}

// quietAfter is when a silent conversation is taken to be waiting, for its person
// or for its quota. That time is not held against the step.
const quietAfter = 10 * time.Minute

// Open implements Runner.
func (h *Host) Open(_ context.Context, t Task) (Conversation, error) {
	transcript, err := openJournal(t.Transcript)
	return &hostConversation{journal: transcript, host: h, task: t}, err
}

type hostConversation struct {
	*journal
	host *Host
	task Task
}

func (c *hostConversation) Ask(ctx context.Context, prompt agent.Prompt) (agent.Reply, error) {
	if reply, ended := c.ended[prompt.Key]; ended {
		return reply, nil
	}
	text := prompt.Text
	if c.host.briefed != c.task.Transcript {
		c.host.briefed, c.host.heard = c.task.Transcript, map[string]bool{}
		text = c.brief()
	}
	for text = paragraphs(text, c.newNotes()); ; {
		if err := c.write(entry{Prompt: &message{Key: prompt.Key, Text: text}}); err != nil {
			return agent.Reply{}, err
		}
		answer, unheard, err := c.turn(ctx, text)
		if err != nil {
			return agent.Reply{}, err
		}
		if text = unheard; text == "" {
			end := ending{Text: c.task.Redact(answer), Stop: agent.Finished}
			return agent.Reply(end), c.write(entry{Reply: &end})
		}
	}
}

// brief leaves out AGENTS.md, since a host reads its own instructions.
func (c *hostConversation) brief() string {
	return paragraphs(c.task.Instructions, c.task.Opening.Text)
}

// turn returns the conversation's reply to text, and the notes that came too late for it.
func (c *hostConversation) turn(ctx context.Context, text string) (answer, unheard string, err error) {
	prompt := desk.Prompt{ID: rand.Text(), Text: text, Brief: c.brief()}
	defer c.host.Desk.Withdraw()
	if err := c.host.Desk.Post(prompt); err != nil {
		return "", "", err
	}
	c.task.OnActivity(agent.Activity{Kind: agent.Waiting, Text: "the conversation has yet to take its prompt"})
	begun, quiet := false, time.NewTimer(quietAfter)
	for {
		select {
		case <-ctx.Done():
			return "", "", ctx.Err()
		case <-quiet.C:
			c.task.OnActivity(agent.Activity{Kind: agent.Waiting, Text: "the conversation has gone quiet"})
		case <-time.After(desk.PollInterval):
		}
		// Asked first, so that the last words of a closing conversation still count. One that
		// was closed and opened again has a new desk, which this run does not serve.
		open := c.host.Desk.Attended() && c.host.Desk.Served()
		if answer, ok := c.host.Desk.Answered(prompt); ok {
			return answer, paragraphs(c.host.Desk.TakeNotes(), c.newNotes()), c.task.OnUsage(Call{Usage: engine.Usage{Calls: 1}})
		}
		if !open {
			c.host.Closed()
			return "", "", ctx.Err()
		}
		if !begun && c.host.Desk.Begun() {
			begun = true
			quiet.Reset(quietAfter)
			c.task.OnActivity(agent.Activity{Kind: agent.Thinking})
		}
		if activity, ok := c.host.Desk.TakeActivity(); ok {
			quiet.Reset(quietAfter)
			c.task.OnActivity(agent.Activity{Kind: agent.Tool, Text: c.task.Redact(activity)})
		}
		if notes := c.newNotes(); notes != "" {
			if err := c.host.Desk.PostNotes(paragraphs(c.host.Desk.TakeNotes(), notes)); err != nil {
				return "", "", err
			}
		}
	}
}

func (c *hostConversation) newNotes() (text string) {
	for _, note := range c.task.Notes() {
		if !c.host.heard[note.Key] {
			c.host.heard[note.Key], text = true, paragraphs(text, note.Text)
		}
	}
	return text
}

func paragraphs(first, second string) string { return strings.TrimSpace(first + "\n\n" + second) }
