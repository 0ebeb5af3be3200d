package agentcli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/host/desk"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

// Host installs ralphflow in a client, and returns a way to type a command, or with none a prompt, into one conversation of it.
// In OpenCode that returns with the first turn, and in the others when the agent has nothing more to do.
func (s *Served) Host(client string) (typed func(command, input string)) {
	s.Helper()
	s.Env = append(s.Env, "PATH="+clientsFolder(s.TB)+string(filepath.ListSeparator)+filepath.Dir(rig.Binary))
	s.Run("ralphflow", "init", "--host", client)
	if client == "opencode" {
		return s.openCodeServer()
	}
	conversation := ""
	return func(command, input string) {
		s.Helper()
		var outcome Outcome
		if client == "claude" {
			args := []string{"--allowedTools", "mcp__ralphflow", "--resume", conversation}
			outcome = s.Claude(spell("/", command, input), args[:min(4, 2+len(conversation))]...)
		} else {
			args := []string{"--trust", "--dangerously-bypass-hook-trust", "resume", conversation}
			outcome = s.Codex(spell("$", command, input), args[:min(4, 2+len(conversation))]...)
		}
		if conversation = outcome.Conversation; outcome.ExitCode != 0 {
			s.Fatalf("%s exited %d", client, outcome.ExitCode)
		}
	}
}

func spell(sigil, command, input string) string {
	if command == "" {
		return input
	}
	return sigil + command + " " + input
}

// openCodeServer is what OpenCode's own interface talks to. `opencode run` exits before a plugin can prompt again.
func (s *Served) openCodeServer() func(command, input string) {
	s.Helper()
	cmd := s.Command("env", append(stayOffline, "OPENCODE_CONFIG_CONTENT="+s.printed("opencode"), programPath("opencode"), "serve", "--hostname", "127.0.0.1", "--port", "0")...)
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	address := ""
	for lines := bufio.NewScanner(stdout); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "listening on ")
	}
	post := func(route string, body any) (answer struct{ ID string }) {
		s.Helper()
		data, _ := json.Marshal(body)
		response, err := (&http.Client{Timeout: s.Patience}).Post(address+route, "application/json", bytes.NewReader(data))
		if err != nil {
			s.Fatal(err)
		}
		defer response.Body.Close()
		if data, _ = io.ReadAll(response.Body); response.StatusCode != http.StatusOK || json.Unmarshal(data, &answer) != nil {
			s.Fatalf("%s: %s: %s", route, response.Status, data)
		}
		return answer
	}
	session := post("/session", map[string]string{"title": "test"}).ID
	seat := desk.Of(config.StateDir(func(name string) string { return map[string]string{"HOME": s.home}[name] }), "opencode", session).Seat
	return func(command, input string) {
		s.Helper()
		// A turn's Stop hook runs after its reply, and would forget what had been typed meanwhile.
		for deadline := time.Now().Add(s.Patience); ; time.Sleep(desk.PollInterval) {
			if now, seated := seat(); !seated || !now.Idle.IsZero() {
				break
			} else if time.Now().After(deadline) {
				s.Fatal("the conversation's last turn never ended")
			}
		}
		if command == "" {
			post("/session/"+session+"/message", map[string]any{"parts": []map[string]string{{"type": "text", "text": input}}})
		} else {
			post("/session/"+session+"/command", map[string]string{"command": command, "arguments": input})
		}
	}
}
