// Package engine is the state machine of a run. It has no I/O, clock or
// randomness: Apply folds an event into a State, and Pending lists the tasks
// that a State is waiting for. Whoever drives it records each event and then
// acts, so resuming a run is the same as carrying on with it.
//
// Every State is finished, has a pending task, or names in Next the command
// that it waits for.
package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/workflow"
)

// State is all that a run's events add up to. The zero State awaits
// WorkflowStart. Its size depends on the workflow and its lists, not on the run's length.
//
// Only Apply makes a State. States share their maps, slices and pointers, so they
// are read and never changed, and can then be read from many goroutines. A State
// survives encoding/json, which is why all of its bookkeeping is exported; a
// driver needs only Status, Hold, Next and the tasks from Pending. Step and Outputs
// are only for a run that has started.
type State struct {
	// Start is that of the first event, and Settings the latest that an event had.
	Start    Start
	Settings Settings
	// Thread is the run's own, or a branch's in a State that In, Threads or Focus has returned.
	Thread
	// Attempts is the number so far, in all threads.
	Attempts int
	// Listed is the number of items that add to the budget of attempts.
	Listed int
	// Notes are kept until a step that heard them has passed.
	Notes []Note
	// Origin is the first checkpoint, and CommitBase the one whose work has been committed.
	Origin, CommitBase string
	// Head is the commit that Origin was taken on, if the run ends in a pull request.
	Head string
	// Committable is set on completion: Tree as a clone would have it.
	Committable string
	// Usage is that of every ModelCall.
	Usage Usage
	// KnownCost is that of the calls that have a price.
	KnownCost float64
	// Answered lists the models that have replied in this run.
	Answered []string
	// Seq and Updated are those of the latest event.
	Seq     int
	Updated time.Time
	// Driven is the time of the latest event that a process driving the run recorded.
	Driven time.Time
	// Elapsed is the time spent running, without pauses.
	Elapsed time.Duration
}

// Thread is one line of attempts in one folder: the run's own, or a branch.
type Thread struct {
	// Branch is zero for the run's own thread.
	Branch Branch
	// Status is empty before WorkflowStart. A branch may be Paused while the run goes on.
	Status Status
	// Hold is why it is paused, or is about to be.
	Hold Hold
	// Attempt is the one that it is at.
	Attempt Attempt
	// Callers are the attempts whose sub-workflows it is inside, outermost first.
	Callers []Attempt
	// Steps has an entry, by path, for each step that has been entered.
	Steps map[string]StepState
	// Tree is its latest checkpoint.
	Tree string
}

// Status is the state of a run as a whole.
type Status string

// The statuses.
const (
	Running     Status = "running"
	Paused      Status = "paused"
	Interrupted Status = "interrupted"
	Completed   Status = "completed"
	Cancelled   Status = "cancelled"
)

// Finished reports whether nothing more can happen.
func (s Status) Finished() bool { return s == Completed || s == Cancelled }

// Hold is a reason to wait for a person.
type Hold struct {
	// Reason is empty if there is no hold. Gate is set for PauseGate.
	Reason PauseReason
	Gate   Gate
	// Detail explains it to a person.
	Detail string
	// Flag is what continue needs in order to get past it, if anything.
	Flag string
}

// Note is what a person said to steer the run.
type Note struct {
	// Seq is that of its Steer event, and Text that event's Reason.
	Seq  int
	Text string
	// Heard is set once a DO has been given it.
	Heard bool
}

// PauseReason is the kind of a Hold.
type PauseReason string

// The reasons to pause.
const (
	PauseGate          PauseReason = "gate"
	PauseMaxFailures   PauseReason = "max_failures"
	PauseStalled       PauseReason = "stalled"
	PauseBlocked       PauseReason = "blocked"
	PauseBudget        PauseReason = "budget"
	PauseProviderError PauseReason = "provider_error"
	PauseCheckError    PauseReason = "check_error"
)

// Gate is a place where a workflow asks for approval.
type Gate string

// The gates, in the order that an attempt meets them.
const (
	GateDo    Gate = "do"    // DO has finished
	GateCheck Gate = "check" // the verify commands have passed
	GateStep  Gate = "step"  // the step has passed
)

// StepState is a step's record over all its attempts.
type StepState struct {
	// Outcome is that of its latest attempt, and empty until that is judged.
	Outcome Outcome
	// Attempts counts them all, and FailCount the failures since it last passed or was given more tries.
	Attempts  int
	FailCount int
	// RequireMet is set once its require commands have passed.
	RequireMet bool
	// Summary is DO's account of the latest attempt that passed.
	Summary string
	// Base and Requests are those of an attempt that did not pass, which the next inherits.
	Base     string
	Requests []string
	// Tree is where its latest attempt ended, and Stalls how many in a row failed there.
	Tree   string
	Stalls int
	// Entry is where the step was last entered, other than to try again.
	Entry Entry
	// Outputs are those of its latest DO.
	Outputs workflow.Values
	// Workers is how its branches last ended.
	Workers *Progress
	// Partial says that some of those failed, so that the next attempt takes over what was merged.
	Partial bool
}

// Entry is a place that a run can be rewound to.
type Entry struct {
	// Attempt is the id of the one that entered the step, or 0 if there is no going back to it.
	Attempt int
	// Tree and Callers are the thread's at that moment.
	Tree    string
	Callers []Attempt
}

// Attempt is one try at a step.
type Attempt struct {
	// ID is its number in the run, from 1.
	ID int
	// Step is the step's path.
	Step string
	// Stage says which task is due.
	Stage Stage
	// Round counts the times that its checks were started over.
	Round int
	// Conversation is the attempt that began the context this one works in.
	Conversation int
	// Base is the tree before all the step's work that has yet to pass, and From
	// the tree that this attempt began on.
	Base, From string
	// Guard is the tree that has the protected files as they must stay.
	Guard string
	// Submitted is the tree as it was before the verify commands ran.
	Submitted string
	// Feedback is what this attempt is told about the one before.
	Feedback Feedback
	// Requests are the changes that people asked for in the work since Base.
	Requests []string
	// Summary is DO's own account of its work.
	Summary string
	// Verify holds the results of the verify commands, once they have run.
	Verify []CommandResult
	// Votes has an entry for each verifier, which is empty until that has voted.
	Votes []Verdict
	// Verdict is set from StageJudged on.
	Verdict Verdict
	// Approved is the last gate that a person opened.
	Approved Gate
	// Stale is set when what was checked has changed since.
	Stale bool
	// Then is where the run goes, at StageOver.
	Then Transition
	// Child is the last attempt of the sub-workflow that this one called, if it passed.
	Child *Attempt
	// Fan is its branches, once they are known.
	Fan *Fan
}

// Stage is how far an attempt has come.
type Stage string

// The stages, in order.
const (
	StageRequire Stage = "require"
	StageDo      Stage = "do"
	StageCall    Stage = "call"
	StageFan     Stage = "fan"
	StageVerify  Stage = "verify"
	StageVote    Stage = "vote"
	StageJudged  Stage = "judged"
	StageFailed  Stage = "failed"
	StageOver    Stage = "over"
)

// Verdict is an Outcome, and the Reason for it.
type Verdict struct {
	Outcome Outcome
	Reason  string
}

// Feedback says why a step is being done: the Outcome (Failed, Rejected,
// Blocked, Conflicted or Rewound) of an attempt at Step. It is empty after a pass.
type Feedback struct {
	Verdict
	Step string
	// Count is that step's number of failures.
	Count int
}

// Transition leads to a step, or to workflow.Done.
type Transition struct {
	// To is a step's path, or workflow.Done.
	To string
	// Feedback is what the next attempt is told.
	Feedback Feedback
	// Again stays in the step. Fresh leaves its context behind all the same.
	Again, Fresh bool
}

// Phase returns "do" until DO has finished and its gate is open, and then "check".
func (s State) Phase() string {
	a := s.Attempt
	if a.Conversation == 0 || a.Stage == StageRequire || a.Stage == StageDo || a.Stage == StageFan || s.Hold.Gate == GateDo || a.Verdict.Outcome == Blocked || a.Then.Fresh {
		return "do"
	}
	return "check"
}

// Next returns the command that a stopped run waits for, and otherwise "".
func (s State) Next() string {
	if s.Status != Paused && s.Status != Interrupted {
		return ""
	}
	return strings.TrimSpace(s.Start.Program() + " continue " + s.Start.Run + " " + s.Hold.Flag)
}

// Step returns the definition of the step that the run is at.
func (s State) Step() *workflow.Step { return s.place().Step }

func (s State) chain() []workflow.Link { return s.Start.Definition.Follow(s.Attempt.Step) }

func (s State) place() workflow.Link {
	chain := s.chain()
	return chain[len(chain)-1]
}

// gated reports whether the present attempt has yet to be approved at a gate.
func (s State) gated(gate Gate) bool {
	order := []Gate{GateDo, GateCheck, GateStep}
	if slices.Index(order, s.Attempt.Approved) >= slices.Index(order, gate) {
		return false
	}
	// A for_each or a race waits for each branch's work and check, and once for the whole step.
	at := s.place()
	if gate == GateStep {
		return !s.inBody() && slices.Contains(at.Workflow.ManualStep, at.Step.ID)
	}
	return !s.delegates() && slices.Contains(at.Workflow.ManualPhase, at.Step.ID+"."+string(gate))
}
