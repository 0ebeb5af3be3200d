package engine

import (
	"time"

	"github.com/ralphflow/ralphflow/workflow"
)

// Version is the format of events, for Event.V. A later release may raise it, and
// still folds every earlier format.
const Version = 1

// EventType says what happened.
type EventType string

// What people did.
const (
	WorkflowStart       EventType = "workflow_start"       // Start, Settings, Tree
	WorkflowResumed     EventType = "workflow_resumed"     // Tree, new Settings; at a gate Attempt, Gate, Outcome, Reason
	WorkflowInterrupted EventType = "workflow_interrupted" // Tree
	WorkflowCancelled   EventType = "workflow_cancelled"
	Steer               EventType = "steer" // Reason
	StepReset           EventType = "step_reset"
	Rewind              EventType = "rewind" // Step, Reason, Tree
)

// What tasks found. Each names its Attempt and Round.
const (
	ModelCall     EventType = "model_call"     // Model, Runner, Usage
	Notice        EventType = "notice"         // Reason
	RequireResult EventType = "require_result" // Outcome, Reason, Commands, Tree
	DoneDetected  EventType = "done_detected"  // Summary, Commands, Tree, Changes, Heard, Outputs
	DoStopped     EventType = "do_stopped"     // the same, and Outcome and Reason
	VerifyResult  EventType = "verify_result"  // Outcome, Reason, Commands, Tree
	VoteResult    EventType = "vote_result"    // Voter, Model, Runner, Outcome, Reason, Tree
	Committed     EventType = "committed"      // Commit, Reason
	ItemsListed   EventType = "items_listed"   // Outcome, Reason, Items, Tree
	BranchReady   EventType = "branch_ready"   // Outcome, Reason; Tree and Onto if it took in Newer
	MergeResult   EventType = "merge_result"   // Outcome, Reason, Tree, Onto, Changes
)

// What the engine decided. These are only ever taken from a Record task.
const (
	StepStart          EventType = "step_start"
	CheckResult        EventType = "check_result"         // Outcome, Reason, Tree
	FailCountIncrement EventType = "fail_count_increment" // FailCount
	WorkflowPaused     EventType = "workflow_paused"      // PauseReason, Gate, Reason, Tree
	SubworkflowEnd     EventType = "subworkflow_end"      // Outcome; Step and Attempt are the caller's
	BranchStart        EventType = "branch_start"         // Branch, Item; Step and Attempt are those that fan out
	BranchEnd          EventType = "branch_end"           // the same, for a branch that has nothing to merge or tick off
	BranchPaused       EventType = "branch_paused"        // PauseReason, Gate, Reason
	WorkflowEnd        EventType = "workflow_end"         // Tree, Committable
)

// Event is one line of a run's log. Its Type says which fields are in use.
type Event struct {
	// V, Seq and Time are set by whoever records the event: to Version, to its place in the log from 1, and to now.
	V    int       `json:"v"`
	Seq  int       `json:"seq"`
	Time time.Time `json:"ts"`
	// Type is one of the EventType constants. Later versions may add more.
	Type EventType `json:"event"`

	// Offline marks a command to a run that no process was driving.
	Offline bool `json:"offline,omitempty"`

	// Step is a path of step ids from the top workflow, such as "build/test".
	Step string `json:"step,omitempty"`
	// Attempt counts attempts across the run, from 1.
	Attempt int `json:"attempt,omitempty"`
	// Round counts the times that this attempt's checks were started over.
	Round int `json:"round,omitempty"`
	// Voter is the verifier's index in the step's jury, from 0.
	Voter int `json:"voter,omitempty"`
	// Branch is the id of the branch that this happened in or to, and Item its name.
	Branch string `json:"branch,omitempty"`
	Item   string `json:"item,omitempty"`

	// Outcome is how a task or an attempt ended, or a person's answer at a gate.
	Outcome Outcome `json:"outcome,omitempty"`
	// PauseReason is why a thread paused, and Gate where it asks for approval or is given an answer.
	PauseReason PauseReason `json:"pause_reason,omitempty"`
	Gate        Gate        `json:"gate,omitempty"`
	// FailCount is the step's, with this failure.
	FailCount int `json:"fail_count,omitempty"`
	// Reason is free text: the grounds of an Outcome or a pause, or what a person said.
	Reason string `json:"reason,omitempty"`
	// Summary is the agent's own account of its work. No verifier sees it.
	Summary string `json:"summary,omitempty"`
	// Commands has each try of each command, in order.
	Commands []CommandResult `json:"commands,omitempty"`
	// Tree is the git id of the project's files at this moment.
	Tree string `json:"tree,omitempty"`
	// Changes is nil if no file changed.
	Changes *Changes `json:"changes,omitempty"`
	// Trees, on stopping or resuming, has that of each branch's folder.
	Trees map[string]string `json:"trees,omitempty"`
	// Onto is the tree that a branch's work has been put on top of.
	Onto string `json:"onto,omitempty"`
	// Items are those of a for_each, in order.
	Items []Item `json:"items,omitempty"`
	// Outputs are the values that DO wrote.
	Outputs workflow.Values `json:"outputs,omitempty"`
	// Model is the name of the one that was asked.
	Model string `json:"model,omitempty"`
	// Runner is empty for the built-in agent.
	Runner string `json:"runner,omitempty"`
	// Fallback is the route that answered a call in Model's place, if one did.
	Fallback string `json:"fallback,omitempty"`
	// Usage is required in a ModelCall.
	Usage *Usage `json:"usage,omitempty"`
	// Lessons are the keys of the notes from memory that DO was shown.
	Lessons []string `json:"lessons,omitempty"`
	// Heard is the Seq of the last Steer that the agent was given.
	Heard int `json:"heard,omitempty"`

	// Commit is the git id of the commit that was made, if any was.
	Commit string `json:"commit,omitempty"`
	// Head, on starting or adopting a run that ends in a pull request, is the commit that it builds on.
	Head string `json:"head,omitempty"`
	// CommitBase, on resuming or rewinding, is the tree that the next commit starts from, now
	// that it has the edits that people made meanwhile.
	CommitBase string `json:"commit_base,omitempty"`
	// Committable is Tree without its ignored files and caches, which a clone need not have.
	Committable string `json:"committable,omitempty"`
	// Adopted, on resuming, says that the run's checkpoints and contexts stayed in another clone.
	Adopted bool `json:"adopted,omitempty"`

	// Start and Settings are required in a WorkflowStart. On resuming, Settings replaces the run's if it is set.
	Start    *Start    `json:"start,omitempty"`
	Settings *Settings `json:"settings,omitempty"`
}

// Outcome is how a task, an attempt or a gate ended.
type Outcome string

// The outcomes.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	// Unverified is the pass of a step that has nothing to check it.
	Unverified Outcome = "unverified"
	// Untagged is a DO that never said it was done.
	Untagged Outcome = "untagged"
	// Blocked is a DO that cannot go on honestly.
	Blocked Outcome = "blocked"
	// ProviderDown and NoVerdict are faults of the machinery, not of the work.
	ProviderDown Outcome = "provider_error"
	NoVerdict    Outcome = "no_verdict"
	Approved     Outcome = "approved"
	Rejected     Outcome = "rejected"
	Rewound      Outcome = "rewound"
	// Merged, Rebased and Conflicted are how a branch's work met that of others.
	Merged     Outcome = "merged"
	Rebased    Outcome = "rebased"
	Conflicted Outcome = "conflicted"
)

// Passes reports whether a step with this outcome lets the run go on.
func (o Outcome) Passes() bool { return o == Passed || o == Unverified }

// CommandResult is one try of one shell command.
type CommandResult struct {
	// Command is the shell text, and Expect the result that its step asked for.
	Command string          `json:"command"`
	Expect  workflow.Expect `json:"expect"`
	// OK is whether the result was the expected one.
	OK bool `json:"ok"`
	// ExitCode is -1 for a command that was stopped.
	ExitCode int `json:"exit_code"`
	// Note explains a result that the exit code does not, such as a timeout.
	Note string `json:"note,omitempty"`
	// DurationMS is how long it ran, in milliseconds.
	DurationMS int64 `json:"duration_ms"`
	// Output is what it printed, shortened if that was long.
	Output string `json:"output,omitempty"`
}

// Changes lists the files that an attempt changed.
type Changes struct {
	// Files may be only the start of the list.
	Files []FileChange `json:"files"`
	// More is the number of files left off a long list.
	More int `json:"more,omitempty"`
	// OnlyNotes says that nothing changed but the notes for the next round, which is no progress.
	OnlyNotes bool `json:"only_notes,omitempty"`
}

// FileChange is a Path, and in Status git's letter for what happened to it: A, M, D or T.
type FileChange struct {
	Status string `json:"status"`
	Path   string `json:"path"`
}
