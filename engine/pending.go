package engine

import (
	"cmp"
	"fmt"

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
	// Model is set where the task needs one.
	Model string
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
	task := func(kind TaskKind, voter int, model string) Task {
		return Task{ID: TaskID{kind, a.ID, a.Round, voter}, Step: step, Attempt: a, Model: model}
	}
	switch a.Stage {
	case StageRequire:
		return []Task{task(Require, 0, "")}
	case StageDo:
		return []Task{task(Do, 0, s.Settings.doModel(step, failures))}
	case StageVerify:
		return []Task{task(Verify, 0, "")}
	}
	var votes []Task
	for voter, vote := range a.Votes {
		if vote.Outcome == "" {
			votes = append(votes, task(Vote, voter, s.Settings.checkModel(step, failures)))
		}
	}
	return votes
}

// decision returns the event that must be recorded before any work is done.
func (s State) decision() (event Event, due bool) {
	a := s.Attempt
	event = Event{Step: a.Step, Attempt: a.ID, Round: a.Round}
	hold := cmp.Or(s.Hold, s.overBudget())
	switch {
	case hold.Reason != "":
		event.Type, event.PauseReason, event.Gate, event.Reason = WorkflowPaused, hold.Reason, hold.Gate, hold.Detail
	case a.Stage == StageJudged:
		event.Type, event.Outcome, event.Reason, event.Tree = CheckResult, a.Verdict.Outcome, a.Verdict.Reason, s.Tree
	case a.Stage == StageFailed:
		event.Type, event.FailCount = FailCountIncrement, s.Steps[a.Step].FailCount+1
	case a.Stage == StageOver && a.Then.To == workflow.Done:
		event.Type, event.Tree = WorkflowEnd, s.Tree
	case a.Stage == StageOver:
		event = Event{Type: StepStart, Step: a.Then.To, Attempt: a.ID + 1}
	default:
		return Event{}, false
	}
	return event, true
}

func (s State) overBudget() Hold {
	a, limit := s.Attempt, s.Settings.Budget.Attempts
	if a.Stage == StageOver && a.Then.To != workflow.Done && a.ID >= limit {
		return Hold{Reason: PauseBudget, Detail: fmt.Sprintf("The run has used its budget of attempts (%d).", limit)}
	}
	return Hold{}
}
