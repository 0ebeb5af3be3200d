package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ralphflow/ralphflow/workflow"
)

// This file follows one attempt from its start to its checks, and on from their verdict.

// before is what stands in for an attempt where none has been made yet.
func before(id int, then Transition) Attempt {
	return Attempt{ID: id, Step: then.To, Stage: StageOver, Then: then}
}

func (s *State) begin() {
	last, then := s.Attempt, s.Attempt.Then
	unpassed := s.Steps[then.To]
	s.Attempts++
	s.Attempt = Attempt{
		ID: s.Attempts, Step: then.To, Stage: StageRequire, Conversation: s.Attempts, Feedback: then.Feedback,
		Base: cmp.Or(unpassed.Base, s.Tree), From: s.Tree, Guard: s.Tree, Requests: unpassed.Requests,
	}
	if then.Again {
		s.Attempt.Guard = last.Guard
		if !s.Step().Reset && !then.Fresh {
			s.Attempt.Conversation = last.Conversation
		}
	}
	s.forgetApprovals()
	s.updateStep(func(step *StepState) {
		step.Attempts, step.Outcome, step.Outputs = step.Attempts+1, "", nil
		if !then.Again {
			step.Entry = Entry{s.Attempts, s.Tree, s.Callers}
		}
	})
	if len(s.Step().Require) == 0 || unpassed.RequireMet {
		s.startWork()
	}
}

// forgetApprovals is for new work inside a step, which is not what people or verifiers approved of it.
func (s *State) forgetApprovals() {
	s.Attempt.Approved, s.Branch.Rebased = "", false
	s.updateCallers(func(caller *Attempt) { caller.Approved = "" })
}

func (s *State) required(e Event) {
	s.Tree = cmp.Or(e.Tree, s.Tree)
	if e.Outcome != Passed {
		s.Hold = Hold{Reason: PauseBlocked, Detail: e.Reason}
		return
	}
	// What the commands wrote, or a person did to satisfy them, is not the step's work.
	s.Attempt.Base, s.Attempt.From, s.Attempt.Guard = s.Tree, s.Tree, s.Tree
	s.updateStep(func(step *StepState) { step.RequireMet, step.Entry.Tree = true, s.Tree })
	s.startWork()
}

func (s *State) startWork() {
	s.Attempt.Stage = StageDo
	if s.Step().FansOut() && !s.inBody() {
		s.enterFan()
	} else if s.Step().Workflow != "" {
		s.enterChild()
	}
}

func (s *State) done(e Event) {
	s.Tree, s.Attempt.Summary = cmp.Or(e.Tree, s.Tree), e.Summary
	if e.Changes != nil && e.Changes.OnlyNotes && s.Steps[s.Attempt.Step].Tree == s.Attempt.From {
		s.updateStep(func(step *StepState) { step.Tree = s.Tree }) // A stall goes on.
	}
	s.Notes = slices.Clone(s.Notes)
	for i, note := range s.Notes {
		s.Notes[i].Heard = note.Heard || note.Seq <= e.Heard
	}
	switch {
	case e.Type == DoneDetected, e.Outcome == Untagged && s.checked():
		s.updateStep(func(step *StepState) { step.Outputs = e.Outputs })
		s.submit()
	case e.Outcome == ProviderDown:
		s.Hold = Hold{Reason: PauseProviderError, Detail: e.Reason}
	case e.Outcome == Blocked:
		s.redo(Verdict{Blocked, e.Reason})
		s.Hold = Hold{Reason: PauseBlocked, Detail: e.Reason}
	default:
		s.judge(Failed, e.Reason)
	}
}

func (s *State) conclude() {
	outcome := s.Attempt.Verdict.Outcome
	s.updateStep(func(step *StepState) { step.Outcome = outcome })
	if outcome == Failed {
		s.Attempt.Stage = StageFailed
		return
	}
	next, ok := s.follow(s.Step().OnPass, workflow.Done)
	if !ok {
		return
	}
	s.updateStep(func(step *StepState) {
		step.FailCount, step.Stalls, step.Base, step.Requests = 0, 0, "", nil
		step.Summary, step.Tree = s.Attempt.Summary, s.Tree
	})
	if s.Branch.ID == "" { // A note is for all of a step's branches.
		s.Notes = slices.DeleteFunc(slices.Clone(s.Notes), func(n Note) bool { return n.Heard })
	}
	s.Attempt.Stage, s.Attempt.Then = StageOver, Transition{To: next}
	if s.gated(GateStep) {
		s.Hold = Hold{Reason: PauseGate, Gate: GateStep}
	}
}

func (s *State) countFailure() {
	s.updateStep(func(step *StepState) {
		if step.Tree != s.Tree {
			step.Stalls = 0
		}
		step.FailCount, step.Stalls, step.Tree = step.FailCount+1, step.Stalls+1, s.Tree
	})
	s.redo(s.Attempt.Verdict)
	a, at := &s.Attempt, s.place()
	count := s.Steps[a.Step]
	switch spent := count.FailCount >= at.Step.MaxFailCount; {
	case spent && (len(s.Callers) > 0 || s.Branch.Yields):
		a.Then.To = workflow.Done
	case spent:
		s.Hold = Hold{Reason: PauseMaxFailures, Detail: a.Verdict.Reason}
	default:
		next, ok := s.follow(at.Step.OnFail, a.Step)
		if !ok {
			return
		}
		a.Then.To, a.Then.Again = next, next == a.Step
		if limit := at.Workflow.StallAfter; limit > 0 && count.Stalls >= limit {
			s.Hold = Hold{Reason: PauseStalled, Detail: fmt.Sprintf("It failed %d times on the same files.\n\n%s", count.Stalls, a.Verdict.Reason)}
		}
	}
}

// redo ends the attempt and leads to another at the same step. Until one
// passes, all their work stays in the step's diff.
func (s *State) redo(why Verdict) {
	a := &s.Attempt
	a.Stage, a.Verdict, a.Child, a.Fan = StageOver, why, nil, nil
	a.Then = Transition{To: a.Step, Again: true, Feedback: Feedback{why, a.Step, s.Steps[a.Step].FailCount}}
	s.updateStep(func(step *StepState) { step.Outcome, step.Base, step.Requests = why.Outcome, a.Base, a.Requests })
}
