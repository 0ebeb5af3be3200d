package agentcli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/offline"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

// Served is a git project for a client to work in, and the `ralphflow serve` that it talks to.
type Served struct {
	// Project has the client's environment.
	*rig.Project
	// Patience is how long a client may run.
	Patience time.Duration
	// OwnModel leaves the model out of Codex's settings, so that it asks for its default.
	OwnModel bool

	server *rig.Project
	home   string
	port   string
	stop   func()
}

// Serve starts the server with a YAML config, in which the provider "openai" is at
// upstream. Both it and the client get the variables in env.
func Serve(t *testing.T, upstream, config string, env ...string) *Served {
	t.Helper()
	if err := packages.CheckIsolation(); err != nil {
		t.Fatal(err)
	}
	s := &Served{Patience: 3 * time.Minute, server: rig.NewProject(t, upstream), home: t.TempDir()}
	s.server.Env = append(append(s.server.Env, "RALPHFLOW_MODEL="), env...)
	s.server.Write("router.yaml", config)
	s.Project = &rig.Project{TB: t, Dir: t.TempDir(), Env: append([]string{
		"HOME=" + s.home, "TMPDIR=" + t.TempDir(), "PATH=" + filepath.Dir(rig.Binary), "SHELL=" + filepath.Join(filepath.Dir(rig.Binary), "bash"),
		"LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		// Claude Code would otherwise begin without the tools of an MCP server that is slow to start.
		"MCP_CONNECTION_NONBLOCKING=false", "MCP_CONNECT_TIMEOUT_MS=120000", "MCP_TIMEOUT=120000",
	}, env...)}
	offline.EndLeftovers(t, s.Env)
	s.Run("git", "init", "-q")

	var log bytes.Buffer
	cmd := s.server.Command("ralphflow", "serve", "--config", "router.yaml", "--port", "0")
	cmd.Stderr = &log
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	s.stop = func() { _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait() }
	t.Cleanup(func() {
		if s.stop(); t.Failed() {
			t.Logf("serve's log:\n%s", &log)
		}
	})
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	address, err := url.Parse(strings.TrimSpace(strings.TrimPrefix(line, "Listening on ")))
	if err != nil || address.Port() == "" {
		t.Fatalf("serve said %q", line)
	}
	s.port = address.Port()
	return s
}

// printed is what `serve --print-config` says to paste.
func (s *Served) printed(client string) string {
	s.Helper()
	out, err := s.server.Command("ralphflow", "serve", "--config", "router.yaml", "--port", s.port, "--print-config", client).Output()
	if err != nil {
		s.Fatalf("--print-config %s: %v", client, err)
	}
	return string(out)
}

// Conversation is a row of `ralphflow stats`.
type Conversation struct {
	Name         string
	Calls        int
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Conversations stops the server, so that its ledger is whole, and reads that.
func (s *Served) Conversations() []Conversation {
	s.Helper()
	s.stop()
	var stats struct{ Groups []Conversation }
	if err := json.Unmarshal([]byte(s.server.Run("ralphflow", "stats", "--by", "conversation", "--json")), &stats); err != nil {
		s.Fatal(err)
	}
	return stats.Groups
}
