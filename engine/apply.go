package engine

import (
	"cmp"
	"maps"
	"slices"
)

// Apply returns the state after e, and leaves s as it was. An event that s is
// not waiting for, such as the result of an earlier attempt, changes nothing,
// and ok is false.
func Apply(s State, e Event) (next State, ok bool) {
	next = s
	if s.Status.Finished() || (s.Status == "") != (e.Type == WorkflowStart) || !next.apply(e) {
		return s, false
	}
	// A crashed run is still running, but the time that it lay dead was not spent.
	if s.Status == Running && e.Type != WorkflowResumed && !e.Offline {
		next.Elapsed += max(e.Time.Sub(s.Updated), 0)
	}
	next.Seq, next.Updated = e.Seq, e.Time
	if !e.Offline {
		next.Driven = e.Time
	}
	return next, true
}

func (s *State) apply(e Event) bool {
	switch e.Type {
	case WorkflowStart:
		return s.start(e)
	case WorkflowResumed:
		return s.resume(e)
	case WorkflowInterrupted:
		return s.interrupt(e)
	case WorkflowCancelled:
		s.Status, s.Hold = Cancelled, Hold{}
		return true
	case Steer:
		s.Notes = append(slices.Clip(s.Notes), Note{Seq: e.Seq, Text: e.Reason})
		return true
	case StepReset:
		s.reset()
		return true
	case Rewind:
		return s.rewind(e)
	case ModelCall:
		return s.spend(e)
	case Notice:
		return true
	}
	return s.deliver(e)
}

// deliver gives a decision or a result to the thread that is waiting for it.
func (s *State) deliver(e Event) bool {
	if s.Status != Running {
		return false
	}
	if s.accept(e) {
		return true
	}
	for i := range s.live() {
		if s.inBranch(i, func(branch *State) bool { return branch.deliver(e) }) {
			s.settle()
			return true
		}
	}
	return false
}

func (s *State) accept(e Event) bool {
	switch e.Type {
	case StepStart, CheckResult, FailCountIncrement, WorkflowPaused, SubworkflowEnd, WorkflowEnd, BranchStart, BranchEnd, BranchPaused:
		return s.decide(e)
	case ItemsListed:
		return s.take(List, e, s.listed)
	case BranchReady:
		return s.take(Checkout, e, s.checkedOut)
	case MergeResult:
		return s.take(Merge, e, s.merged)
	case RequireResult:
		return s.take(Require, e, s.required)
	case DoneDetected, DoStopped:
		return s.take(Do, e, s.done)
	case VerifyResult:
		return s.take(Verify, e, s.verified)
	case VoteResult:
		return s.take(Vote, e, s.voted)
	case Committed:
		return s.take(Commit, e, s.committed)
	}
	return false
}

// take uses a result if its task is pending.
func (s *State) take(kind TaskKind, e Event, use func(Event)) bool {
	id := TaskID{kind, e.Attempt, e.Round, e.Voter, e.Branch}
	pending := slices.ContainsFunc(s.ownTasks(), func(t Task) bool { return t.ID == id })
	if pending {
		use(e)
	}
	return pending
}

func (s *State) committed(Event) {
	if s.CommitBase = s.Tree; s.fanned() {
		s.changeFan().Uncommitted = false
		s.settle()
	}
}

// spend counts a call whichever attempt made it: a stale one was paid for too.
func (s *State) spend(e Event) bool {
	if e.Usage == nil {
		return false
	}
	s.Usage = s.Usage.Add(*e.Usage)
	if e.Usage.CostUSD != nil {
		s.KnownCost += *e.Usage.CostUSD
	}
	if !slices.Contains(s.Answered, e.Model) {
		s.Answered = append(slices.Clip(s.Answered), e.Model)
	}
	return true
}

// decide carries out the decision that is due. What it does comes from the
// state, so no event can name an outcome of its own.
func (s *State) decide(e Event) bool {
	due, _ := s.decision()
	if due.Type != e.Type || due.Branch != e.Branch || due.Step != e.Step || due.Attempt != e.Attempt ||
		due.Outcome != e.Outcome || due.PauseReason != e.PauseReason {
		return false
	}
	switch e.Type {
	case StepStart:
		s.begin()
	case CheckResult:
		s.conclude()
	case FailCountIncrement:
		s.countFailure()
	case WorkflowPaused, BranchPaused:
		if s.Status = Paused; s.Hold.Reason == "" {
			s.Hold = cmp.Or(s.Focus().Hold, s.overBudget())
		}
		if e.Type == WorkflowPaused {
			s.observe(e.Tree, e.Trees)
		}
	case BranchStart:
		s.startBranch()
	case BranchEnd:
		s.endBranch()
	case SubworkflowEnd:
		s.leaveChild()
	case WorkflowEnd:
		s.Status, s.Committable = Completed, e.Committable
	}
	return true
}

// updateStep changes a copy of the map, which earlier states share.
func (s *State) updateStep(change func(*StepState)) {
	steps := make(map[string]StepState, len(s.Steps)+1)
	maps.Copy(steps, s.Steps)
	step := steps[s.Attempt.Step]
	change(&step)
	steps[s.Attempt.Step] = step
	s.Steps = steps
}

// updateSteps is updateStep for every step that has been entered.
func (s *State) updateSteps(change func(path string, step *StepState)) {
	s.Steps = maps.Clone(s.Steps)
	for path, step := range s.Steps {
		change(path, &step)
		s.Steps[path] = step
	}
}
