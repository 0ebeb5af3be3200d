package engine

import (
	"cmp"

	"github.com/ralphflow/ralphflow/workflow"
)

// TaskKind says what a task asks for.
type TaskKind string

// The kinds of task, each with the events that end it.
const (
	Record  TaskKind = "record"  // the task's own Event
	Require TaskKind = "require" // RequireResult
	Do      TaskKind = "do"      // DoneDetected, DoStopped
	Verify  TaskKind = "verify"  // VerifyResult
	Vote    TaskKind = "vote"    // VoteResult
	Commit  TaskKind = "commit"  // Committed
)

// TaskID is the same for as long as a task stays pending.
type TaskID struct {
	Kind                  TaskKind
	Attempt, Round, Voter int
}

// Task is work that a State is waiting for. Work that is under way for a task
// that is no longer pending should be stopped.
type Task struct {
	ID      TaskID
	Step    *workflow.Step
	Attempt Attempt
	// Worker has the Runner and the Model, where the task needs an agent.
	Worker
	// Voter is who judges what, in a Vote task.
	Voter workflow.Voter
	// Event is the decision that a Record task asks to have recorded.
	Event Event
}

// Result returns an event that is addressed from this task.
func (t Task) Result(kind EventType) Event {
	return Event{Type: kind, Step: t.Attempt.Step, Attempt: t.ID.Attempt, Round: t.ID.Round, Voter: t.ID.Voter}
}

// Pending lists the tasks that s is waiting for. They may run at the same time.
func Pending(s State) []Task {
	if s.Status != Running {
		return nil
	}
	if event, due := s.decision(); due {
		return []Task{{ID: TaskID{Kind: Record, Attempt: event.Attempt}, Event: event}}
	}
	a, step := s.Attempt, s.Step()
	failures := s.Steps[a.Step].FailCount
	task := Task{ID: TaskID{Attempt: a.ID, Round: a.Round}, Step: step, Attempt: a}
	switch a.Stage {
	case StageRequire:
		task.ID.Kind = Require
	case StageDo:
		task.ID.Kind, task.Worker = Do, s.Settings.doer(step, failures)
	case StageVerify:
		task.ID.Kind = Verify
	case StageOver:
		task.ID.Kind = Commit
	default:
		var votes []Task
		for i, voter := range s.jury() {
			if a.Votes[i].Outcome == "" {
				task.ID.Kind, task.ID.Voter, task.Voter, task.Worker = Vote, i, voter, s.Settings.verifier(voter, step, failures)
				votes = append(votes, task)
			}
		}
		return votes
	}
	return []Task{task}
}

// decision returns the event that must be recorded before any work is done.
func (s State) decision() (event Event, due bool) {
	a := s.Attempt
	event = Event{Step: a.Step, Attempt: a.ID, Round: a.Round}
	pause := func(hold Hold) {
		event.Type, event.PauseReason, event.Gate, event.Reason = WorkflowPaused, hold.Reason, hold.Gate, hold.Detail
	}
	ended := a.Stage == StageOver && a.Then.To == workflow.Done
	switch overBudget := s.overBudget(); {
	case s.Hold.Reason != "":
		pause(s.Hold)
	case a.Stage == StageJudged:
		event.Type, event.Outcome, event.Reason, event.Tree = CheckResult, a.Verdict.Outcome, a.Verdict.Reason, s.Tree
	case a.Stage == StageFailed:
		event.Type, event.FailCount = FailCountIncrement, s.Steps[a.Step].FailCount+1
	case s.Start.Commit && a.Verdict.Outcome.Passes() && s.CommitBase != s.Tree:
		return Event{}, false
	case ended && len(s.Callers) > 0:
		caller := s.Callers[len(s.Callers)-1]
		event = Event{Type: SubworkflowEnd, Step: caller.Step, Attempt: caller.ID, Outcome: cmp.Or(a.Then.Feedback.Outcome, Passed)}
	case ended:
		event.Type, event.Tree = WorkflowEnd, s.Tree
	case overBudget.Reason != "":
		pause(overBudget)
	case a.Stage == StageOver:
		event = Event{Type: StepStart, Step: a.Then.To, Attempt: s.Attempts + 1}
	default:
		return Event{}, false
	}
	return event, true
}
