package engine

import (
	"cmp"
	"maps"
	"slices"
)

// This file stops a run's threads and sets them going again.

func (s *State) interrupt(e Event) bool {
	if s.Status != Running {
		return false
	}
	s.Status = Interrupted
	s.observe(e.Tree, e.Trees)
	return true
}

// observe notes trees that no task produced: that of this thread's folder, and those of its branches'.
func (s *State) observe(tree string, trees map[string]string) {
	if tree != "" && tree != s.Tree && !s.Branch.Unready {
		s.Tree, s.Attempt.Stale, s.Branch.Rebased = tree, true, false
	}
	tree = s.Tree
	s.inEachBranch(func(branch *State) {
		if !branch.Branch.Apart {
			branch.observe(tree, trees)
		} else {
			branch.observe(trees[branch.Branch.Folder], trees)
		}
	})
}

// resumption is a WorkflowResumed, and what it means for every thread.
type resumption struct {
	Event
	// answered is the thread that the run had paused for, and hold why.
	answered string
	hold     Hold
	// A task that stops in good order leaves the protected files intact, so any
	// change to them is then a person's. After a crash it may be an agent's.
	crashed     bool
	newCommands bool
	// above is the tree of the thread above the one being woken.
	above string
}

// resume also accepts a running state, which is what a crash leaves behind.
func (s *State) resume(e Event) bool {
	focus := s.Focus()
	r := resumption{Event: e, answered: focus.Branch.ID, crashed: s.Status == Running}
	if s.Status == Paused {
		r.hold = s.Hold
	}
	// A gate opens only for an answer to that very gate.
	answered := e.Attempt == focus.Attempt.ID && e.Gate == r.hold.Gate && (e.Outcome == Approved || e.Outcome == Rejected)
	if (r.hold.Gate != "" || e.Gate != "") && !answered {
		return false
	}
	s.observe(e.Tree, e.Trees)
	if e.Adopted {
		s.adopt()
		s.Origin, s.CommitBase, s.Head = s.Tree, s.Tree, e.Head
	}
	if e.Settings != nil {
		r.newCommands, s.Settings = !maps.Equal(e.Settings.Commands, s.Settings.Commands), *e.Settings
	}
	s.CommitBase = cmp.Or(e.CommitBase, s.CommitBase)
	s.wake(r)
	return true
}

// wake leaves a branch paused unless the person has answered it, or another that paused for the same reason.
func (s *State) wake(r resumption) {
	if !r.crashed || s.paused() {
		s.Attempt.Guard = s.Tree
	}
	s.Attempt.Stale = s.Attempt.Stale || r.newCommands
	if s.fanned() {
		s.Status, s.Hold, s.Attempt.Stale = Running, Hold{}, false
		r.above = s.Tree
		s.inEachBranch(func(branch *State) {
			if branch.Branch.Apart && r.Trees[branch.Branch.Folder] == "" {
				branch.Branch.Unready = true // Its folder is gone.
			}
			branch.wake(r)
		})
		s.settle()
		return
	}
	var hold Hold
	if s.paused() {
		// A budget is the whole run's, and holds a branch again unless it has been raised.
		if alike := s.Hold.Gate == "" && (s.Hold.Reason == r.hold.Reason || s.Hold.Reason == PauseBudget); !alike && (s.Branch.ID != r.answered || r.hold.Reason == "") {
			return
		}
		hold, s.Hold = s.Hold, Hold{}
	}
	s.Status = Running
	s.release(hold, r.Event)
	s.recheckIfStale(hold.Gate)
	// What the branch was stuck on may have been put right in the project.
	stuck := hold.Reason == PauseMaxFailures || hold.Reason == PauseStalled || hold.Reason == PauseBlocked
	if stuck && s.Branch.Apart && !s.fanned() && !s.Attempt.reliesOnChecks() && r.above != s.Branch.Onto {
		s.Branch.Newer, s.Branch.Unready = r.above, true
	}
}

// adopt forgets the checkpoints that stayed behind: the present tree is the
// baseline of everything, and a branch that had a folder of its own starts again.
func (s *State) adopt() {
	s.rebase(s.Tree)
	s.updateSteps(func(_ string, step *StepState) { step.Entry = Entry{} })
	for i, t := range s.live() {
		if !t.Branch.Apart {
			s.inBranch(i, func(branch *State) bool {
				branch.adopt()
				return true
			})
		} else {
			s.changeFan().Live[i] = s.fork(t.Branch.Index, t.Branch.Folder)
		}
	}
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
