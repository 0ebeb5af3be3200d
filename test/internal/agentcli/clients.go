package agentcli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

// Outcome is what a client reported.
type Outcome struct {
	ExitCode int
	// Text is its last message, and Conversation its id for the conversation.
	Text, Conversation string
}

// event has the fields that matter from all three clients' JSON Lines.
type event struct {
	Type, Subtype string
	ThreadID      string `json:"thread_id"`
	SessionID     string `json:"session_id"`
	Session       string `json:"sessionID"`
	Result        string
	Item, Part    struct{ Type, Text string }
}

// Codex runs `codex exec` with the printed settings.
func (s *Served) Codex(task string, args ...string) Outcome {
	s.Helper()
	settings := s.printed("codex")
	if s.OwnModel {
		settings = regexp.MustCompile(`(?m)^model = .*\n`).ReplaceAllString(settings, "")
	}
	(&rig.Project{TB: s.TB, Dir: s.home}).Write(".codex/config.toml", settings)
	// A login shell would bring the machine's PATH back, and a turn would begin without an MCP server that is slow to start.
	return s.run(s.Command("node", slices.Concat([]string{
		programPath("codex"), "exec", "--json", "-s", "workspace-write", "-c", "allow_login_shell=false", "-c", "mcp_optional_startup_grace_ms=120000",
	}, args, []string{"-"})...), task)
}

// Claude runs `claude -p` from a shell that has run the printed settings.
func (s *Served) Claude(task string, args ...string) Outcome {
	s.Helper()
	return s.run(s.Command("sh", append([]string{"-ec", s.printed("claude") + `exec "$@"`, "sh", programPath("claude"),
		"-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits", "--allowedTools", "Bash"}, args...)...), task)
}

// OpenCode runs `opencode run` with the printed settings.
func (s *Served) OpenCode(task string, args ...string) Outcome {
	s.Helper()
	s.Write("opencode.json", s.printed("opencode"))
	return s.run(s.Command("env", slices.Concat(stayOffline, []string{programPath("opencode"), "run", "--format", "json", "--title", "test"}, args)...), task)
}

// offline spares OpenCode the wait for a network that is not there.
var stayOffline = []string{
	"npm_config_offline=true", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
	"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
}

func (s *Served) run(cmd *exec.Cmd, task string) (outcome Outcome) {
	s.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(task), &stdout, &stderr, time.Second
	if err := cmd.Start(); err != nil {
		s.Fatal(err)
	}
	// A client can retry for ever, and its output says why.
	defer time.AfterFunc(s.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
	var shown strings.Builder
	for line := range strings.Lines(stdout.String()) {
		var e event
		_ = json.Unmarshal([]byte(line), &e) // Other lines are only shown.
		if e.Subtype != "thinking_tokens" {
			shown.WriteString(clip.Line(line, 800) + "\n")
		}
		outcome.Conversation = cmp.Or(outcome.Conversation, e.ThreadID, e.SessionID, e.Session)
		switch {
		case e.Item.Type == "agent_message":
			outcome.Text = e.Item.Text
		case e.Type == "result":
			outcome.Text = e.Result
		case e.Type == "text":
			outcome.Text = e.Part.Text
		}
	}
	s.Logf("the client's output:\n%s%s", &shown, &stderr)
	if outcome.ExitCode = cmd.ProcessState.ExitCode(); outcome.ExitCode < 0 {
		s.Fatalf("the client did not end by itself: %s", cmd.ProcessState)
	}
	return outcome
}
