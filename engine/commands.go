package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/workflow"
)

// This file holds what people do to a run.

func (s *State) start(e Event) bool {
	if e.Start == nil || e.Settings == nil || !runnable(e.Start.Definition) {
		return false
	}
	*s = State{
		Start: *e.Start, Settings: *e.Settings, Origin: e.Tree, CommitBase: e.Tree, Head: e.Head,
		Thread: Thread{Status: Running, Tree: e.Tree, Attempt: before(0, Transition{To: e.Start.Definition.Steps[0].ID})},
	}
	return true
}

// runnable reports whether every step and child that a definition names is
// there, which that of an edited log need not be.
func runnable(top *workflow.Workflow) bool {
	if top == nil {
		return false
	}
	for _, w := range append(slices.Collect(maps.Values(top.Children)), top) {
		if w == nil || len(w.Steps) == 0 {
			return false
		}
		for _, step := range w.Paths() {
			if step.ID == "" || step.ID == workflow.Done || strings.ContainsAny(step.ID, "/.") || (step.Workflow != "") != (top.Children[step.Workflow] != nil) {
				return false
			}
		}
		ids := map[string]bool{}
		for _, step := range w.Steps {
			ids[step.ID] = true
		}
		leadsNowhere := func(r workflow.Route) bool { return !ids[r.To] }
		for _, step := range w.Steps {
			onward := slices.DeleteFunc(slices.Clone(step.OnPass), func(r workflow.Route) bool { return r.To == workflow.Done })
			if len(step.OnPass) == 0 || len(step.OnFail) == 0 || slices.ContainsFunc(slices.Concat(onward, step.OnFail), leadsNowhere) {
				return false
			}
		}
	}
	return true
}

// reset keeps the files, the count and what the step was last told. Branches that have passed are left alone.
func (s *State) reset() {
	if s.fanned() {
		if s.inEachBranch((*State).reset); s.Hold.Reason != PauseMaxFailures {
			s.dropHold()
		}
		s.settle()
		return
	}
	a := &s.Attempt
	if a.Conversation == 0 || (s.Branch.ID != "" && (s.ended() || s.Branch.Rebased)) {
		return
	}
	if a.Stage == StageFailed {
		s.countFailure()
	}
	// A sub-workflow's step that has reached its limit gets no more tries.
	if a.Then.To == workflow.Done && a.Then.Feedback.Outcome == Failed {
		return
	}
	feedback := cmp.Or(a.Then.Feedback, a.Feedback)
	s.redo(Verdict{})
	a.Then.Feedback, a.Then.Fresh = feedback, true
	if s.Hold.Reason != PauseMaxFailures {
		s.dropHold()
	}
}

// dropHold leaves a stopped run waiting for continue, which then approves nothing.
func (s *State) dropHold() {
	s.Hold = Hold{}
	if s.paused() {
		s.Status = Interrupted
	}
	if s.Branch.ID != "" {
		s.Status = Running
	}
}

func (s *State) rewind(e Event) bool {
	entry := s.Steps[e.Step].Entry
	if entry.Attempt == 0 {
		return false
	}
	s.Tree, s.CommitBase, s.Callers = cmp.Or(e.Tree, s.Tree), cmp.Or(e.CommitBase, s.CommitBase), entry.Callers
	// The callers keep their numbers, and may have been judged in any round so far.
	// A round takes at least one event, so none has reached this one.
	s.updateCallers(func(caller *Attempt) { caller.Round = e.Seq })
	var undone []string // A parallel branch has no Entry, and goes with its step.
	for path, step := range s.Steps {
		if step.Entry.Attempt >= entry.Attempt && step.Workers != nil {
			undone = append(undone, path)
		}
	}
	s.updateSteps(func(path string, step *StepState) {
		step.FailCount, step.Stalls = 0, 0
		if strings.HasPrefix(e.Step, path+"/") {
			step.Outcome = ""
		} else if step.Entry.Attempt >= entry.Attempt || (step.Entry.Attempt == 0 && slices.ContainsFunc(undone, func(outer string) bool { return within(path, outer) })) {
			*step = StepState{Attempts: step.Attempts, RequireMet: step.RequireMet}
		}
	})
	s.Attempt = before(s.Attempts, Transition{To: e.Step, Feedback: Feedback{Verdict: Verdict{Rewound, e.Reason}, Step: e.Step}})
	// Work that is kept has not passed, so the step is judged with it.
	s.updateStep(func(step *StepState) { step.Base, step.Entry = entry.Tree, entry })
	s.dropHold()
	return true
}
