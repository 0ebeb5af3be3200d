package engine

import (
	"time"

	"github.com/ralphflow/ralphflow/workflow"
)

// Version is the format of the events that this package writes.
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
	V    int       `json:"v"`
	Seq  int       `json:"seq"`
	Time time.Time `json:"ts"`
	Type EventType `json:"event"`

	// Offline marks a command to a run that no process was driving.
	Offline bool `json:"offline,omitempty"`

	// Step is a path of step ids from the top workflow, such as "build/test".
	Step string `json:"step,omitempty"`
	// Attempt counts attempts across the run, from 1.
	Attempt int `json:"attempt,omitempty"`
	// Round counts the times that this attempt's checks were started over.
	Round int `json:"round,omitempty"`
	Voter int `json:"voter,omitempty"`
	// Branch is the id of the branch that this happened in or to, and Item its name.
	Branch string `json:"branch,omitempty"`
	Item   string `json:"item,omitempty"`

	Outcome     Outcome     `json:"outcome,omitempty"`
	PauseReason PauseReason `json:"pause_reason,omitempty"`
	Gate        Gate        `json:"gate,omitempty"`
	FailCount   int         `json:"fail_count,omitempty"`
	Reason      string      `json:"reason,omitempty"`
	// Summary is the agent's own account of its work. No verifier sees it.
	Summary  string          `json:"summary,omitempty"`
	Commands []CommandResult `json:"commands,omitempty"`
	// Tree is the git id of the project's files at this moment.
	Tree    string   `json:"tree,omitempty"`
	Changes *Changes `json:"changes,omitempty"`
	// Trees, on stopping or resuming, has that of each branch's folder.
	Trees map[string]string `json:"trees,omitempty"`
	// Onto is the tree that a branch's work has been put on top of.
	Onto    string          `json:"onto,omitempty"`
	Items   []Item          `json:"items,omitempty"`
	Outputs workflow.Values `json:"outputs,omitempty"`
	Model   string          `json:"model,omitempty"`
	// Runner is empty for the built-in agent.
	Runner string `json:"runner,omitempty"`
	// Fallback is the route that answered a call in Model's place, if one did.
	Fallback string `json:"fallback,omitempty"`
	Usage    *Usage `json:"usage,omitempty"`
	// Lessons are the keys of the notes from memory that DO was shown.
	Lessons []string `json:"lessons,omitempty"`
	// Heard is the Seq of the last Steer that the agent was given.
	Heard int `json:"heard,omitempty"`

	Commit string `json:"commit,omitempty"`
	// Head, on starting or adopting a run that ends in a pull request, is the commit that it builds on.
	Head string `json:"head,omitempty"`
	// CommitBase, on resuming or rewinding, is the tree that the next commit starts from, now
	// that it has the edits that people made meanwhile.
	CommitBase string `json:"commit_base,omitempty"`
	// Committable is Tree without its ignored files, which no clone would have.
	Committable string `json:"committable,omitempty"`
	// Adopted, on resuming, says that the run's checkpoints and contexts stayed in another clone.
	Adopted bool `json:"adopted,omitempty"`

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
	Command string          `json:"command"`
	Expect  workflow.Expect `json:"expect"`
	// OK is whether the result was the expected one.
	OK bool `json:"ok"`
	// ExitCode is -1 for a command that was stopped.
	ExitCode int `json:"exit_code"`
	// Note explains a result that the exit code does not, such as a timeout.
	Note       string `json:"note,omitempty"`
	DurationMS int64  `json:"duration_ms"`
	Output     string `json:"output,omitempty"`
}

// Changes lists the files that an attempt changed.
type Changes struct {
	Files []FileChange `json:"files"`
	// More is the number of files left off a long list.
	More int `json:"more,omitempty"`
}

// FileChange is a path and git's letter for what happened to it: A, M, D or T.
type FileChange struct {
	Status string `json:"status"`
	Path   string `json:"path"`
}
