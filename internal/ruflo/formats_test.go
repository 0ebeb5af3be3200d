package ruflo

import (
	"fmt"
	"net/http"
	"testing"
)

const (
	asAction = `"output_format": "action-object"`
	asCalls  = `"output_format": "tool-call-only"`
)

func TestAnActionObjectIsTheToolsNameAndItsArguments(t *testing.T) {
	f := newFixture(t, calls(`read {"path": "a.go"}`), calls("list "), says("done"))
	f.checkBody(f.invoke("codex-v1", hello, asAction), `"action": "read", "path": "a.go"`)
	f.checkBody(f.invoke("codex-v1", hello, asAction), `"action": "list"`)
	f.checkBody(f.invoke("codex-v1", hello, asAction), `"action": null, "content": "done"`)
}

func TestAnActionObjectLosesNoCallOrArgument(t *testing.T) {
	f := newFixture(t, calls(`git {"action": "push", "request_id": 5, "to": "origin"}`, `list {}`))
	f.checkBody(f.invoke("codex-v1", hello, asAction),
		`"action": "git", "to": "origin", "shadowed_arguments": {"action": "push", "request_id": 5}, "more_actions": [{"action": "list"}]`)
}

func TestBrokenArgumentsFailTheFormatStage(t *testing.T) {
	f := newFixture(t, calls(`read {"path":`))
	f.checkReply(f.invoke("codex-v1", hello, asAction), 500, `"stage":"format"`, "the arguments for read are not a JSON object")
}

func TestACutReplyIsNoFinalAnswer(t *testing.T) {
	cut := func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices": [{"finish_reason": "length", "message": {"role": "assistant", "content": "half a sen"}}]}`)
	}
	f := newFixture(t, cut, cut)
	for _, format := range []string{asAction, asCalls} {
		f.checkReply(f.invoke("codex-v1", hello, format), 500, `"stage":"format"`, "cut off (length)")
	}
}

func TestToolCallOnlyGivesTextOnlyWhenThereIsNoCall(t *testing.T) {
	f := newFixture(t, calls(`read {}`), says("done"))
	f.checkBody(f.invoke("codex-v1", hello, asCalls), `"tool_calls": [{"id": "c0", "type": "function", "function": {"name": "read", "arguments": "{}"}}]`)
	f.checkBody(f.invoke("codex-v1", hello, asCalls), `"tool_calls": [], "content": "done"`)
}
