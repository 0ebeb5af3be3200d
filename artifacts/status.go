package artifacts

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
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
	Reason string `json:"reason"`
	// Activity is what a running run is doing now, if known. It is not in the log, so StatusOf leaves it empty.
	Activity     string       `json:"activity"`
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
	// Steps are those of its sub-workflow, once it has been entered.
	Steps []StepStatus `json:"steps,omitempty"`
}

// StatusOf sums up a state.
func StatusOf(s engine.State) Status {
	a := s.Attempt
	status := Status{
		Run: s.Start.Run, Workflow: s.Start.Workflow, Task: s.Start.Task, Status: s.Status,
		Step: path.Base(a.Step), Path: strings.Split(a.Step, "/"), Phase: s.Phase(), FailCount: s.Steps[a.Step].FailCount,
		Next: s.Next(), ArtifactsDir: DeliverablesDir(s.Start.Run),
		Usage: s.Usage, ElapsedMS: s.Elapsed.Milliseconds(), Updated: s.Updated,
	}
	if s.Status == engine.Paused {
		status.PauseReason, status.Gate, status.Reason = s.Hold.Reason, s.Hold.Gate, s.Hold.Detail
	} else if s.Status != engine.Completed {
		status.Reason = a.Feedback.Reason
	}
	status.Steps = stepsOf(s, s.Start.Definition, "")
	return status
}

func stepsOf(s engine.State, w *workflow.Workflow, prefix string) (steps []StepStatus) {
	for _, step := range w.Steps {
		state := s.Steps[prefix+step.ID]
		status := StepStatus{step.ID, cmp.Or(string(state.Outcome), "pending"), state.Attempts, state.FailCount, nil}
		judged := state.Outcome.Passes() || state.Outcome == engine.Failed
		if !judged && strings.HasPrefix(s.Attempt.Step+"/", prefix+step.ID+"/") {
			status.Status = string(s.Status)
		}
		if step.Workflow != "" && state.Attempts > 0 {
			status.Steps = stepsOf(s, s.Start.Definition.Children[step.Workflow], prefix+step.ID+"/")
		}
		steps = append(steps, status)
	}
	return steps
}

// AllSteps lists the steps of every level in order, each with its path as its ID.
func (s Status) AllSteps() (all []StepStatus) {
	var add func(steps []StepStatus, prefix string)
	add = func(steps []StepStatus, prefix string) {
		for _, step := range steps {
			step.ID = prefix + step.ID
			all = append(all, step)
			add(step.Steps, step.ID+"/")
		}
	}
	add(s.Steps, "")
	return all
}
