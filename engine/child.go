package engine

import (
	"fmt"
	"slices"
	"strings"
)

// A sub-workflow is the DO of the step that calls it.

// enterChild starts the child from its first step, with no count.
func (s *State) enterChild() {
	caller, child := s.Attempt, s.Start.Definition.Children[s.Step().Workflow]
	caller.Stage = StageCall
	s.updateSteps(func(path string, step *StepState) {
		if strings.HasPrefix(path, caller.Step+"/") {
			step.Outcome, step.FailCount, step.Stalls, step.Summary = "", 0, 0, ""
		}
	})
	s.Callers = append(slices.Clip(s.Callers), caller)
	s.Attempt = before(caller.ID, Transition{To: caller.Step + "/" + child.Steps[0].ID, Feedback: caller.Feedback})
}

func (s *State) leaveChild() {
	last, depth := s.Attempt, len(s.Callers)-1
	s.Attempt, s.Callers = s.Callers[depth], s.Callers[:depth]
	s.Attempt.Guard = s.Tree
	if failure := last.Then.Feedback; failure.Outcome == Failed {
		s.judge(Failed, fmt.Sprintf("Step %s reached its limit of failures (%d).\n\n%s", failure.Step, failure.Count, failure.Reason))
		return
	}
	s.Attempt.Summary, s.Attempt.Child = last.Summary, &last
	s.submit()
}

// reenterChild goes back to the child's last attempt, whose checks have gone stale.
func (s *State) reenterChild() {
	caller := s.Attempt
	s.Attempt = *caller.Child
	s.Attempt.Guard = caller.Guard
	caller.Stage, caller.Child, caller.Verdict, caller.Then = StageCall, nil, Verdict{}, Transition{}
	s.Callers = append(slices.Clip(s.Callers), caller)
}

// childWasVerified reports whether the present step called a workflow of which
// no step passed unverified.
func (s *State) childWasVerified() bool {
	for path, step := range s.Steps {
		if step.Outcome == Unverified && strings.HasPrefix(path, s.Attempt.Step+"/") {
			return false
		}
	}
	return s.Attempt.Child != nil
}

func (s *State) updateCallers(change func(*Attempt)) {
	s.Callers = slices.Clone(s.Callers)
	for i := range s.Callers {
		change(&s.Callers[i])
	}
}
