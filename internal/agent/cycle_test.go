//go:build unix

package agent

import (
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/llm"
)

const warned = "going in circles"

// echoes scripts a turn for each letter, which calls a command that prints it.
func (f *fixture) echoes(letters string) {
	for _, letter := range letters {
		f.script = append(f.script, calls(shell("echo "+string(letter))))
	}
}

func (f *fixture) firstWarning() int {
	return slices.IndexFunc(f.results(), func(text string) bool { return strings.Contains(text, warned) })
}

func TestCycleIsWarnedOfAndThenStopped(t *testing.T) {
	for _, round := range []string{"a", "ab", "aab", "abcd"} {
		t.Run(round, func(t *testing.T) {
			f := setup(t)
			f.echoes("x" + strings.Repeat(round, 6))
			equal(t, f.ask("a"), Reply{Stop: Looping})
			equal(t, len(f.script), 0)
			equal(t, f.firstWarning(), 3*len(round))
		})
	}
}

func TestRepeatsWithOtherCallsBetweenAreNoCycle(t *testing.T) {
	f := setup(t)
	f.echoes("tatbtctdtetftgth")
	f.script = append(f.script, says("done"))
	equal(t, f.ask("a").Stop, Finished)
	equal(t, f.firstWarning(), -1)
}

func TestPollingWhoseOutputChangesIsNoCycle(t *testing.T) {
	f := setup(t)
	for range 8 {
		f.script = append(f.script, calls(shell("echo x >>log; cat log")))
	}
	f.script = append(f.script, says("done"))
	equal(t, f.ask("a").Stop, Finished)
	equal(t, f.firstWarning(), -1)
}

func TestHeedingTheWarningStartsTheCountAgain(t *testing.T) {
	f := setup(t)
	f.echoes("aaaaabaaaaa")
	f.script = append(f.script, says("done"))
	equal(t, f.ask("a").Stop, Finished)
}

func TestModelIsNotStoppedBeforeItHasSeenTheWarning(t *testing.T) {
	f := setup(t, calls(slices.Repeat([]llm.Item{shell("true")}, 7)...), calls(shell("true"), shell("touch ran")), says("done"))
	equal(t, f.ask("a").Stop, Looping)
	equal(t, len(f.requests), 2)
	equal(t, f.ask("b").Stop, Finished)
	equal(t, f.read("ran"), "absent")
}

func TestRespelledArgumentsAreTheSameCall(t *testing.T) {
	f := setup(t)
	results := f.use(call("shell", `{"command":"true","timeout_s":9}`), call("shell", `{"timeout_s":9,"command":"true"}`),
		call("shell", `{ "command": "true", "timeout_s": 9 }`))
	contains(t, results[2], warned)
}

func TestCycleIsCountedAcrossATrimAndAResume(t *testing.T) {
	f := setup(t)
	f.write("bulk", bulk)
	f.maxBytes = 20_000
	for _, stop := range []bool{false, false, false, false, true, false, false} {
		next := calls(call("read_file", args{"path": "bulk"}))
		if stop {
			next = fails(llm.Auth)
		}
		f.script = append(f.script, next)
	}
	_, err := f.try("a")
	equal(t, kindOf(err), llm.Auth)
	equal(t, f.trims() > 0, true)
	f.reopen()
	equal(t, f.ask("a").Stop, Looping)
	equal(t, len(f.script), 0)
	f.reopen()
	equal(t, f.ask("a").Stop, Looping)
}
