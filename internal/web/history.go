package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/graph"
	"github.com/ralphflow/ralphflow/internal/ledger"
	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	timelinePage = 30
	maxHeadline  = 200
	maxAside     = 2000
)

// history is a run's events, arranged for the page.
type history struct {
	state   engine.State
	began   time.Time
	movedOn time.Time
	// turn is the Seq of the last event that stopped the run or changed what it waits for.
	turn     int
	timeline []*entry
	attempts map[int]*attempt
	// latestAt and latestIn have the last attempt's id, by step and by branch.
	latestAt, latestIn map[string]int
	// trees are the checkpoints that the page may ask for.
	trees   map[string]bool
	trail   graph.Trail
	spent   []spending
	byModel map[string]ledger.Sum
	// talks is nil until a transcript is asked for.
	talks *talks
}

// entry is a line of the timeline: an attempt, or something that happened between them.
type entry struct {
	// Seq is that of its first event, and Changed that of its last.
	Seq     int       `json:"seq"`
	Changed int       `json:"changed"`
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended"`
	// Attempt is the run's count, and Number the step's.
	Attempt int    `json:"attempt,omitempty"`
	Number  int    `json:"number,omitempty"`
	Title   string `json:"title"`
	Outcome string `json:"outcome,omitempty"`
	Text    string `json:"text,omitempty"`
	// Kind is the event's type, unless this is an attempt.
	Kind  engine.EventType `json:"kind,omitempty"`
	Usage ledger.Sum       `json:"usage,omitzero"`
}

type attempt struct {
	entry
	// base is the tree before all the step's work that had yet to pass, from the one that this attempt began on, and to its last.
	base, from, to string
	models         []string
	events         []engine.Event
}

// spending is all that had been used at a time.
type spending struct {
	Time   time.Time `json:"time"`
	Tokens int       `json:"tokens"`
	Cost   float64   `json:"cost"`
}

func newHistory() *history {
	return &history{
		attempts: map[int]*attempt{}, latestAt: map[string]int{}, latestIn: map[string]int{},
		trees: map[string]bool{}, byModel: map[string]ledger.Sum{},
	}
}

func (h *history) add(e engine.Event, state engine.State) {
	h.trail.Add(e)
	if e.Tree != "" {
		h.trees[e.Tree] = true
	}
	if driver.MovesOn(e) {
		h.movedOn = e.Time
	}
	switch e.Type {
	case engine.WorkflowStart:
		h.began = e.Time
	case engine.StepStart:
		h.begin(e, state)
	case engine.ModelCall:
		h.spent = append(h.spent, spending{e.Time, state.Usage.InputTokens + state.Usage.OutputTokens, state.KnownCost})
		h.byModel[modelOf(e)] = h.byModel[modelOf(e)].Plus(ledger.SumOf(*e.Usage))
	case engine.WorkflowPaused:
		h.turn = e.Seq
	case engine.WorkflowResumed, engine.WorkflowInterrupted, engine.WorkflowCancelled, engine.StepReset, engine.Rewind:
		h.turn = e.Seq
		h.aside(e)
	case engine.Steer, engine.WorkflowEnd, engine.Committed:
		h.aside(e)
	case engine.Notice:
		if h.attempts[e.Attempt] == nil {
			h.aside(e)
		}
	}
	if a := h.attempts[e.Attempt]; a != nil {
		a.add(e, state)
		h.trees[a.base], h.trees[a.from], h.trees[a.to] = true, true, true
	}
}

func modelOf(e engine.Event) string { return cmp.Or(e.Fallback, e.Model, e.Runner) }

func (h *history) begin(e engine.Event, state engine.State) {
	thread, _ := state.In(e.Branch)
	a := &attempt{
		entry: entry{Seq: e.Seq, Began: e.Time, Attempt: e.Attempt, Number: thread.Steps[e.Step].Attempts, Title: words.Step(e)},
		base:  thread.Tree, from: thread.Tree, to: thread.Tree,
	}
	h.attempts[e.Attempt], h.timeline = a, append(h.timeline, &a.entry)
	h.latestAt[e.Step], h.latestIn[e.Branch] = e.Attempt, e.Attempt
}

func (h *history) aside(e engine.Event) {
	title := cmp.Or(words.Aside(e), map[engine.EventType]string{
		engine.WorkflowInterrupted: "Interrupted.", engine.WorkflowCancelled: "Cancelled.", engine.WorkflowEnd: "Completed.",
	}[e.Type])
	h.timeline = append(h.timeline, &entry{
		Seq: e.Seq, Changed: e.Seq, Began: e.Time, Ended: e.Time,
		Kind: e.Type, Title: title, Outcome: string(e.Outcome), Text: clip.Middle(words.Printable(e.Reason), maxAside),
	})
}

func (a *attempt) add(e engine.Event, state engine.State) {
	a.Changed = e.Seq
	if e.Type != engine.WorkflowResumed && !e.Offline {
		a.Ended = e.Time
	}
	if e.Type == engine.ModelCall {
		if a.Usage = a.Usage.Plus(ledger.SumOf(*e.Usage)); !slices.Contains(a.models, modelOf(e)) {
			a.models = append(a.models, modelOf(e))
		}
		return
	}
	a.events = append(a.events, e)
	if thread, live := state.In(e.Branch); live && thread.Attempt.ID == a.Attempt && thread.Attempt.From != "" {
		a.base, a.from, a.to = thread.Attempt.Base, thread.Attempt.From, thread.Tree
	} else if e.Type == engine.CheckResult || e.Type == engine.DoneDetected {
		a.to = cmp.Or(e.Tree, a.to)
	}
	switch {
	case e.Type == engine.CheckResult && e.Outcome.Passes():
		a.Outcome, a.Text = string(e.Outcome), headline(a.summary())
	case e.Type == engine.CheckResult, e.Outcome == engine.Blocked, e.Outcome == engine.Rejected, e.Outcome == engine.Conflicted:
		a.Outcome, a.Text = string(e.Outcome), headline(e.Reason)
	case e.Type == engine.DoneDetected:
		a.Text = headline(e.Summary)
	}
}

func (a *attempt) summary() string {
	for _, e := range slices.Backward(a.events) {
		if e.Summary != "" {
			return e.Summary
		}
	}
	return ""
}

func headline(text string) string {
	return clip.Line(words.Printable(clip.Head(strings.TrimSpace(text), 2*maxHeadline)), maxHeadline)
}

// timelinePart is some entries, oldest first.
type timelinePart struct {
	Entries []entry `json:"entries"`
	// Earlier counts those before a page. It is nil for changes to what the page has.
	Earlier *int `json:"earlier,omitempty"`
}

// pageBefore returns the last entries that began before an event.
func (h *history) pageBefore(seq int) timelinePart {
	end, _ := slices.BinarySearchFunc(h.timeline, seq, func(e *entry, seq int) int { return cmp.Compare(e.Seq, seq) })
	part := timelinePart{Entries: []entry{}, Earlier: new(max(end-timelinePage, 0))}
	for _, e := range h.timeline[*part.Earlier:end] {
		part.Entries = append(part.Entries, *e)
	}
	return part
}

// changedAfter returns what one who has seen an event lacks, or the last page if that is less.
func (h *history) changedAfter(seq int) timelinePart {
	part := timelinePart{Entries: []entry{}}
	for _, e := range h.timeline {
		if e.Changed > seq {
			part.Entries = append(part.Entries, *e)
		}
	}
	if seq <= 0 || seq > h.state.Seq || len(part.Entries) > timelinePage {
		return h.pageBefore(h.state.Seq + 1)
	}
	return part
}

func earlierEntries(h *history, r *http.Request) (any, error) {
	return h.pageBefore(number(r.FormValue("before"))), nil
}

// number is 0 for what is no count.
func number(text string) int {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}
