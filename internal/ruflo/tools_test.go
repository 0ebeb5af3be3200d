//go:build unix

package ruflo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const offersTools = `{"tool_choice": "required", "tools": [{"name": "local"}, {"name": "remote"}], "messages": [{"role": "user", "content": "hello"}]}`

func (f *fixture) bind(command string) {
	f.configure("tool_commands: {local: " + string(encode(command)) + "}")
}

// results are the tool messages of the latest Chat request, one to a line.
func (f *fixture) results() string {
	chat, _ := decode[object]([]byte(f.lastAsked()))
	messages, _ := chat.objects("messages")
	var lines []string
	for _, message := range messages {
		if message.text("role") == "tool" {
			lines = append(lines, message.text("tool_call_id")+" "+message.text("content"))
		}
	}
	return strings.Join(lines, "\n")
}

func TestABoundCommandRunsAndTheClientGetsTheFinalAnswer(t *testing.T) {
	const arguments = `{"city":"'; touch ran; $(touch ran)"}`
	f := newFixture(t, calls("local "+arguments), says("sunny"))
	f.bind("echo noise >&2; tee seen")
	f.checkReply(f.invoke("codex-v1", offersTools), 200, `"content":"sunny"`, `"total_tokens":20`)
	f.checkHas(f.results(), "c0 "+arguments)
	f.checkEvents("received parsed forwarded tool_ran forwarded adapted delivered")
	if files, _ := filepath.Glob(filepath.Join(f.root, "[a-z]*")); len(files) != 1 || filepath.Base(files[0]) != "seen" {
		t.Errorf("the command left %q", files)
	}
	if strings.Contains(f.lastAsked(), "tool_choice") {
		t.Error("a call is still forced")
	}
}

func TestABoundCommandSeesNoKeys(t *testing.T) {
	f := newFixture(t, calls("local {}"), says("done"))
	f.bind(`echo "\"$COLOUR, ${ACME_KEY-no key}\""`)
	f.invoke("codex-v1", offersTools)
	f.checkHas(f.results(), "c0 blue, no key")
}

func TestAFailedToolIsAResultForTheModel(t *testing.T) {
	for want, c := range map[string]struct{ call, config string }{
		"(exit 3): no such city":    {"local {}", "tool_commands: {local: echo no such city >&2; exit 3}"},
		"must print one JSON value": {"local {}", "tool_commands: {local: echo sunny}"},
		"printed over 1 MB":         {"local {}", "tool_commands: {local: head -c 3000000 /dev/zero}"},
		"not a JSON object":         {"local {", "tool_commands: {local: cat}"},
		"tool_timeout":              {"local {}", "  codex-v1: {tool_timeout: 20ms}\ntool_commands: {local: sleep 600}"},
	} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t, calls(c.call), says("sorry"))
			f.configure(c.config)
			f.checkReply(f.invoke("codex-v1", offersTools), 200, "sorry")
			f.checkHas(f.results(), `c0 {"error":`, want)
			f.checkEvents("received parsed forwarded tool_failed tool_ran forwarded adapted delivered")
		})
	}
}

func TestOnlyToolsThatWereOfferedAndLiveHereAreRun(t *testing.T) {
	f := newFixture(t, calls("local {}"), calls("remote {}"))
	f.bind("cat")
	f.checkBody(f.invoke("codex-v1", hello, asAction), `"action": "local"`)
	f.checkBody(f.invoke("codex-v1", offersTools, asAction), `"action": "remote"`)
}

func TestACallForTheClientBesideALocalOneIsAskedForAgain(t *testing.T) {
	f := newFixture(t, calls("remote {}", "local {}"), calls("remote {}"))
	f.bind("cat")
	f.checkBody(f.invoke("codex-v1", offersTools, asAction), `"action": "remote"`)
	f.checkHas(f.results(), "c0 "+notRun+"\nc1 {}")
}

func TestAModelThatNeverStopsCallingFailsTheToolsStage(t *testing.T) {
	f := newFixture(t, calls("local {}"))
	f.configure("  codex-v1: {max_tool_rounds: 2}\ntool_commands: {local: tee -a runs}")
	f.checkReply(f.invoke("codex-v1", offersTools), 500, `"stage":"tools"`, "after 2 rounds", "max_tool_rounds")
	if runs, _ := os.ReadFile(filepath.Join(f.root, "runs")); string(runs) != "{}\n{}\n" {
		t.Errorf("the command saw %q", runs)
	}
}

func TestExecuteToolAnswersRunsCommandsOrLeavesACallToOthers(t *testing.T) {
	f := newFixture(t, calls(`remote {"n": 1}`, `remote {"n": 2}`, `remote {"n": 3}`, `local {"n": 4}`), calls(`remote {"n": 5}`))
	f.bind("cat")
	f.writeAdapter("mine", parsesChat+`export function executeTool(call) {
		switch (JSON.parse(call.function.arguments).n) {
		case 1: return "plain text"
		case 2: return {twice: 2 * runTool("local", {n: 21}).n}
		case 3: return runTool("unbound")
		}
	}`)
	f.checkBody(f.invoke("mine", offersTools, asAction), `"action": "remote", "n": 5`)
	f.checkHas(f.results(), "c0 plain text\n", `c1 {"twice":42}`, `c2 {"error":"executeTool threw Error: no command is bound`, `c3 {"n":4}`)
}
