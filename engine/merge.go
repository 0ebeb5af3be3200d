package engine

import (
	"cmp"
	"maps"
	"slices"
)

// Branches that have passed are merged one at a time. One that others have got
// ahead of is first put on top of their work, and checked again there. So the
// thread above only ever takes a tree that has passed.

// dueToMerge returns the branch whose turn it is, unless that is still being checked.
func (s State) dueToMerge() (State, bool) {
	fan := s.Attempt.Fan
	if len(fan.Queue) == 0 || fan.Uncommitted {
		return s, false
	}
	next := fan.Live[s.firstInQueue()]
	return s.enter(next), next.passed()
}

// keepsTurn reports whether the others wait while a branch that was not merged is at work again.
// After a second conflict they do, or a slow branch would lose to the quick ones for ever.
func (t Thread) keepsTurn() bool { return t.Branch.Rebased || t.Branch.Conflicts > 1 }

func (s State) firstInQueue() int {
	fan := s.Attempt.Fan
	return slices.IndexFunc(fan.Live, func(t Thread) bool { return t.Branch.ID == fan.Queue[0] })
}

func (s *State) merged(e Event) {
	i := s.firstInQueue()
	switch {
	case e.Outcome == Merged:
		s.Tree = cmp.Or(e.Tree, s.Tree)
		s.endBranch()
		return
	case (e.Outcome == Rebased || e.Outcome == Conflicted) && s.Attempt.Fan.Live[i].Branch.Apart:
		s.Tree = cmp.Or(e.Onto, s.Tree)
		s.inBranch(i, func(branch *State) bool {
			branch.moveOnto(s.Tree, e)
			return true
		})
	default:
		s.inBranch(i, func(branch *State) bool {
			branch.Hold = Hold{Reason: PauseBlocked, Detail: e.Reason}
			return true
		})
	}
	s.settle()
}

func (s *State) moveOnto(onto string, e Event) {
	s.Tree, s.Branch.Onto, s.Branch.Unready = cmp.Or(e.Tree, onto), onto, true
	s.rebase(onto)
	if s.Branch.Rebased = e.Outcome == Rebased; s.Branch.Rebased {
		s.Attempt.Stale = true
		s.recheckIfStale("")
	} else {
		s.Branch.Conflicts++
		s.updateSteps(func(_ string, step *StepState) { step.Partial = false })
		s.redo(Verdict{Conflicted, e.Reason})
	}
}

// rebase makes all of a thread's work count from base, and its present tree the one to guard.
func (s *State) rebase(base string) {
	var move func(*Attempt)
	move = func(a *Attempt) {
		a.Base, a.From, a.Guard, a.Submitted = base, s.Tree, s.Tree, s.Tree
		if a.Child != nil {
			a.Child = new(*a.Child)
			move(a.Child)
		}
		if a.Fan != nil && a.Fan.Last != nil {
			last := s.enter(*a.Fan.Last)
			last.Tree = s.Tree
			last.rebase(base)
			a.Fan = new(*a.Fan)
			a.Fan.Last = &last.Thread
		}
	}
	move(&s.Attempt)
	s.updateCallers(move)
	s.updateSteps(func(_ string, step *StepState) { step.Base, step.Tree = "", "" })
}

// endBranch takes in the branch whose turn it is. In a race, that ends the others.
func (s *State) endBranch() {
	i := s.firstInQueue()
	step, fan := s.Step(), s.changeFan()
	ended := fan.Live[i]
	fan.Live, fan.Last = slices.Delete(fan.Live, i, i+1), &ended
	fan.Uncommitted = s.Start.Commit && s.Branch.ID == "" && step.ForEach != nil && s.CommitBase != s.Tree
	if ended.Attempt.Verdict.Outcome == Unverified {
		fan.Unverified = append(slices.Clip(fan.Unverified), ended.Branch.Index)
	}
	s.Attempt.Guard = s.Tree
	switch {
	case step.Race > 0:
		fan.Live, fan.Started, s.Attempt.Summary = nil, len(fan.Items), ended.Attempt.Summary
		s.updateStep(func(own *StepState) { own.Outputs = ended.Steps[ended.Branch.Step].Outputs })
	case !ended.Branch.Body:
		s.Steps = maps.Clone(s.Steps)
		for path, inner := range ended.Steps {
			if within(path, ended.Branch.Step) {
				inner.Entry = Entry{} // A run is rewound to a whole step, never into one of its branches.
				s.Steps[path] = inner
			}
		}
	}
	s.settle()
}
