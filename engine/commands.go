package engine

import (
	"maps"
	"slices"

	"github.com/ralphflow/ralphflow/workflow"
)

// This file holds what people do to a run.

func (s *State) start(e Event) bool {
	if e.Start == nil || e.Settings == nil || e.Start.Definition == nil || len(e.Start.Definition.Steps) == 0 {
		return false
	}
	first := e.Start.Definition.Steps[0].ID
	*s = State{
		Start: *e.Start, Settings: *e.Settings, Status: Running, Tree: e.Tree,
		Attempt: Attempt{Step: first, Stage: StageOver, Then: Transition{To: first}},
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
	// After a crash in mid-vote, changes may be the verifier's: its task undoes them.
	if midVote := s.Status == Running && s.Attempt.Stage == StageVote && s.Hold.Reason == ""; !midVote {
		s.observe(e.Tree)
	}
	if e.Settings != nil {
		s.Attempt.Stale = s.Attempt.Stale || !maps.Equal(e.Settings.Commands, s.Settings.Commands)
		s.Settings = *e.Settings
	}
	s.Status = Running
	s.release(hold, e)
	s.recheckIfStale(hold.Gate)
	return true
}

func (s *State) release(hold Hold, e Event) {
	switch hold.Reason {
	case PauseGate:
		if e.Outcome == Rejected {
			s.redo(Verdict{Rejected, e.Reason})
			s.Attempt.Requests = append(slices.Clip(s.Attempt.Requests), e.Reason)
			return
		}
		s.Attempt.Approved = hold.Gate
		if hold.Gate == GateDo {
			s.Attempt.Stale = false
			s.startChecks()
		}
	case PauseMaxFailures:
		s.updateStep(func(step *StepState) { step.FailCount = 0 })
	case PauseCheckError, PauseProviderError:
		s.reopenVotes()
	}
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

// recheckIfStale starts the checks over, so that nothing passes on the strength
// of a verdict about other files.
func (s *State) recheckIfStale(opened Gate) {
	a := &s.Attempt
	stale := a.Stale
	a.Stale = false
	passing := a.Verdict.Outcome == Passed || a.Verdict.Outcome == Unverified
	// Between two steps, a change is the next step's to judge.
	between := a.Stage == StageOver && a.Then.To != workflow.Done && opened == "" && s.Hold.Gate == ""
	if stale && !between && (a.Stage == StageVote || passing) {
		s.Hold = Hold{}
		a.Round++
		s.updateStep(func(step *StepState) { step.Outcome = "" })
		s.startChecks()
	}
}
