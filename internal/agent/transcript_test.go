//go:build unix

package agent

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/llm"
)

func (f *fixture) lines() []string {
	data, err := os.ReadFile(f.transcript)
	f.must(err)
	return slices.Collect(strings.Lines(string(data)))
}

func TestTranscriptIsPrivateVersionedJSONLines(t *testing.T) {
	f := setup(t, says("hi"))
	equal(t, f.conversation.Empty(), true)
	f.ask("a")
	f.reopen()
	equal(t, f.conversation.Empty(), false)
	info, err := os.Stat(f.transcript)
	f.must(err)
	equal(t, info.Mode().Perm(), 0o600)
	for _, line := range f.lines() {
		contains(t, line, `{"v":1,`)
	}
}

func TestEndedExchangeIsAnsweredFromTheTranscript(t *testing.T) {
	f := setup(t, says("one"), says("two"))
	f.ask("a")
	f.ask("b")
	f.reopen()
	equal(t, f.ask("a").Text, "one")
	equal(t, f.ask("b").Text, "two")
	equal(t, len(f.requests), 2)
}

func TestCrashAtAnyEntryRepeatsNothing(t *testing.T) {
	script := func() []step {
		return []step{calls(shell("printf 1 >>log"), call("read_file", args{"path": "note"}), shell("printf 2 >>log")), says("done")}
	}
	whole := setup(t, script()...)
	whole.write("note", "text")
	whole.ask("a")
	lines := whole.lines()

	// What is left to do once n entries are on disk.
	for n, want := range []struct {
		requests int
		log      string
		unknown  int
	}{
		{2, "12", 0},
		{2, "12", 0},     // prompt
		{1, "12", 0},     // reply
		{1, "2", 1},      // start of the first command
		{1, "2", 0},      // its result
		{1, "2", 0},      // result of the read
		{1, "absent", 1}, // start of the second command
		{1, "absent", 0}, // its result
		{0, "absent", 0}, // final reply
	} {
		f := setup(t, script()[2-want.requests:]...)
		f.write("note", "text")
		torn := strings.Join(lines[:n], "")
		if n < len(lines) {
			torn += lines[n][:len(lines[n])-1-n]
		}
		f.must(os.WriteFile(f.transcript, []byte(torn), 0o600))
		f.reopen()

		equal(t, f.ask("a").Text, "done")
		equal(t, len(f.requests), want.requests)
		equal(t, f.read("log"), want.log)
		f.reopen()
		history := asJSON(f.conversation.history.items())
		equal(t, strings.Count(history, "outcome unknown"), want.unknown)
		equal(t, strings.Count(history, "task a"), 1)
	}
}

func TestOnReplyErrorStopsBeforeTheCallsAndLosesNothing(t *testing.T) {
	f := setup(t, calls(shell("printf x >>log")).using(7, 1), says("done").using(9, 1))
	spent, tokens := errors.New("over budget"), 0
	f.OnReply = func(r *llm.Response) error {
		tokens += r.Usage.InputTokens
		return spent
	}
	for _, log := range []string{"absent", "x"} {
		_, err := f.try("a")
		equal(t, err, spent)
		equal(t, f.read("log"), log)
		f.reopen()
	}
	equal(t, f.ask("a").Text, "done")
	equal(t, tokens, 16)
}

func TestNewPromptClosesTheCallsOfACancelledOne(t *testing.T) {
	f := setup(t, calls(shell("sleep 600"), shell("touch ran")), says("done"), says("again"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.OnActivity = func(a Activity) {
		if a.Kind == Tool {
			cancel()
		}
	}
	_, err := f.Ask(ctx, f.conversation, Prompt{Key: "a", Text: "first"})
	equal(t, err, context.Canceled)

	f.reopen()
	equal(t, f.ask("b").Text, "done")
	equal(t, asJSON(f.results()), asJSON([]string{outcomeUnknown, neverRun}))
	equal(t, f.ask("a").Text, "again")
	equal(t, f.read("ran"), "absent")
}

func TestNothingRunsThatCouldNotBeRecorded(t *testing.T) {
	f := setup(t, calls(shell("touch ran")))
	c, err := Open(f.transcript)
	f.must(err)
	f.OnReply = func(*llm.Response) error { return c.Close() }
	_, err = f.Ask(t.Context(), c, Prompt{Key: "a", Text: "task"})
	equal(t, errors.Is(err, os.ErrClosed), true)
	equal(t, f.read("ran"), "absent")
}

func TestDamagedTranscriptIsRefusedByLine(t *testing.T) {
	const prompt = `{"v":1,"prompt":{"key":"a","text":"t"}}` + "\n"
	for content, want := range map[string]string{
		prompt + "garbage\n" + prompt:                      "line 2",
		prompt + `{"v":2}` + "\n":                          "line 2: written in format 2",
		prompt + `{"v":1,"result":{"call_id":"x"}}` + "\n": "line 2: the entry does not follow",
	} {
		f := setup(t)
		f.must(os.WriteFile(f.transcript, []byte(content), 0o600))
		if _, err := Open(f.transcript); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
