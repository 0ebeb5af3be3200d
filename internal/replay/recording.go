package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/phase"
	"github.com/ralphflow/ralphflow/workflow"
)

// recording is what a replay has to do again.
type recording struct {
	start engine.Event
	end   engine.State
	// milestones are the events that are compared, and answers how their pauses ended.
	milestones []engine.Event
	answers    []answer
	// unheard has the transcripts of the verifiers that an outage kept from ever giving a verdict.
	unheard map[string]bool
	calls   int
}

type answer struct {
	event  engine.Event
	edited bool
}

// isMilestone leaves out what depends on timing, and on providers and budgets, which a replay does not have.
func isMilestone(e engine.Event) bool {
	switch e.Type {
	case engine.StepStart, engine.RequireResult, engine.ItemsListed, engine.DoneDetected, engine.VerifyResult, engine.CheckResult, engine.WorkflowEnd:
		return true
	case engine.DoStopped:
		return e.Outcome != engine.ProviderDown
	case engine.WorkflowPaused:
		return e.PauseReason != engine.PauseBudget && e.PauseReason != engine.PauseProviderError
	}
	return false
}

// load refuses a run that cannot be replayed.
func load(ctx context.Context, project *driver.Project, run string) (*recording, error) {
	r := &recording{unheard: map[string]bool{}}
	var obstacle string
	err := project.ReadLog(ctx, run, false, func(e engine.Event, after engine.State) {
		if why := r.take(e, after); obstacle == "" {
			obstacle = why
		}
		r.end = after
	})
	if err != nil {
		return nil, err
	}
	if !r.end.Status.Finished() {
		return nil, driver.Usagef("run %s has not finished, so it cannot be replayed yet. See where it is: ralphflow status %[1]s", run)
	}
	if obstacle == "" {
		if obstacle, err = r.missingReplies(project); err != nil {
			return nil, err
		}
	}
	if obstacle != "" {
		return nil, driver.Usagef("run %s cannot be replayed: %s.\nTo check its workflow's routes with no model: ralphflow test", run, obstacle)
	}
	return r, nil
}

// take returns what in an event stands in the way of a replay, if anything.
func (r *recording) take(e engine.Event, after engine.State) (obstacle string) {
	if isMilestone(e) {
		r.milestones = append(r.milestones, e)
	}
	if e.Settings != nil {
		obstacle = otherRunner(after.Start.Definition, after.Settings)
	}
	switch e.Type {
	case engine.WorkflowStart:
		if r.start = e; e.Start.Cluster {
			return "it ran on a cluster"
		}
	case engine.ModelCall:
		r.calls++
	case engine.VoteResult:
		r.unheard[phase.VoteTranscript(e.Attempt, e.Round, e.Voter, false)] = e.Outcome == engine.ProviderDown
	case engine.BranchStart:
		if chain := after.Start.Definition.Follow(e.Step); chain[len(chain)-1].Step.Concurrent() {
			return fmt.Sprintf("the branches of step %s worked side by side, and the order in which they finished cannot be repeated", e.Step)
		}
	case engine.StepReset, engine.Rewind:
		return "it was reset or rewound, at a moment that cannot be found again"
	case engine.WorkflowResumed:
		if obstacle == "" {
			return r.takeAnswer(e, after)
		}
	}
	return obstacle
}

func (r *recording) takeAnswer(e engine.Event, after engine.State) (obstacle string) {
	before := r.end
	edited := e.Tree != before.Tree && before.Status != engine.Running
	switch {
	case e.Adopted:
		return "it was carried on from another clone"
	case before.Status == engine.Paused && isMilestone(engine.Event{Type: engine.WorkflowPaused, PauseReason: before.Hold.Reason}):
		r.answers = append(r.answers, answer{e, edited})
	case edited || !maps.Equal(before.Settings.Commands, after.Settings.Commands) || before.Focus().Attempt.Round != after.Focus().Attempt.Round:
		return fmt.Sprintf("files or commands changed while it was interrupted in step %s, at a moment that cannot be found again", e.Step)
	}
	return ""
}

func otherRunner(definition *workflow.Workflow, settings engine.Settings) string {
	workers := engine.Workers(definition, settings)
	if i := slices.IndexFunc(workers, func(w engine.Worker) bool { return w.Runner != workflow.BuiltinRunner }); i >= 0 {
		return fmt.Sprintf("it has work for runner %s, and only the built-in agent's replies are recorded in full", workers[i].Runner)
	}
	return ""
}

// missingReplies counts those in the transcripts against the calls in the log.
func (r *recording) missingReplies(project *driver.Project) (obstacle string, err error) {
	files, err := project.TranscriptFiles(r.start.Start.Run)
	replies := 0
	for _, file := range files {
		transcript := agent.Recorded{Path: file}
		if err := transcript.Read(); err != nil {
			return "", err
		}
		replies += len(transcript.Replies)
	}
	if replies < r.calls {
		obstacle = fmt.Sprintf("its transcripts here have %d of its %d replies. They stay in the git directory where it ran", replies, r.calls)
	}
	return obstacle, err
}
