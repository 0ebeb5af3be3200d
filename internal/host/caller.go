package host

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/host/desk"
)

// An MCP call does not say which conversation made it, and a model could lie.
// So the hook that fires just before the call leaves a ticket under the call's
// own words, and the server picks that up.

// ticketLife leaves a person time to answer the host's permission prompt.
const ticketLife = time.Hour

var actions = []string{"start", "continue", "cancel", "steer", "reset", "rewind"}

// Caller is whoever is behind an MCP call.
type Caller struct {
	// Host is empty for a client that is none of the three.
	Host string
	// Desk is empty where the hooks have not fired.
	Desk desk.Desk
}

// ActionOf returns "start" for ralphflow_start or swarm_run under any host's prefix, and "" for a tool that changes no run.
func ActionOf(tool string) string {
	const prefix = "ralphflow_"
	if tool == "swarm_run" || strings.Contains(tool, prefix) && strings.HasSuffix(tool, "_swarm_run") {
		return "start"
	}
	if at := strings.LastIndex(tool, prefix); at >= 0 && slices.Contains(actions, tool[at+len(prefix):]) {
		return tool[at+len(prefix):]
	}
	return ""
}

func ticketPath(env driver.Env, root, action string, arguments json.RawMessage) string {
	var values map[string]any
	_ = json.Unmarshal(arguments, &values) // A call without arguments has none.
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %s %q", root, action, values))
	return filepath.Join(config.StateDir(env.Get), "conversations", fmt.Sprintf("call-%x", sum[:10]))
}

func (f firing) announce(ctx context.Context, action string) error {
	project, err := f.project(ctx)
	if err != nil {
		return err
	}
	f.desk.ClearAbandoned()
	path := ticketPath(f.Env, project.Root, action, f.ToolInput)
	ticket, err := json.Marshal(Caller{f.Host, f.desk})
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, ticket, 0o600))
}

// Identify finds out who is making a call. client is the name that it gave in `initialize`.
func Identify(env driver.Env, root, client, action string, arguments json.RawMessage) Caller {
	path := ticketPath(env, root, action, arguments)
	var caller Caller
	info, statErr := os.Stat(path)
	ticket, err := os.ReadFile(path)
	if errors.Join(statErr, err, os.Remove(path), json.Unmarshal(ticket, &caller)) == nil && time.Since(info.ModTime()) < ticketLife {
		return caller
	}
	for _, name := range Names {
		if strings.Contains(strings.ToLower(client), name) {
			return Caller{Host: name}
		}
	}
	return Caller{Host: Enclosing(env)}
}

// Enclosing names the host whose agent has started this process, if one has.
func Enclosing(env driver.Env) string {
	variables := map[string]string{"claude": "CLAUDECODE", "codex": "CODEX_THREAD_ID", "opencode": "OPENCODE"}
	for _, name := range Names {
		if env.Get(variables[name]) != "" {
			return name
		}
	}
	return ""
}

// Request is a change to a run that a caller asks for.
type Request struct {
	// Action is a tool's name without "ralphflow_".
	Action string
	// Rejects is set for a continue that asks for changes.
	Rejects bool
	// Run is the run as it is now. It is the zero State for a start.
	Run engine.State
	// Match returns the ids of the runs that a word names.
	Match func(word string) ([]string, error)
}

// Permit refuses what only the person may decide, unless they have.
func (c Caller) Permit(r Request) error {
	approves := r.Action == "continue" && !r.Rejects && atGate(r.Run)
	var typed desk.Typed
	var seat desk.Seat
	var personSpoke, seated bool
	if c.Desk != "" {
		typed, personSpoke = c.Desk.Typed()
		seat, seated = c.Desk.Seat()
	}
	ordered := typed.Command == r.Action && (r.Run.Status == engine.Running || answers(typed, r.Run))
	needsOrder := approves || driver.Hosted(r.Run) && !r.Rejects && r.Action != "steer"
	switch {
	case c.Host == "":
		return nil
	case c.Desk == "" && (approves || r.Run.Settings.Host != ""):
		return fmt.Errorf("only the user can decide this, and from inside %s nothing shows that they have. They can run it in a terminal: ralphflow %s %s\n"+
			"Once ralphflow init --host %[1]s has set up the hooks, they can also type commands such as %[4]s", c.Host, r.Action, r.Run.Start.Run, slash(c.Host, "continue"))
	case r.Action == "continue" && r.Run.Status == engine.Running:
		return nil // It changes nothing.
	case seated && (r.Action == "start" || r.Action == "continue") && seat.Run != r.Run.Start.Run && c.Desk.Served():
		return desk.ErrTaken
	case approves && strings.Contains(strings.ToLower(typed.Arguments), "reject"):
		return errors.New("the user asked for changes, and did not approve. Call this again with their reason as reject")
	case needsOrder && ordered && r.namesAnother(typed):
		return errors.New("the user named another run. Call this again with that one as run")
	case needsOrder && !ordered:
		return fmt.Errorf("only the user can decide this, by typing %s. Tell them so, and end your turn", slash(c.Host, r.Action))
	case approves && typed.Queued:
		return fmt.Errorf("the user may have sent that before the run reached this gate. Tell them where it stands and that %s now approves it, and end your turn", slash(c.Host, "continue"))
	case seated && !personSpoke:
		return errors.New("this conversation is working for a run, and the user has not asked for this. If you cannot go on, say that you are blocked")
	}
	return nil
}

// answers reports whether words were typed after a run had stopped.
func answers(typed desk.Typed, run engine.State) bool { return typed.Time.After(run.Driven) }

// namesAnother knows a mistyped id too, by the date that it starts with.
func (r Request) namesAnother(typed desk.Typed) bool {
	word, _, _ := strings.Cut(typed.Arguments, " ")
	named, _ := r.Match(word) // The run has been found among them already.
	date, _, _ := strings.Cut(word, "-")
	_, err := time.Parse("20060102", date)
	return (err == nil || len(named) > 0) && !slices.Contains(named, r.Run.Start.Run)
}

// Obeyed uses up what the person typed, once a request has been carried out.
func (c Caller) Obeyed(r Request) {
	if c.Desk != "" && r.Action != "steer" {
		c.Desk.Untype()
	}
}
