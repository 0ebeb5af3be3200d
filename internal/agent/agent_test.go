//go:build unix

package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/llm"
)

func thought(text string) llm.Item {
	return llm.Item{Type: llm.Reasoning, Content: []llm.Part{llm.NewPart(text)}, Opaque: &llm.Opaque{Issuer: "p", Data: json.RawMessage(`"a<b"`)}}
}

func TestReplyIsOnlyTheFinalVisibleText(t *testing.T) {
	f := setup(t,
		calls(llm.NewMessage(llm.Assistant, "earlier"), shell("echo hi")),
		calls(thought("<done>"), llm.NewMessage(llm.Assistant, "final")).stopping(llm.StopEnd))
	equal(t, f.ask("a"), Reply{Text: "final", Stop: Finished})
}

func TestEachRequestExtendsTheLast(t *testing.T) {
	f := setup(t, calls(thought("hm"), shell("echo 1")), calls(call("shell", "{oops")), says("one"), calls(shell("echo 2")), says("two"))
	f.ask("a")
	f.reopen()
	f.ask("b")
	for i, req := range f.requests[1:] {
		before := f.requests[i]
		equal(t, asJSON(req.Input[:len(before.Input)]), asJSON(before.Input))
		equal(t, asJSON(req.Tools), asJSON(before.Tools))
	}
	equal(t, string(f.sent()[1].Opaque.Data), `"a<b"`)
}

func TestCallsRunWhateverTheStopReason(t *testing.T) {
	f := setup(t, calls(shell("echo ran")).stopping(llm.StopEnd), says("done").stopping(llm.StopToolCall))
	equal(t, f.ask("a"), Reply{Text: "done", Stop: Finished})
	contains(t, f.results()[0], "ran")
}

func TestTurnLimitIsPerPromptAndFinal(t *testing.T) {
	f := setup(t, calls(shell("printf x >>log")), calls(shell("printf y >>log")), calls(shell("true")), says("done"))
	f.maxTurns = 2
	equal(t, f.ask("a"), Reply{Stop: TurnLimit})
	equal(t, f.read("log"), "xy")
	equal(t, f.ask("b").Stop, Finished)
	f.maxTurns = 10
	f.reopen()
	equal(t, f.ask("a"), Reply{Stop: TurnLimit})
}

func TestCutReplyRunsNothingAndAsksForSmallerPieces(t *testing.T) {
	f := setup(t, calls(thought("hm"), call("write_file", args{"path": "a", "content": "ha"})).stopping(llm.StopLength), says("done"))
	equal(t, f.ask("a").Stop, Finished)
	equal(t, f.read("a"), "absent")
	equal(t, len(f.sent()), 2)
	contains(t, f.sent()[1].Text(), "smaller pieces")
}

func TestThreeCutRepliesInARowEndTheExchange(t *testing.T) {
	cut := says("<done>").stopping(llm.StopLength)
	f := setup(t, cut, cut, calls(shell("true")), cut, cut, cut)
	equal(t, f.ask("a"), Reply{Stop: OutputLimit})
	equal(t, len(f.requests), 6)
}

func TestFilteredReplyIsRefused(t *testing.T) {
	f := setup(t, calls(llm.NewMessage(llm.Assistant, "<done>"), shell("touch ran")).stopping(llm.StopContentFilter), says("ok"))
	equal(t, f.ask("a"), Reply{Stop: Refused})
	equal(t, f.ask("b").Text, "ok")
	equal(t, f.read("ran"), "absent")
}

func TestEmptyReplyIsNotSentBack(t *testing.T) {
	f := setup(t, calls(thought("hm"), llm.NewMessage(llm.Assistant, " ")), says("ok"))
	equal(t, f.ask("a"), Reply{Stop: Finished})
	f.ask("b")
	equal(t, len(f.sent()), 2)
}

func TestSecretsReachNeitherModelNorTranscript(t *testing.T) {
	f := setup(t)
	f.Redact = strings.NewReplacer("sk-123", "[key]").Replace
	f.write("env", "KEY=sk-123\n")
	for _, got := range f.use(shell("cat env"), call("read_file", args{"path": "env"}), call("search", args{"pattern": "KEY"})) {
		contains(t, got, "KEY=[key]")
	}
	stored, err := os.ReadFile(f.transcript)
	f.must(err)
	lacks(t, string(stored), "sk-123")
}

func TestActivityIsOneLineEach(t *testing.T) {
	f := setup(t)
	var seen []Activity
	f.OnActivity = func(a Activity) { seen = append(seen, a) }
	f.use(shell("echo a\necho b"))
	equal(t, fmt.Sprint(seen), fmt.Sprint([]Activity{{Thinking, ""}, {Tool, "shell: echo a echo b"}, {Thinking, ""}}))
}
