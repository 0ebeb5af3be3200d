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
		Start: *e.Start, Settings: *e.Settings, Status: Running, Origin: e.Tree, Tree: e.Tree, CommitBase: e.Tree, Head: e.Head,
		Attempt: before(0, Transition{To: e.Start.Definition.Steps[0].ID}),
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
		ids := map[string]bool{}
		for _, step := range w.Steps {
			ids[step.ID] = step.ID != "" && step.ID != workflow.Done && !strings.ContainsAny(step.ID, "/.")
		}
		for _, step := range w.Steps {
			targets := ids[step.OnFail] && (ids[step.OnPass] || step.OnPass == workflow.Done)
			if !ids[step.ID] || !targets || (step.Workflow != "") != (top.Children[step.Workflow] != nil) {
				return false
			}
		}
	}
	return true
}

func (s *State) interrupt(e Event) bool {
	if s.Status != Running {
		return false
	}
	s.Status = Interrupted
	s.observe(e.Tree)
	return true
}

// observe notes a tree that no task produced.
func (s *State) observe(tree string) {
	if tree != "" && tree != s.Tree {
		s.Tree, s.Attempt.Stale = tree, true
	}
}

// resume also accepts a running state, which is what a crash leaves behind.
func (s *State) resume(e Event) bool {
	var hold Hold
	if s.Status == Paused {
		hold, s.Hold = s.Hold, Hold{}
	}
	// A gate opens only for an answer to that very gate.
	answered := e.Attempt == s.Attempt.ID && e.Gate == hold.Gate && (e.Outcome == Approved || e.Outcome == Rejected)
	if (hold.Gate != "" || e.Gate != "") && !answered {
		return false
	}
	s.observe(e.Tree)
	// A task that stops in good order leaves the protected files intact, so any
	// change to them is then a person's.
	if crashed := s.Status == Running; !crashed {
		s.Attempt.Guard = s.Tree
	}
	if e.Adopted {
		s.adopt()
		s.Head = e.Head
	}
	if e.Settings != nil {
		s.Attempt.Stale = s.Attempt.Stale || !maps.Equal(e.Settings.Commands, s.Settings.Commands)
		s.Settings = *e.Settings
	}
	s.Status, s.CommitBase = Running, cmp.Or(e.CommitBase, s.CommitBase)
	s.release(hold, e)
	s.recheckIfStale(hold.Gate)
	return true
}

// adopt forgets the checkpoints that stayed behind: the present tree is the
// baseline of everything.
func (s *State) adopt() {
	var rebase func(*Attempt)
	rebase = func(a *Attempt) {
		a.Base, a.From, a.Guard, a.Submitted = s.Tree, s.Tree, s.Tree, s.Tree
		if a.Child != nil {
			a.Child = new(*a.Child)
			rebase(a.Child)
		}
	}
	rebase(&s.Attempt)
	s.updateCallers(rebase)
	s.updateSteps(func(_ string, step *StepState) { step.Base, step.Tree, step.Entry = "", "", Entry{} })
	s.Origin, s.CommitBase = s.Tree, s.Tree
}

func (s *State) release(hold Hold, e Event) {
	switch hold.Reason {
	case PauseGate:
		if e.Outcome == Rejected {
			s.Attempt.Requests = append(slices.Clip(s.Attempt.Requests), e.Reason)
			s.redo(Verdict{Rejected, e.Reason})
			return
		}
		s.Attempt.Approved = hold.Gate
		if hold.Gate == GateDo {
			s.startChecks()
		}
	case PauseMaxFailures:
		s.updateStep(func(step *StepState) { step.FailCount, step.Stalls = 0, 0 })
	case PauseStalled:
		s.updateStep(func(step *StepState) { step.Stalls = 0 })
	case PauseCheckError, PauseProviderError:
		s.reopenVotes()
	}
}

// reset keeps the files, the count and what the step was last told.
func (s *State) reset() {
	a := &s.Attempt
	if a.Conversation == 0 {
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
	if s.Status == Paused {
		s.Status = Interrupted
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
	s.updateSteps(func(path string, step *StepState) {
		step.FailCount, step.Stalls = 0, 0
		if strings.HasPrefix(e.Step, path+"/") {
			step.Outcome = ""
		} else if step.Entry.Attempt >= entry.Attempt {
			*step = StepState{Attempts: step.Attempts, RequireMet: step.RequireMet}
		}
	})
	s.Attempt = before(s.Attempts, Transition{To: e.Step, Feedback: Feedback{Verdict: Verdict{Rewound, e.Reason}, Step: e.Step}})
	// Work that is kept has not passed, so the step is judged with it.
	s.updateStep(func(step *StepState) { step.Base, step.Entry = entry.Tree, entry })
	s.dropHold()
	return true
}
