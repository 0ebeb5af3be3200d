package engine

import (
	"cmp"
	"slices"
)

// This file follows one attempt through its stages.

func (s *State) begin() {
	last := s.Attempt
	s.Attempt = Attempt{
		ID: last.ID + 1, Step: last.Then.To, Stage: StageDo, Conversation: last.ID + 1,
		Base: s.Tree, From: s.Tree, Feedback: last.Then.Feedback,
	}
	if retry := last.Then.Feedback.Step == last.Then.To; retry {
		s.Attempt.Base, s.Attempt.Requests = last.Base, last.Requests
		if !s.Step().Reset {
			s.Attempt.Conversation = last.Conversation
		}
	}
	if len(s.Step().Require) > 0 && !s.Steps[s.Attempt.Step].RequireMet {
		s.Attempt.Stage = StageRequire
	}
	s.updateStep(func(step *StepState) { step.Attempts, step.Outcome = step.Attempts+1, "" })
}

func (s *State) required(e Event) {
	s.Tree = cmp.Or(e.Tree, s.Tree)
	if e.Outcome != Passed {
		s.Hold = Hold{Reason: PauseBlocked, Detail: e.Reason}
		return
	}
	// What the commands wrote, or a person did to satisfy them, is not the step's work.
	s.Attempt.Stage, s.Attempt.Base, s.Attempt.From = StageDo, s.Tree, s.Tree
	s.updateStep(func(step *StepState) { step.RequireMet = true })
}

func (s *State) done(e Event) {
	s.Tree, s.Attempt.Summary = cmp.Or(e.Tree, s.Tree), e.Summary
	switch {
	case e.Type == DoneDetected, e.Outcome == Untagged && s.checked():
		s.Attempt.Stage = StageVerify
		if s.gated(GateDo) {
			s.Hold = Hold{Reason: PauseGate, Gate: GateDo}
		} else {
			s.startChecks()
		}
	case e.Outcome == ProviderDown:
		s.Hold = Hold{Reason: PauseProviderError, Detail: e.Reason}
	case e.Outcome == Blocked:
		s.redo(Verdict{Blocked, e.Reason})
		s.Hold = Hold{Reason: PauseBlocked, Detail: e.Reason}
	default:
		s.judge(Failed, e.Reason)
	}
}

// checked reports whether anything judges the present step.
func (s *State) checked() bool {
	return len(s.Step().Verify) > 0 || s.Step().Check != ""
}

func (s *State) startChecks() {
	a := &s.Attempt
	a.Stage, a.Verify, a.Votes, a.Verdict, a.Then = StageVerify, nil, nil, Verdict{}, Transition{}
	a.Submitted = s.Tree
	if len(s.Step().Verify) == 0 {
		s.startVotes()
	}
}

func (s *State) verified(e Event) {
	s.Tree, s.Attempt.Verify = cmp.Or(e.Tree, s.Tree), e.Commands
	if e.Outcome == Passed {
		s.startVotes()
	} else {
		s.judge(Failed, e.Reason)
	}
}

func (s *State) startVotes() {
	s.Attempt.Stage = StageVote
	switch {
	case s.Step().Check != "":
		s.Attempt.Votes = make([]Verdict, 1)
	case s.checked():
		s.judge(Passed, "")
	default:
		s.judge(Unverified, "")
	}
	if s.gated(GateCheck) {
		s.Hold = Hold{Reason: PauseGate, Gate: GateCheck}
	}
}

// voted waits for every vote. A real failure then outranks a missing verdict,
// and only a pass from every voter is a pass.
func (s *State) voted(e Event) {
	votes := slices.Clone(s.Attempt.Votes)
	votes[e.Voter] = Verdict{cmp.Or(e.Outcome, NoVerdict), e.Reason}
	s.Attempt.Votes = votes
	first := func(match func(Outcome) bool) (Verdict, bool) {
		i := slices.IndexFunc(votes, func(v Verdict) bool { return match(v.Outcome) })
		return votes[max(i, 0)], i >= 0
	}
	if _, open := first(func(o Outcome) bool { return o == "" }); open {
		return
	}
	if vote, failed := first(func(o Outcome) bool { return o == Failed }); failed {
		s.judge(Failed, vote.Reason)
	} else if vote, missing := first(func(o Outcome) bool { return o != Passed }); !missing {
		s.judge(Passed, vote.Reason)
	} else if vote.Outcome == ProviderDown {
		s.Hold = Hold{Reason: PauseProviderError, Detail: vote.Reason}
	} else {
		s.Hold = Hold{Reason: PauseCheckError, Detail: vote.Reason}
	}
}

func (s *State) judge(outcome Outcome, reason string) {
	s.Attempt.Stage, s.Attempt.Verdict = StageJudged, Verdict{outcome, reason}
}

func (s *State) conclude() {
	outcome := s.Attempt.Verdict.Outcome
	s.updateStep(func(step *StepState) { step.Outcome = outcome })
	if outcome == Failed {
		s.Attempt.Stage = StageFailed
		return
	}
	s.updateStep(func(step *StepState) { step.FailCount, step.Summary = 0, s.Attempt.Summary })
	s.Attempt.Stage, s.Attempt.Then = StageOver, Transition{To: s.Step().OnPass}
	if s.gated(GateStep) {
		s.Hold = Hold{Reason: PauseGate, Gate: GateStep}
	}
}

func (s *State) countFailure() {
	s.updateStep(func(step *StepState) { step.FailCount++ })
	s.redo(s.Attempt.Verdict)
	if s.Attempt.Then.Feedback.Count >= s.Step().MaxFailCount {
		s.Hold = Hold{Reason: PauseMaxFailures, Detail: s.Attempt.Verdict.Reason}
	} else {
		s.Attempt.Then.To = s.Step().OnFail
	}
}

// redo ends the attempt and leads to another at the same step.
func (s *State) redo(why Verdict) {
	a := &s.Attempt
	a.Stage, a.Verdict = StageOver, why
	a.Then = Transition{To: a.Step, Feedback: Feedback{why, a.Step, s.Steps[a.Step].FailCount}}
	s.updateStep(func(step *StepState) { step.Outcome = why.Outcome })
}
