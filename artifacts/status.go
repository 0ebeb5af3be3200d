package artifacts

import (
	"cmp"
	"time"

	"github.com/ralphflow/ralphflow/engine"
)

// Status is where a run is, why, and what to type next. Its JSON form is that
// of `ralphflow status --json`.
type Status struct {
	Run      string        `json:"run"`
	Workflow string        `json:"workflow"`
	Task     string        `json:"task"`
	Status   engine.Status `json:"status"`
	Step     string        `json:"step"`
	// Path is the step ids from the top workflow down to Step.
	Path        []string           `json:"path"`
	Phase       string             `json:"phase"`
	FailCount   int                `json:"fail_count"`
	PauseReason engine.PauseReason `json:"pause_reason"`
	Gate        engine.Gate        `json:"gate"`
	// Reason explains a pause, or else the last failure of the step.
	Reason       string       `json:"reason"`
	Next         string       `json:"next"`
	ArtifactsDir string       `json:"artifacts_dir"`
	Steps        []StepStatus `json:"steps"`
	Usage        engine.Usage `json:"usage"`
	ElapsedMS    int64        `json:"elapsed_ms"`
	Updated      time.Time    `json:"updated"`
}

// StepStatus is one step of a Status.
type StepStatus struct {
	ID string `json:"id"`
	// Status is pending, passed, unverified or failed, or the run's own status
	// for the step that it is at.
	Status    string `json:"status"`
	Attempts  int    `json:"attempts"`
	FailCount int    `json:"fail_count"`
}

// StatusOf sums up a state.
func StatusOf(s engine.State) Status {
	a := s.Attempt
	status := Status{
		Run: s.Start.Run, Workflow: s.Start.Workflow, Task: s.Start.Task, Status: s.Status,
		Step: a.Step, Path: []string{a.Step}, Phase: s.Phase(), FailCount: s.Steps[a.Step].FailCount,
		Next: s.Next(), ArtifactsDir: DeliverablesDir(s.Start.Run),
		Usage: s.Usage, ElapsedMS: s.Elapsed.Milliseconds(), Updated: s.Updated,
	}
	if s.Status == engine.Paused {
		status.PauseReason, status.Gate, status.Reason = s.Hold.Reason, s.Hold.Gate, s.Hold.Detail
	} else if s.Status != engine.Completed {
		status.Reason = a.Feedback.Reason
	}
	for _, step := range s.Start.Definition.Steps {
		state := s.Steps[step.ID]
		word := cmp.Or(string(state.Outcome), "pending")
		judged := state.Outcome == engine.Passed || state.Outcome == engine.Unverified || state.Outcome == engine.Failed
		if step.ID == a.Step && !judged {
			word = string(s.Status)
		}
		status.Steps = append(status.Steps, StepStatus{step.ID, word, state.Attempts, state.FailCount})
	}
	return status
}
