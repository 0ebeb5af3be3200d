package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/workflow"
)

// This file takes an attempt's finished work to a verdict.

// checked reports whether anything judges the present step.
func (s *State) checked() bool {
	return s.hasCommands() || len(s.jury()) > 0
}

func (s *State) hasCommands() bool { return len(s.Step().Verify) > 0 && !s.delegates() }

func (s *State) submit() {
	s.Attempt.Stage = StageVerify
	if s.gated(GateDo) {
		s.Hold = Hold{Reason: PauseGate, Gate: GateDo}
	} else {
		s.startChecks()
	}
}

func (s *State) startChecks() {
	a := &s.Attempt
	a.Stage, a.Submitted, a.Verify, a.Votes, a.Verdict, a.Then = StageVerify, s.Tree, nil, nil, Verdict{}, Transition{}
	if !s.hasCommands() {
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
	switch voters := len(s.jury()); {
	// The verifiers have passed this branch's changes. Commands tell whether those hold beside others'.
	case voters > 0 && (!s.Branch.Rebased || !s.hasCommands()):
		s.Attempt.Votes = make([]Verdict, voters)
	case s.checked() || s.childWasVerified() || s.branchesWereVerified():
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
	reasons, jury := map[Outcome][]string{}, s.jury()
	for i, vote := range votes {
		if !slices.Contains([]Outcome{"", Passed, Failed, ProviderDown}, vote.Outcome) {
			vote.Outcome = NoVerdict
		}
		if len(votes) > 1 {
			vote.Reason = fmt.Sprintf("Verifier %d, judging: %s\n%s", i+1, strings.TrimSpace(jury[i].Check), vote.Reason)
		}
		reasons[vote.Outcome] = append(reasons[vote.Outcome], vote.Reason)
	}
	of := func(outcome Outcome) string { return strings.Join(reasons[outcome], "\n\n") }
	switch {
	case reasons[""] != nil:
	case reasons[Failed] != nil:
		s.judge(Failed, of(Failed))
	case reasons[NoVerdict] != nil:
		s.Hold = Hold{Reason: PauseCheckError, Detail: of(NoVerdict)}
	case reasons[ProviderDown] != nil:
		s.Hold = Hold{Reason: PauseProviderError, Detail: of(ProviderDown)}
	default:
		s.judge(Passed, of(Passed))
	}
}

func (s *State) judge(outcome Outcome, reason string) {
	s.Attempt.Stage, s.Attempt.Verdict = StageJudged, Verdict{outcome, reason}
}

// reopenVotes keeps the votes that passed. A verifier that lost its provider
// carries on where it was; one that gave no verdict needs a new round.
func (s *State) reopenVotes() {
	votes := slices.Clone(s.Attempt.Votes)
	if slices.ContainsFunc(votes, func(v Verdict) bool { return v.Outcome != Passed && v.Outcome != ProviderDown }) {
		s.Attempt.Round++
	}
	for i, vote := range votes {
		if vote.Outcome != Passed {
			votes[i] = Verdict{}
		}
	}
	s.Attempt.Votes = votes
}

// reliesOnChecks reports whether the attempt's checks have begun, and have not failed.
func (a Attempt) reliesOnChecks() bool {
	return a.Stage == StageVerify || a.Stage == StageVote || a.Verdict.Outcome.Passes()
}

// recheckIfStale starts the checks over, so that nothing passes on the strength
// of a verdict about other files.
func (s *State) recheckIfStale(opened Gate) {
	a := &s.Attempt
	if !a.Stale || s.Hold.Gate == GateDo {
		return
	}
	a.Stale = false
	// Between two steps, a change is the next step's to judge.
	between := a.Stage == StageOver && a.Then.To != workflow.Done && opened == "" && s.Hold.Gate == ""
	if between || !a.reliesOnChecks() {
		return
	}
	s.Hold = Hold{}
	for {
		a.Round++
		s.updateStep(func(step *StepState) { step.Outcome = "" })
		if a.Fan != nil && a.Fan.Last != nil {
			s.reenterFan()
			return
		}
		if a.Child == nil {
			break
		}
		s.reenterChild()
	}
	s.startChecks()
}
