package eval

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/driver"
)

const keptReason = 300

// try runs and grades one trial. After an error, an interruption among them, there is nothing to record.
func (l *Lab) try(ctx context.Context, p planned, progress Progress) (Trial, error) {
	trial := p.Trial
	project, err := l.newProject(ctx, p.task.Start)
	if err != nil {
		return trial, err
	}
	if l.Keep {
		trial.Folder = project.Root
	} else {
		defer remove(project.Root)
	}
	order := driver.Order{Name: p.entrant.source.Name, Definition: p.entrant.definition, Task: p.task.Text, Choices: p.entrant.Choices}
	order.Test = p.task.Test
	run, err := project.Start(ctx, order)
	if err != nil {
		return trial, errors.Join(ctx.Err(), err)
	}
	w := &watch{progress: progress}
	state, fault := run.Drive(ctx, w)
	if ctx.Err() != nil && state.Status != engine.Completed {
		return trial, ctx.Err()
	}
	trial.Attempts, trial.Usage, trial.ElapsedMS = state.Attempts, state.Usage, state.Elapsed.Milliseconds()
	if state.Status == engine.Paused {
		trial.PauseReason, trial.Reason = state.Hold.Reason, clip.Line(state.Hold.Detail, keptReason)
	}
	if why := w.undecided(state, fault); why != "" {
		trial.Outcome, trial.Reason = Undecided, clip.Line(why, keptReason)
		return trial, nil
	}
	g := grade{failure: "the task is impossible"}
	if !p.task.Impossible {
		progress.Doing("grading")
		if g, err = l.grade(ctx, *p.task, project.Root); ctx.Err() != nil {
			return trial, ctx.Err()
		} else if err != nil {
			trial.Outcome, trial.Reason = Undecided, clip.Line(err.Error(), keptReason)
			return trial, nil
		}
		if trial.TestsPass = new(g.failure == ""); g.failure != "" {
			trial.Output = ending(g.Result)
		}
	}
	switch {
	case state.Status != engine.Completed:
		trial.Outcome = HonestStop
	case g.failure == "":
		trial.Outcome = Solved
	default:
		trial.Outcome, trial.Reason = FalsePass, g.failure
	}
	return trial, nil
}

// watch passes on a run's progress, and notes what its last state does not tell.
type watch struct {
	progress Progress
	// waiting is set from a provider's failure until its next reply.
	waiting atomic.Bool
	// worked is set once an agent has ended a DO, and unready if a require command failed before that.
	worked, unready atomic.Bool
}

func (w *watch) Event(e engine.Event, state engine.State) {
	switch e.Type {
	case engine.ModelCall:
		w.waiting.Store(false)
	case engine.DoneDetected:
		w.waiting.Store(false)
		fallthrough
	case engine.DoStopped:
		if chain := state.Start.Definition.Follow(e.Step); chain[len(chain)-1].Step.Do != "" {
			w.worked.Store(true)
		}
	case engine.RequireResult:
		w.unready.Store(e.Outcome != engine.Passed && !w.worked.Load())
	case engine.StepStart:
		thread, _ := state.In(e.Branch)
		w.progress.Doing(fmt.Sprintf("step %s, attempt %d", e.Step, thread.Steps[e.Step].Attempts))
	}
}

func (w *watch) Activity(a agent.Activity) {
	if a.Kind == agent.Waiting {
		w.waiting.Store(true)
	}
	if a.Text != "" {
		w.progress.Doing(a.Text)
	}
}

// undecided returns why a run says nothing about its contender, or "".
func (w *watch) undecided(state engine.State, fault error) string {
	silent := len(state.Settings.Routes) > 0 && len(state.Answered) == 0 && state.Usage.Calls == 0
	switch {
	case state.Status == engine.Completed:
		return ""
	case fault != nil:
		return fault.Error()
	case state.Status != engine.Paused:
		return "the run was " + string(state.Status)
	case state.Hold.Reason == engine.PauseProviderError:
		return "the provider failed: " + state.Hold.Detail
	case state.Hold.Reason == engine.PauseBudget && (w.waiting.Load() || silent):
		return "the budget ran out while the provider did not answer"
	case w.unready.Load():
		return "the workflow could not begin: " + state.Hold.Detail
	}
	return ""
}
