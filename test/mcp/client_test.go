//go:build unix

// These tests drive the real binary's MCP server over its standard input and output.
package mcp

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/test/internal/drivers"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// held is a step that lasts until the file "go" is there.
const held = `{id: held, run: "until test -e go; do sleep 0.02; done"}`

type args = map[string]any

// project has a workflow w.yaml with the steps, and a model with the script.
func project(t *testing.T, steps, script string) (*rig.Project, *rig.Model) {
	t.Parallel()
	model := &rig.Model{}
	model.Load(script)
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	p := rig.NewProject(t, server.URL)
	p.Write("w.yaml", steps)
	p.Run("git", "init", "-q")
	t.Cleanup(func() { drivers.Stop(p) })
	return p, model
}

func eventually(t testing.TB, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened")
		}
	}
}

func read(p *rig.Project, path string) string {
	data, _ := os.ReadFile(filepath.Join(p.Dir, path))
	return string(data)
}

type client struct {
	*sdk.ClientSession
	t      testing.TB
	server *exec.Cmd
}

func connect(p *rig.Project) *client { return connectTo(p, p.Command("ralphflow", "mcp")) }

func connectTo(t testing.TB, server *exec.Cmd) *client {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "tester"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &client{session, t, server}
}

type result struct {
	*sdk.CallToolResult
	artifacts.Status
	text string
	// whole is the result as JSON.
	whole string
}

func (c *client) call(tool string, arguments any) result {
	c.t.Helper()
	if !strings.Contains(tool, "_") {
		tool = "ralphflow_" + tool
	}
	got, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		c.t.Fatalf("%s: %v", tool, err)
	}
	r := result{CallToolResult: got, text: got.Content[0].(*sdk.TextContent).Text, whole: asJSON(got)}
	if err := json.Unmarshal([]byte(asJSON(got.StructuredContent)), &r.Status); err != nil {
		c.t.Fatal(err)
	}
	return r
}

// ok makes a call that has to succeed, and whose text has each of wants.
func (c *client) ok(tool string, arguments any, wants ...string) result {
	c.t.Helper()
	r := c.call(tool, arguments)
	if r.IsError {
		c.t.Fatalf("%s: %s", tool, r.text)
	}
	contains(c.t, r.text, wants...)
	return r
}

func (c *client) fails(tool string, arguments any, wants ...string) result {
	c.t.Helper()
	r := c.call(tool, arguments)
	if !r.IsError {
		c.t.Fatalf("%s did not fail: %s", tool, r.text)
	}
	contains(c.t, r.text, wants...)
	return r
}

// stopped goes on waiting where one call has waited as long as it may.
func (c *client) stopped(wants ...string) result {
	c.t.Helper()
	const longestWait = 50 * time.Second
	for deadline := time.Now().Add(5 * longestWait); ; {
		asked := time.Now()
		if r := c.ok("status", args{"until_stopped": true}); r.Status.Status != engine.Running || time.Since(asked) < longestWait || asked.After(deadline) {
			contains(c.t, r.text, wants...)
			return r
		}
	}
}

// awaitHeld returns once the step held has announced its command, which is the last that its driver does unasked.
func (c *client) awaitHeld() {
	c.t.Helper()
	eventually(c.t, func() bool { return strings.HasPrefix(c.ok("status", nil).Activity, "$ until test -e go") })
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.2000s", want, text)
		}
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
