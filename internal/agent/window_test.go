//go:build unix

package agent

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/llm"
)

var bulk = strings.Repeat("汉字 and more text\n", 400)

// reads scripts n turns that each add 8 KB, and that differ enough to be no cycle.
func (f *fixture) reads(n int) {
	f.write("bulk", bulk)
	for i := range n {
		f.script = append(f.script, calls(call("read_file", args{"path": "bulk", "limit": 1000 + i})))
	}
}

func (f *fixture) trims() int { return strings.Count(strings.Join(f.lines(), ""), `"trim":`) }

func TestOverflowClearsOldResultsAndArgumentsFirst(t *testing.T) {
	f := setup(t, calls(call("write_file", args{"path": "out", "content": bulk})))
	f.reads(6)
	f.script, f.maxBytes = append(f.script, says("done")), 50_000

	equal(t, f.ask("a").Text, "done")
	equal(t, f.trims(), 1)
	equal(t, f.sent()[0].Text(), "task a")
	contains(t, f.sent()[1].Arguments, `"path":"out"`, "cut to fit")
	results := f.results()
	equal(t, len(results), 7)
	contains(t, results[1], "cut to fit")
	equal(t, results[6], bulk)
}

func TestOldestExchangesGoNextAndTheModelIsTold(t *testing.T) {
	f := setup(t)
	f.maxBytes = 50_000
	for i := range 8 {
		f.script = append(f.script, says(fmt.Sprint("reply ", i, bulk)))
		f.ask(fmt.Sprint(i))
	}
	equal(t, f.sent()[0].Text(), "task 0\n\n"+droppedMark)
	lacks(t, asJSON(f.sent()), "task 1")
	contains(t, asJSON(f.sent()), "task 6", "reply 6", "task 7")
	lacks(t, asJSON(f.sent()), "cut to fit")
}

func TestEvidenceAndLatestResultsGoLastAndTextNever(t *testing.T) {
	f := setup(t)
	f.reads(1)
	f.script, f.maxBytes = append(f.script, says("done")), 14_000
	_, err := f.Ask(t.Context(), f.conversation, Prompt{Key: "a", Text: bulk, Evidence: []string{"diff " + strings.Repeat(bulk, 9) + " end", "tests pass"}})
	f.must(err)

	parts := f.sent()[0].Content
	equal(t, parts[0].Text.String(), bulk)
	contains(t, parts[1].Text.String(), "diff ", cutMark, " end")
	equal(t, parts[2].Text.String(), "tests pass")
	contains(t, f.results()[0], cutMark)
	lacks(t, asJSON(f.sent()), "\uFFFD")
}

func TestOverflowIsReturnedWhenNothingCanShrink(t *testing.T) {
	f := setup(t)
	f.maxBytes = 1000
	_, err := f.Ask(t.Context(), f.conversation, Prompt{Key: "a", Text: bulk, Evidence: []string{bulk}})
	equal(t, kindOf(err), llm.ContextOverflow)
}

func TestUsageNearTheWindowTrimsBeforeItOverflows(t *testing.T) {
	for used, want := range map[int]int{50_000: 0, 85_000: 1} {
		f := setup(t)
		f.ContextWindow = 100_000
		f.reads(5)
		f.script[4] = f.script[4].using(used, 50)
		f.script = append(f.script, says("done"))
		f.ask("a")
		equal(t, f.trims(), want)
	}
}

func TestLongWorkTrimsRarelyAndResumesIdentically(t *testing.T) {
	f := setup(t, says("first"))
	f.ask("a")
	f.ContextWindow = 30_000
	f.reads(60)
	f.script = append(f.script, says("done"))
	f.ask("b")

	if n := f.trims(); n == 0 || n > 12 {
		t.Errorf("%d trims in 60 turns", n)
	}
	contains(t, asJSON(f.sent()), "task a", "task b")
	live := asJSON(f.conversation.history.items())
	f.reopen()
	equal(t, asJSON(f.conversation.history.items()), live)
}

func TestHistoryIsBoundedWithNoKnownWindow(t *testing.T) {
	f := setup(t, says("done"))
	_, err := f.Ask(t.Context(), f.conversation, Prompt{Key: "a", Text: "task", Evidence: []string{strings.Repeat("x", maxHistoryBytes)}})
	f.must(err)
	contains(t, f.sent()[0].Text(), cutMark)
}

func TestReplyCutByAFullWindowTrims(t *testing.T) {
	for name, c := range map[string]struct{ window, input, output, trims int }{
		"known window":       {100_000, 70_000, 29_000, 1},
		"unknown window":     {0, 32_700, 68, 1},
		"only an output cap": {100_000, 10_000, 8192, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			f.ContextWindow = c.window
			f.reads(3)
			f.script = append(f.script, says("I wi").stopping(llm.StopLength).using(c.input, c.output), says("done"))
			equal(t, f.ask("a").Text, "done")
			equal(t, f.trims(), c.trims)
		})
	}
}

func TestPromptThatLeavesNoRoomToReplyIsAnOverflow(t *testing.T) {
	f := setup(t, says("I").stopping(llm.StopLength).using(7990, 10))
	f.ContextWindow = 8000
	_, err := f.try("a")
	equal(t, kindOf(err), llm.ContextOverflow)
}
