package engine

import (
	"cmp"
	"slices"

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
	List    TaskKind = "list"    // ItemsListed
	// Checkout makes a branch's folder hold its Tree.
	Checkout TaskKind = "checkout" // BranchReady
	// Merge brings a branch's work into the folder of the thread above it.
	Merge TaskKind = "merge" // MergeResult
)

// TaskID is the same for as long as a task stays pending.
type TaskID struct {
	// Kind is what the task asks for.
	Kind TaskKind
	// Attempt, Round, Voter and Branch are as in an Event. A result counts only if it has all four right.
	Attempt, Round, Voter int
	Branch                string
}

// Task is work that a State is waiting for. Work that is under way for a task
// that is no longer pending should be stopped.
type Task struct {
	// ID can be compared, and tells a task that is under way from a new one.
	ID TaskID
	// In is the branch whose state and folder it is performed with: its own, or for a Merge the one above.
	In string
	// Item is the name of its branch.
	Item string
	// Step is what the task is for, and Attempt how that stands. A Record task has neither.
	Step    *workflow.Step
	Attempt Attempt
	// Worker has the Runner and the Model, where the task needs an agent.
	Worker
	// Voter is who judges what, in a Vote task.
	Voter workflow.Voter
	// Event is the decision that a Record task asks to have recorded.
	Event Event
}

// Result returns an event that answers this task, for the caller to fill in with what was found.
func (t Task) Result(kind EventType) Event {
	return Event{Type: kind, Step: t.Attempt.Step, Attempt: t.ID.Attempt, Round: t.ID.Round, Voter: t.ID.Voter, Branch: t.ID.Branch, Item: t.Item}
}

// Pending lists the tasks that s is waiting for. They may run at the same time,
// but a Record task comes first, and is done before any other is started.
func Pending(s State) []Task {
	tasks := s.pending()
	decision := slices.IndexFunc(tasks, isRecord)
	if decision < 0 {
		return tasks
	}
	// One decision at a time, since each takes the run's next attempt number.
	first := tasks[decision]
	return append([]Task{first}, slices.DeleteFunc(tasks, isRecord)...)
}

func isRecord(t Task) bool { return t.ID.Kind == Record }

// pending lists the tasks of a thread and of its branches.
func (s State) pending() []Task {
	if s.Status != Running {
		return nil
	}
	tasks := s.ownTasks()
	for _, t := range s.live() {
		for _, task := range s.enter(t).pending() {
			if !s.Branch.Unready || isRecord(task) {
				tasks = append(tasks, task)
			}
		}
	}
	return tasks
}

func (s State) task(kind TaskKind) Task {
	return Task{ID: TaskID{Kind: kind, Attempt: s.Attempt.ID, Round: s.Attempt.Round, Branch: s.Branch.ID}, In: s.Branch.ID, Item: s.Branch.Name, Step: s.Step(), Attempt: s.Attempt}
}

func (s State) ownTasks() (tasks []Task) {
	event, due := s.decision()
	if due {
		tasks = []Task{{ID: TaskID{Kind: Record, Attempt: event.Attempt, Branch: event.Branch}, Event: event}}
	}
	switch {
	case due && (!s.fanned() || s.Hold.Reason != ""), s.ended() && s.Branch.ID != "":
		return tasks
	case s.Branch.Unready:
		return append(tasks, s.task(Checkout))
	case !s.fanned():
		return s.work()
	case s.Attempt.Fan.Uncommitted:
		return append(tasks, s.task(Commit))
	}
	if next, due := s.dueToMerge(); due && event.Type != BranchEnd {
		merge := next.task(Merge)
		merge.In = s.Branch.ID
		tasks = append(tasks, merge)
	}
	return tasks
}

// work lists the tasks of an attempt's stage.
func (s State) work() (tasks []Task) {
	a, settings := s.Attempt, s.Settings.in(s.Branch.Folder != "")
	definition, failures := s.Start.Definition, s.Steps[a.Step].FailCount
	switch task := s.task(stageTasks[a.Stage]); a.Stage {
	case StageDo:
		task.Worker = settings.doer(staffed(definition, task.Step), failures)
		return []Task{task}
	case StageVote:
		for i, voter := range s.jury() {
			if a.Votes[i].Outcome == "" {
				task.ID.Voter, task.Voter, task.Worker = i, voter, settings.verifier(seated(definition, voter), staffed(definition, task.Step), failures)
				tasks = append(tasks, task)
			}
		}
		return tasks
	default:
		return []Task{task}
	}
}

var stageTasks = map[Stage]TaskKind{StageRequire: Require, StageDo: Do, StageFan: List, StageVerify: Verify, StageVote: Vote, StageOver: Commit}

func (s State) pauseType() EventType {
	if s.Branch.ID != "" {
		return BranchPaused
	}
	return WorkflowPaused
}

func (s State) pause(hold Hold) Event {
	return Event{
		Type: s.pauseType(), Step: s.Attempt.Step, Attempt: s.Attempt.ID, Round: s.Attempt.Round, Branch: s.Branch.ID, Item: s.Branch.Name,
		PauseReason: hold.Reason, Gate: hold.Gate, Reason: hold.Detail,
	}
}

// decision returns the event that must be recorded before any work is done.
func (s State) decision() (event Event, due bool) {
	a := s.Attempt
	event = Event{Step: a.Step, Attempt: a.ID, Round: a.Round}
	ended := a.Stage == StageOver && a.Then.To == workflow.Done
	switch overBudget := s.overBudget(); {
	case s.Hold.Reason != "":
		event = s.pause(s.Hold)
	case s.fanned():
		return s.fanDecision()
	case s.Branch.Newer != "":
		return Event{}, false
	case a.Stage == StageJudged:
		event.Type, event.Outcome, event.Reason, event.Tree = CheckResult, a.Verdict.Outcome, a.Verdict.Reason, s.Tree
	case a.Stage == StageFailed:
		event.Type, event.FailCount = FailCountIncrement, s.Steps[a.Step].FailCount+1
	case s.Branch.ID != "" && s.ended(), s.Branch.ID == "" && s.Start.Commit && a.Verdict.Outcome.Passes() && s.CommitBase != s.Tree:
		return Event{}, false
	case ended && len(s.Callers) > 0:
		caller := s.Callers[len(s.Callers)-1]
		event = Event{Type: SubworkflowEnd, Step: caller.Step, Attempt: caller.ID, Outcome: cmp.Or(a.Then.Feedback.Outcome, Passed)}
	case ended:
		event.Type, event.Tree = WorkflowEnd, s.Tree
	case overBudget.Reason != "" && s.Branch.Unready: // A person may edit the folder of a branch that has paused.
		return Event{}, false
	case overBudget.Reason != "":
		event = s.pause(overBudget)
	case a.Stage == StageOver:
		event = Event{Type: StepStart, Step: a.Then.To, Attempt: s.Attempts + 1}
	default:
		return Event{}, false
	}
	event.Branch, event.Item = s.Branch.ID, s.Branch.Name
	return event, true
}
