// These tests play a host: they fire the real binary's hooks and call its MCP server.
package host

import (
	"bytes"
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ralphflow/ralphflow/test/internal/drivers"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type object = map[string]any

const done = "Finished.\n<promise>done</promise>"

// project has one workflow, "flow", and a scripted model for all but the host's work.
type project struct {
	*rig.Project
	model *rig.Model
}

func newProject(t *testing.T, workflow, script string) project {
	t.Parallel()
	model := &rig.Model{}
	model.Load(script)
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	p := project{rig.NewProject(t, server.URL), model}
	p.Run("git", "init", "-q")
	p.Write(".ralph-flow/workflows/flow.yaml", workflow)
	t.Cleanup(func() {
		drivers.Stop(p.Project)
		for _, problem := range model.Problems() {
			t.Error(problem)
		}
	})
	return p
}

type status struct {
	Run, Status, Step, Activity string
	FailCount                   int `json:"fail_count"`
}

func (p project) status() (s status) {
	p.Helper()
	if err := json.Unmarshal([]byte(p.Run("ralphflow", "status", "--json")), &s); err != nil {
		p.Fatal(err)
	}
	return s
}

func (p project) expectStatus(want string) {
	p.Helper()
	if s := p.status(); s.Status+" "+s.Step != want {
		p.Fatalf("the run is %s at %s, want %s", s.Status, s.Step, want)
	}
}

func (p project) await(what string, happened func() bool) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (p project) awaitStatus(want string) {
	p.Helper()
	p.await(want, func() bool { s := p.status(); return s.Status+" "+s.Step == want })
}

func (p project) awaitFile(name string) {
	p.Helper()
	p.await(name, func() bool { _, err := os.Stat(filepath.Join(p.Dir, name)); return err == nil })
}

func (p project) expect(got string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			p.Fatalf("no %q in:\n%s", part, got)
		}
	}
}

func (p project) expectNothing(got string) {
	p.Helper()
	if got != "" {
		p.Fatalf("expected no answer, and got:\n%s", got)
	}
}

type conversation struct {
	project
	id     string
	server *exec.Cmd
	mcp    *mcp.ClientSession
}

func (p project) open(id string) *conversation {
	c := &conversation{project: p, id: id, server: p.Command("ralphflow", "mcp")}
	client := mcp.NewClient(&mcp.Implementation{Name: "claude-code"}, nil)
	var err error
	if c.mcp, err = client.Connect(p.Context(), &mcp.CommandTransport{Command: c.server}, nil); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = c.mcp.Close() })
	return c
}

// begin starts the workflow, and returns the conversation and its first prompt.
func (p project) begin() (*conversation, string) {
	p.Helper()
	c := p.open("first")
	c.say("/ralphflow-start flow the task")
	c.must("start", object{"workflow": "flow", "task": "the task"})
	return c, c.stop("Started.")
}

func (c *conversation) hookCommand(name string, event object, flags ...string) *exec.Cmd {
	event["hook_event_name"], event["session_id"], event["cwd"] = name, c.id, c.Dir
	input, _ := json.Marshal(event)
	cmd := c.Command("ralphflow", append([]string{"hook", "claude"}, flags...)...)
	cmd.Stdin = bytes.NewReader(input)
	return cmd
}

// hook returns what the agent is told.
func (c *conversation) hook(name string, event object, flags ...string) string {
	c.Helper()
	out, err := c.hookCommand(name, event, flags...).CombinedOutput()
	var answer struct {
		Reason             string
		HookSpecificOutput struct{ AdditionalContext, PermissionDecisionReason string }
	}
	if err != nil || len(out) > 0 && json.Unmarshal(out, &answer) != nil {
		c.Fatalf("%s hook: %v\n%s", name, err, out)
	}
	return answer.Reason + answer.HookSpecificOutput.AdditionalContext + answer.HookSpecificOutput.PermissionDecisionReason
}

func (c *conversation) say(prompt string) { c.hook("UserPromptSubmit", object{"prompt": prompt}) }

func (c *conversation) stop(reply string) string {
	c.Helper()
	return c.hook("Stop", object{"last_assistant_message": reply}, "--wait", "1m")
}

// linger ends the turn that heard of a pause, and takes as long as a person does to answer.
func (c *conversation) linger() {
	c.Helper()
	c.expectNothing(c.stop("It waits for you."))
	time.Sleep(time.Second)
}

// shell and edit return why the call is refused, if it is.
func (c *conversation) shell(command string) string {
	c.Helper()
	return c.hook("PreToolUse", object{"tool_name": "Bash", "tool_input": object{"command": command}})
}

func (c *conversation) edit(file string) string {
	c.Helper()
	return c.hook("PreToolUse", object{"tool_name": "Edit", "tool_input": object{"file_path": filepath.Join(c.Dir, file)}})
}

func (c *conversation) callUnhooked(action string, arguments object) (text string, refused bool) {
	c.Helper()
	result, err := c.mcp.CallTool(c.Context(), &mcp.CallToolParams{Name: "ralphflow_" + action, Arguments: arguments})
	if err != nil {
		c.Fatal(err)
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func (c *conversation) call(action string, arguments object) (text string, refused bool) {
	c.Helper()
	c.expectNothing(c.hook("PreToolUse", object{"tool_name": "mcp__ralphflow__ralphflow_" + action, "tool_input": arguments}))
	return c.callUnhooked(action, arguments)
}

func (c *conversation) must(action string, arguments object) string {
	c.Helper()
	text, refused := c.call(action, arguments)
	if refused {
		c.Fatalf("%s was refused: %s", action, text)
	}
	return text
}

func (c *conversation) mayNot(action string, arguments object, why string) {
	c.Helper()
	text, refused := c.call(action, arguments)
	if !refused {
		c.Fatalf("%s was carried out: %s", action, text)
	}
	c.expect(text, why)
}
