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
	// Run is the run's id, Workflow the name of its workflow, and Task what it was asked to do.
	Run      string `json:"run"`
	Workflow string `json:"workflow"`
	Task     string `json:"task"`
	// Status is the whole run's.
	Status engine.Status `json:"status"`
	// Step is the id of the one that it is at.
	Step string `json:"step"`
	// Path is the step ids from the top workflow down to Step.
	Path []string `json:"path"`
	// Item names the branch that Step is in, if the run has paused for one or works on one at a time.
	Item string `json:"item"`
	// Phase is "do" or "check", and FailCount is Step's.
	Phase     string `json:"phase"`
	FailCount int    `json:"fail_count"`
	// PauseReason and Gate are empty unless the run is paused.
	PauseReason engine.PauseReason `json:"pause_reason"`
	Gate        engine.Gate        `json:"gate"`
	// Reason explains a pause, or else the last failure of the step.
	Reason string `json:"reason"`
	// Activity is what a running run is doing now, if known. It is not in the log, so StatusOf leaves it empty.
	Activity string `json:"activity"`
	// Next is the command that a stopped run waits for.
	Next string `json:"next"`
	// ArtifactsDir is the run's DeliverablesDir.
	ArtifactsDir string `json:"artifacts_dir"`
	// Steps are those of the top workflow, in its order.
	Steps []StepStatus `json:"steps"`
	// Usage is that of all its model calls.
	Usage engine.Usage `json:"usage"`
	// ElapsedMS is the time spent running, without pauses, and Updated that of the latest event.
	ElapsedMS int64     `json:"elapsed_ms"`
	Updated   time.Time `json:"updated"`
}

// StepStatus is one step of a Status.
type StepStatus struct {
	// ID is the step's in its workflow.
	ID string `json:"id"`
	// Status is pending, passed, unverified or failed, or the run's own status
	// for the step that it is at.
	Status string `json:"status"`
	// Attempts and FailCount are as in engine.StepState.
	Attempts  int `json:"attempts"`
	FailCount int `json:"fail_count"`
	// Steps are those of its sub-workflow, once it has been entered.
	Steps []StepStatus `json:"steps,omitempty"`
	// Workers are its branches, once it has fanned out.
	Workers []Worker `json:"workers,omitempty"`
	// Outputs are those of its latest DO.
	Outputs workflow.Values `json:"outputs,omitempty"`
}

// Worker is one item of a for_each, one branch of a parallel, or one try of a race.
type Worker struct {
	// ID is the branch's in the run's events.
	ID string `json:"id"`
	// Name is the item, the branch's id in the workflow, or the try's number.
	Name string `json:"name"`
	// Status is how far it has come.
	Status engine.BranchStatus `json:"status"`
	// The rest is set while the branch is live: the path of its Step, that step's FailCount, its PauseReason if
	// it waits, and its own Workers if it has fanned out in turn.
	Step        string             `json:"step,omitempty"`
	FailCount   int                `json:"fail_count,omitempty"`
	PauseReason engine.PauseReason `json:"pause_reason,omitempty"`
	Workers     []Worker           `json:"workers,omitempty"`
}

// StatusOf sums up the state of a run that has started.
func StatusOf(s engine.State) Status {
	at := s.Focus()
	a := at.Attempt
	status := Status{
		Run: s.Start.Run, Workflow: s.Start.Workflow, Task: s.Start.Task, Status: s.Status,
		Step: path.Base(a.Step), Path: strings.Split(a.Step, "/"), Item: at.Branch.Name, Phase: at.Phase(), FailCount: at.Steps[a.Step].FailCount,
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
		status := StepStatus{
			ID: step.ID, Status: cmp.Or(string(state.Outcome), "pending"), Attempts: state.Attempts, FailCount: state.FailCount,
			Workers: workersOf(s, prefix+step.ID), Outputs: state.Outputs,
		}
		judged := state.Outcome.Passes() || state.Outcome == engine.Failed
		if !judged && strings.HasPrefix(s.Attempt.Step+"/", prefix+step.ID+"/") {
			status.Status = string(s.Status)
		}
		if step.Workflow != "" && state.Attempts > 0 && !step.FansOut() {
			status.Steps = stepsOf(s, s.Start.Definition.Children[step.Workflow], prefix+step.ID+"/")
		}
		steps = append(steps, status)
	}
	return steps
}

func workersOf(s engine.State, step string) (workers []Worker) {
	progress := s.Progress(step)
	if progress == nil {
		return nil
	}
	for i, item := range progress.Items {
		workers = append(workers, Worker{ID: progress.ID(i), Name: item.Name, Status: progress.Statuses[i]})
	}
	if s.Attempt.Step != step || s.Attempt.Fan == nil {
		return workers
	}
	for _, thread := range s.Attempt.Fan.Live {
		w, branch := &workers[thread.Branch.Index], s
		branch.Thread, branch.Status = thread, s.Status
		w.Step, w.FailCount, w.PauseReason = thread.Attempt.Step, thread.Steps[thread.Attempt.Step].FailCount, thread.Hold.Reason
		if thread.Attempt.Stage == engine.StageFan {
			w.Workers = workersOf(branch, w.Step)
		}
	}
	return workers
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
