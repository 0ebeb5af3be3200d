// Package host lets a run work through a person's open conversation in Claude
// Code, Codex or OpenCode. It answers their hooks, and tells the MCP server who
// is calling and what the person has asked for.
package host

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/host/desk"
)

// Names are the hosts.
var Names = config.AgentCLIs

// Event is what a host tells a hook. All three use Claude Code's format.
type Event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	// Agent is set for a sub-agent of the conversation.
	Agent     string          `json:"agent_id"`
	Dir       string          `json:"cwd"`
	Source    string          `json:"source"`
	Prompt    string          `json:"prompt"`
	Tool      string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`
	// MessageID is that of LastMessage, from a host that may report one Stop twice.
	MessageID   string `json:"message_id"`
	LastMessage string `json:"last_assistant_message"`
}

// Answer is what a hook tells the host. Codex refuses any other field.
type Answer struct {
	// Decision is "block" to give the agent Reason as its next prompt.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// Message is for the person.
	Message  string   `json:"systemMessage,omitempty"`
	Specific specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	Context  string `json:"additionalContext,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// Hook answers one host's events.
type Hook struct {
	Host string
	Env  driver.Env
	// Patience is how long a Stop may wait for a check.
	Patience time.Duration
}

// firing is one event being answered.
type firing struct {
	Hook
	Event
	desk desk.Desk
}

// Answer returns the zero Answer when there is nothing to say. For a conversation
// without a run it starts no process and reads no configuration, except to advise on a prompt.
func (h Hook) Answer(ctx context.Context, e Event) (Answer, error) {
	state := config.StateDir(h.Env.Get)
	f := firing{h, e, desk.Of(state, h.Host, e.Session)}
	if run := h.Env.Get("RALPHFLOW_RUN"); run != "" {
		return f.asRunner(ctx, run)
	}
	if state == "" || e.Session == "" {
		return Answer{}, nil
	}
	switch e.Name {
	case "SessionStart":
		return f.remind(), nil
	case "UserPromptSubmit":
		return f.listen(ctx)
	case "PreToolUse":
		return f.beforeTool(ctx)
	case "PostToolUse":
		return f.afterTool()
	case "Stop":
		return f.stop(ctx)
	case "SessionEnd":
		return Answer{}, f.desk.Clear()
	}
	return Answer{}, nil
}

// remind gives the step back to a conversation that has just been compacted.
func (f firing) remind() Answer {
	turn, working := f.desk.Turn()
	if !working || f.Source != "compact" || !f.desk.Served() {
		return Answer{}
	}
	return f.tell(reminder(turn))
}

// listen notes what the person typed, where that could come to matter.
func (f firing) listen(ctx context.Context) (Answer, error) {
	prompt := strings.TrimSpace(f.Prompt)
	// Hosts submit these by themselves.
	if f.Agent != "" || strings.HasPrefix(prompt, mark) || strings.HasPrefix(prompt, "<task-notification>") {
		return Answer{}, nil
	}
	typed := desk.Typed{Time: time.Now()}
	typed.Command, typed.Arguments = typedCommand(prompt)
	seat, seated := f.desk.Seat()
	if typed.Queued = seat.Told && f.heldBack(seat); typed.Queued {
		seat.Idle = time.Time{}
		if err := f.desk.Sit(seat); err != nil {
			return Answer{}, err
		}
	} else if seat.Told {
		f.desk.Unseat()
	}
	if typed.Command == "" && !seated {
		f.desk.Untype()
		return f.advise(ctx), nil
	}
	return Answer{}, f.desk.Type(typed)
}

// heldBack reports whether a prompt may have waited in the host's queue, where no
// hook sees it. Codex hands it over within the turn, and Claude Code straight after.
func (f firing) heldBack(seat desk.Seat) bool {
	return f.Host != "opencode" && (seat.Idle.IsZero() || time.Since(seat.Idle) < time.Second)
}

// typedCommand recognises /ralphflow-continue, and Codex's $ralphflow-continue.
func typedCommand(prompt string) (command, arguments string) {
	words := strings.Fields(prompt[:min(len(prompt), 1000)])
	if len(words) == 0 || !strings.ContainsAny(words[0][:1], "/$") {
		return "", ""
	}
	if command, ours := strings.CutPrefix(words[0][1:], "ralphflow-"); ours {
		return command, strings.Join(words[1:], " ")
	}
	return "", ""
}

// afterTool records activity, and passes on the person's notes.
func (f firing) afterTool() (Answer, error) {
	if !f.desk.Begun() {
		return Answer{}, nil
	}
	err := f.desk.PostActivity(f.call().String())
	if f.Agent != "" {
		return Answer{}, err
	}
	if notes := f.desk.TakeNotes(); notes != "" {
		return f.tell(mark + notes), nil
	}
	return Answer{}, err
}

func (f firing) tell(text string) Answer {
	return Answer{Specific: specific{Event: f.Name, Context: f.fit(text)}}
}

// fit puts in a file a text that Codex would cut short.
func (f firing) fit(text string) string {
	const longest = 8000
	if f.Host != "codex" || len(text) <= longest {
		return text
	}
	file, err := f.desk.Spill(text)
	if err != nil {
		return text
	}
	return fmt.Sprintf("%sThis message is too long to show. Read all of %s now, and do as it says.", mark, file)
}

func (f firing) prompt(text string) Answer { return Answer{Decision: "block", Reason: f.fit(text)} }

func (f firing) deny(format string, args ...any) Answer {
	return Answer{Specific: specific{Event: f.Name, Decision: "deny", Reason: mark + fmt.Sprintf(format, args...)}}
}

// project is the one that the host's MCP server finds too.
func (f firing) project(ctx context.Context) (*driver.Project, error) {
	return driver.Open(ctx, f.projectDir(), f.Env)
}

func (f firing) projectDir() string { return cmp.Or(f.Env.Get("CLAUDE_PROJECT_DIR"), f.Dir, ".") }
