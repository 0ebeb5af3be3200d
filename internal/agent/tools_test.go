//go:build unix

package agent

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/internal/policy"
)

func TestDefinitionsAreSmallAndInFieldOrder(t *testing.T) {
	var wire []any
	var signatures []string
	for _, tool := range allTools() {
		signatures = append(signatures, tool.signature())
		wire = append(wire, args{"type": "function", "function": args{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters}})
	}
	equal(t, strings.Join(signatures, " "),
		"shell{command, timeout_s?} read_file{path, offset?, limit?} search{pattern, path?, glob?} write_file{path, content} edit_file{path, old, new}")
	contains(t, asJSON(wire), `{"path":{"type":"string"},"content":{"type":"string"}}`)
	if size := len(asJSON(wire)); size >= 2000 {
		t.Errorf("the definitions take %d bytes", size)
	}
}

func TestVerifierCannotUseTheWritingTools(t *testing.T) {
	f := setup(t)
	f.ReadOnly = true
	got := f.use(call("write_file", args{"path": "a", "content": "x"}))
	contains(t, got[0], `no tool named "write_file"`, "shell{")
	equal(t, f.read("a"), "absent")
	equal(t, len(f.requests[0].Tools), 3)
}

func TestBadArgumentsAreExplainedAndReplayedAsAnObject(t *testing.T) {
	f := setup(t)
	f.write("a", "kept")
	for _, c := range []struct{ tool, arguments, want string }{
		{"shell", `{"command": "ls`, "not a valid JSON object"},
		{"shell", `[]`, "not a valid JSON object"},
		{"shell", `null`, "not a valid JSON object"},
		{"shell", ``, `"command" is missing`},
		{"shell", `{"command": ["ls"]}`, `"command" must be of type string`},
		{"shell", `{"command": "ls", "timeout_s": "soon"}`, `"timeout_s" must be of type integer`},
		{"write_file", `{"path": "a"}`, `"content" is missing`},
		{"write_file", `{"path": "a", "content": "x", "append": true}`, `no argument "append"`},
		{"edit_file", `{"path": "a", "old": "kept", "new": null}`, `"new" is missing`},
		{"bash", `{}`, `no tool named "bash"`},
	} {
		contains(t, f.use(call(c.tool, c.arguments))[0], "error: ", c.want, "{")
	}
	equal(t, f.read("a"), "kept")
}

func TestPlainIntentIsAccepted(t *testing.T) {
	f := setup(t)
	f.write("a", "1\n2\n404\n")
	for _, c := range []struct{ tool, arguments string }{
		{"read_file", `{"path": "a", "offset": "3", "limit": 1.0}`},
		{"read_file", `{"path": "a", "offset": null, "limit": ""}`},
		{"read_file", `"{\"path\": \"a\"}"`},
		{"search", `{"pattern": 404}`},
		{"shell", `{"command": "cat a", "description": "look", "timeout_s": 1e30}`},
	} {
		contains(t, f.use(call(c.tool, c.arguments))[0], "404\n")
	}
}

func TestShellReportsHowTheCommandEnded(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.write("sub/here", "inside")
	f.Dir = filepath.Join(f.Root, "sub")
	got := f.use(shell("cat here; exit 3"), shell("kill -KILL $$"), call("shell", args{"command": "sleep 600", "timeout_s": 1}))
	equal(t, got[0], "inside\n[exit code 3]")
	equal(t, got[1], "[killed by SIGKILL]")
	contains(t, got[2], "timed out after 1 s", "timeout_s")
}

func TestShellTimeoutHasADefaultAndACap(t *testing.T) {
	equal(t, shellInput{}.timeout(), 2*time.Minute)
	equal(t, shellInput{TimeoutS: 99999}.timeout(), 30*time.Minute)
}

func TestBackgroundJobDoesNotHangTheShellTool(t *testing.T) {
	got := setup(t).use(shell("sleep 600 & echo $! >pid; echo ok"), shell("kill -0 $(cat pid)"))
	equal(t, got[0], "ok\n[exit code 0]")
	equal(t, got[1], "[exit code 0]")
}

func TestShellToolDoesNotWaitForAPerson(t *testing.T) {
	got := setup(t).use(shell("cat; git init -q; git -c user.name=a -c user.email=a@b commit --allow-empty"))
	contains(t, got[0], "empty commit message")
}

func TestFloodOfOutputKeepsTheErrorAtItsEnd(t *testing.T) {
	got := setup(t).use(shell("echo building; yes | head -n 500000; echo 'error: here' >&2; exit 1"))[0]
	contains(t, got, "building", "bytes cut", "error: here\n[exit code 1]")
	equal(t, len(got) < shellOutputBytes+100, true)
}

func TestNoPartOfADeniedCommandRuns(t *testing.T) {
	f := setup(t)
	f.Deny = policy.New([]string{"touch b"})
	contains(t, f.use(shell("echo > a; touch b"))[0], "error: ", "`touch b`")
	equal(t, f.read("a"), "absent")
}
