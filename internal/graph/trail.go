package graph

import (
	"path"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

// Trail is the path that a run has taken, at every depth. The zero Trail awaits the run's first event.
type Trail struct {
	crossed map[crossing]int
	// judged has, for each workflow under way, the step whose route has yet to be seen.
	judged map[level]crossing
	// outcomes has that of each entered step's latest attempt, which is empty until it is judged.
	outcomes map[string]engine.Outcome
	attempts map[string]int
	// fanned has the step that each branch is of. An item's attempts are not that step's own.
	fanned map[string]string
}

type crossing struct{ from, kind, to string }

type level struct{ branch, prefix string }

// Add takes the run's next event.
func (t *Trail) Add(e engine.Event) {
	if t.crossed == nil {
		*t = Trail{map[crossing]int{}, map[level]crossing{}, map[string]engine.Outcome{}, map[string]int{}, map[string]string{}}
	}
	prefix, _ := path.Split(e.Step)
	here := level{e.Branch, prefix}
	switch own := t.fanned[e.Branch] != e.Step; {
	case e.Type == engine.BranchStart:
		t.fanned[e.Branch] = e.Step
	case e.Type == engine.StepStart:
		if t.arrive(here, e.Step); own {
			t.attempts[e.Step]++
			t.outcomes[e.Step] = ""
		}
	case e.Type == engine.CheckResult:
		kind := Fail
		if e.Outcome.Passes() {
			kind = Pass
		}
		if t.judged[here] = (crossing{from: e.Step, kind: kind}); own {
			t.outcomes[e.Step] = e.Outcome
		}
	case e.Type == engine.SubworkflowEnd:
		inside := level{e.Branch, e.Step + "/"}
		if e.Outcome.Passes() {
			t.arrive(inside, inside.prefix+workflow.Done)
			t.outcomes[inside.prefix+workflow.Done] = engine.Passed
		}
		delete(t.judged, inside)
	case e.Type == engine.WorkflowEnd:
		t.arrive(level{}, workflow.Done)
		t.outcomes[workflow.Done] = engine.Passed
	case e.Type == engine.Rewind:
		clear(t.judged)
	case e.Type == engine.StepReset, e.Outcome == engine.Rejected, e.Outcome == engine.Conflicted, e.Outcome == engine.Rebased:
		// What follows is not by the step's routes.
		for at, c := range t.judged {
			if at.branch == e.Branch && (e.Step == "" || strings.HasPrefix(c.from+"/", e.Step+"/")) {
				delete(t.judged, at)
			}
		}
	}
}

func (t *Trail) arrive(at level, to string) {
	if c, ok := t.judged[at]; ok {
		c.to = to
		t.crossed[c]++
		delete(t.judged, at)
	}
}

// Crossed is how often the run went by an edge. Routes that differ only in their condition count as one.
func (t *Trail) Crossed(e Edge) int { return t.crossed[crossing{e.From, e.Kind, e.To}] }

// Entered reports whether the run has been at the step with a path.
func (t *Trail) Entered(path string) bool { return t.attempts[path] > 0 }
