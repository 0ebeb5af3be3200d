//go:build unix

package agent

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ralphflow/ralphflow/llm"
)

// noteAfter offers a note from the time that the model has had n requests.
func (f *fixture) noteAfter(n int, text string) {
	f.Notes = func() []Note {
		if len(f.requests) < n {
			return nil
		}
		return []Note{{Key: "note", Text: text}}
	}
}

func (f *fixture) lastSent() string { return f.sent()[len(f.sent())-1].Text() }

func TestNoteFollowsTheResultsAndIsHeardOnce(t *testing.T) {
	f := setup(t, calls(shell("echo a"), shell("echo b")), says("one"), says("two"))
	f.noteAfter(1, "use the other file")
	equal(t, f.conversation.notes["note"], false)
	equal(t, f.ask("a").Text, "one")
	equal(t, f.lastSent(), "use the other file")

	f.reopen()
	equal(t, f.conversation.notes["note"], true)
	f.ask("b")
	equal(t, strings.Count(asJSON(f.sent()), "use the other file"), 1)
}

func TestNoteDuringTheFinalReplyKeepsTheExchangeGoing(t *testing.T) {
	f := setup(t, says("early"), fails(llm.Auth), says("late"))
	f.noteAfter(1, "one more thing")
	_, err := f.try("a")
	equal(t, kindOf(err), llm.Auth)
	f.reopen()
	equal(t, f.ask("a").Text, "late")
	equal(t, f.lastSent(), "one more thing")
}

func TestNoteLeavesAnEarlierExchangeEnded(t *testing.T) {
	f := setup(t, says("one"), says("two"), says("three"))
	f.ask("a")
	f.ask("b")
	f.noteAfter(0, "one more thing")
	equal(t, f.ask("a").Text, "one")
	equal(t, f.ask("b").Text, "three")
}

func TestNoteWaitsWhenNoTurnIsLeftToAnswerIt(t *testing.T) {
	f := setup(t, says("done"))
	f.maxTurns = 1
	f.noteAfter(1, "one more thing")
	equal(t, f.ask("a"), Reply{Text: "done", Stop: Finished})
	equal(t, f.conversation.notes["note"], false)
}

func TestBlankNoteCostsNoRequest(t *testing.T) {
	f := setup(t, says("done"))
	f.noteAfter(1, " \n")
	equal(t, f.ask("a").Text, "done")
	equal(t, f.conversation.notes["note"], true)
}

func TestNoteDuringAnOutageJoinsTheNextTry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := setup(t, limited(time.Minute), says("done"))
		f.OutageWait = time.Hour
		f.noteAfter(1, "meanwhile")
		f.ask("a")
		equal(t, f.lastSent(), "meanwhile")
	})
}

func TestNoteOutlivesTheTurnsAroundIt(t *testing.T) {
	f := setup(t, says(bulk))
	f.maxBytes = 50_000
	f.noteAfter(2, "note "+bulk)
	for key := range strings.FieldsSeq("a b c d e f g h i j") {
		f.script = append(f.script, says(bulk))
		f.ask(key)
	}
	lacks(t, asJSON(f.sent()), "task b")
	lacks(t, asJSON(f.sent()), "task c")
	contains(t, f.sent()[1].Text(), "note "+bulk)
}

func TestNoteDoesNotCostTheModelItsLatestResults(t *testing.T) {
	f := setup(t)
	f.reads(2)
	f.script, f.maxBytes = append(f.script, says("done")), 14_000
	f.noteAfter(2, "hurry")
	f.ask("a")
	results := f.results()
	equal(t, len(results[len(results)-1]) > smallestCap, true)
	equal(t, f.lastSent(), "hurry")
}
