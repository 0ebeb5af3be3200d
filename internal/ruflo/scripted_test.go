package ruflo

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

const (
	parsesAQuestion = "export const parseInput = (input) => ({messages: [{role: 'user', content: input.question ?? input}]})\n"
	parsesChat      = "export const parseInput = (input) => input\n"
)

func TestAScriptTranslatesBothWays(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.writeAdapter("mine", parsesAQuestion+`export function formatOutput(chat) {
		console.log("formatting")
		return {answer: chat.choices[0].message.content, request_id: "forged"}
	}`)
	f.checkBody(f.invoke("mine", `{"question": "hello", "model": "asked"}`), `"answer": "hi"`)
	f.checkJSON(f.lastAsked(), `{"model": "asked", `+hello[1:])
	f.checkEvents("received parsed forwarded console adapted delivered")
	f.checkBody(f.invoke("mine", `"hello"`, asAction), `"action": null, "content": "hi"`)
}

func TestAnEditedScriptIsUsedAtOnce(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.writeAdapter("mine", parsesChat)
	f.checkReply(f.invoke("mine", hello), 200, `"object":"chat.completion"`)
	f.writeAdapter("mine", `module.exports = {parseInput: (input) => input, formatOutput: () => ["a list"]}`)
	f.checkBody(f.invoke("mine", hello), `"output": ["a list"]`)
}

func TestAScriptGetsATidiedInputOnTheRetry(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.writeAdapter("mine", `export const parseInput = (input) => ({tools: input.tools.map(t => t), messages: input.messages})`)
	f.checkReply(f.invoke("mine", `{"messages": [{"role": "USER", "content": "hello"}]}`), 200)
	f.checkJSON(f.lastAsked(), hello)
	f.checkEvents("received parse_retry parsed forwarded adapted delivered")
}

func TestTheFallbackTakesOverFromAFailedScript(t *testing.T) {
	for name, c := range map[string]struct{ source, events string }{
		"syntax": {"export function (", "received fallback parsed forwarded adapted delivered"},
		"parse":  {"export function parseInput() { throw 1 }", "received parse_retry fallback parsed forwarded adapted delivered"},
		"format": {parsesChat + "export function formatOutput() {}", "received parsed forwarded fallback adapted delivered"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, says("hi"))
			f.writeAdapter("mine", c.source)
			f.checkReply(f.invoke("mine", hello), 200, `"fallback_adapter":"passthrough"`, `"content":"hi"`)
			f.checkEvents(c.events)
		})
	}
}

func TestAFallbackCanBeAScriptAndItsOwnIsNotFollowed(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.configure("  codex-v1: {fallback_adapter: mine}\n  mine: {fallback_adapter: codex-v1}")
	f.checkReply(f.invoke("codex-v1", `"hello"`), 500, `unknown adapter \"mine\"`)
	f.writeAdapter("mine", parsesAQuestion+"export const formatOutput = () => ({mine: true})")
	f.checkBody(f.invoke("codex-v1", `"hello"`), `"mine": true, "fallback_adapter": "mine"`)
	f.writeAdapter("mine", "")
	f.checkReply(f.invoke("codex-v1", `"hello"`), 500, "input must be an object", "exports no parseInput")
}

func TestAScriptThatHangsFailsItsStageAndThenWorksAgain(t *testing.T) {
	f := newFixture(t, says("hang"), says("hi"))
	f.writeAdapter("mine", `const hangOn = (text) => { while (text === "hang"); return text }
		export const parseInput = (text) => ({messages: [{role: "user", content: hangOn(text)}]})
		export const formatOutput = (chat) => hangOn(chat.choices[0].message.content)`)
	f.configure("  mine: {fallback_adapter: none, parse_timeout: 50ms}")
	f.checkReply(f.invoke("mine", `"hang"`), 500, `"stage":"parse"`, "after 50ms", "parse_timeout")
	f.configure("  mine: {fallback_adapter: none, format_timeout: 50ms}")
	f.checkReply(f.invoke("mine", `"hello"`), 500, `"stage":"format"`, "format_timeout")
	f.configure("")
	f.checkBody(f.invoke("mine", `"hello"`), `"output": "hi"`)
}

func TestAnAdaptersNameCannotLeaveItsFolder(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.writeAdapter("mine", parsesChat)
	f.writeAdapter("sub/inner", parsesChat)
	f.write(".ralph-flow/outside.js", parsesChat)
	outside := filepath.Join(f.root, ".ralph-flow", "outside")
	for _, name := range []string{"../outside", `..\outside`, outside, "sub/inner", "./mine", "mine\x00", "mine\n"} {
		f.checkReply(f.invoke(name, hello), 400, "unknown adapter", "passthrough, mine")
	}
	if err := os.Symlink(outside+".js", filepath.Join(f.root, ".ralph-flow", "adapters", "link.js")); err == nil {
		f.checkReply(f.invoke("link", hello), 400, "must be a plain file inside")
	}
}

func TestConcurrentRequestsKeepTheirOwnInputs(t *testing.T) {
	f := newFixture(t, says("hi"))
	f.writeAdapter("mine", parsesAQuestion)
	var all sync.WaitGroup
	for i := range 20 {
		all.Go(func() { f.checkReply(f.invoke("mine", `"`+string(rune('a'+i))+`"`), 200) })
	}
	all.Wait()
	distinct := map[string]bool{}
	for _, body := range f.asked {
		distinct[body] = true
	}
	if len(distinct) != 20 {
		t.Errorf("the model was asked %q", f.asked)
	}
}
