package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/runfiles"
)

// Answer is how a person continues a run.
type Answer struct {
	// Seen is the state that the person is answering. A gate opens only if the
	// run is still at the very one that they saw.
	Seen engine.State
	// Reject asks for changes at a gate, in place of approving it.
	Reject string
	Choices
}

// Resume records that a stopped run goes on, to be driven.
func (p *Project) Resume(ctx context.Context, answer Answer) (*Run, error) {
	event, err := answer.Event()
	if err = cmp.Or(err, refuseCluster(answer.Seen)); err != nil {
		return nil, err
	}
	r, err := p.reopen(ctx, answer.Seen.Start.Run)
	if err != nil {
		return nil, err
	}
	if err = r.resume(ctx, event, answer.Choices); err == nil {
		err = r.seatAt(answer.Desk)
	}
	if err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}

// Event returns the answer as a WorkflowResumed that has no trees or settings.
func (a Answer) Event() (engine.Event, error) {
	seen, id := a.Seen.Focus(), a.Seen.Start.Run
	event := engine.Event{Type: engine.WorkflowResumed, Step: seen.Attempt.Step, Attempt: seen.Attempt.ID}
	atGate := seen.Status == engine.Paused && seen.Hold.Reason == engine.PauseGate
	switch {
	case seen.Status.Finished():
		return event, fmt.Errorf("run %s is %s, so there is nothing to continue. Start another with ralphflow start", id, seen.Status)
	case a.Reject != "" && !atGate:
		return event, Usagef("--reject answers a gate, and run %s is not at one. To tell the agent something: ralphflow steer %[1]s \"your note\"", id)
	case a.Reject != "":
		event.Gate, event.Outcome, event.Reason = seen.Hold.Gate, engine.Rejected, strings.TrimSpace(a.Reject)
	case atGate:
		event.Gate, event.Outcome = seen.Hold.Gate, engine.Approved
	}
	return event, nil
}

// reopen takes over a stopped run, and cleans up after it if it crashed.
func (p *Project) reopen(ctx context.Context, id string) (*Run, error) {
	if p.lostWorktree != "" {
		return nil, fmt.Errorf("run %s works in %s, which is gone. Put it back, or end the run: ralphflow cancel %[1]s", id, p.lostWorktree)
	}
	r, err := p.takeOver(ctx, id)
	if err != nil {
		return nil, err
	}
	r.offline = true
	// The configuration may be among what has to be put back, so it is read last.
	if err = errors.Join(r.openLog(), r.findFolders()); err == nil && r.state().Status == engine.Running && !r.adopting() {
		err = r.recoverThreads(ctx)
	}
	if err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}

func (r *Run) resume(ctx context.Context, event engine.Event, choices Choices) error {
	state := r.state()
	setup, err := r.project.Setup()
	if err != nil {
		return err
	}
	r.configure(setup)
	if event.Settings, err = setup.revise(state, choices); err != nil {
		return err
	}
	if err := r.secrets.refuseKeysIn(engine.Event{Settings: event.Settings}); err != nil {
		return UsageError{err}
	}
	sandboxErr, err := probeSandbox(ctx, setup, state.Start.Definition)
	if err != nil {
		return err
	}
	r.sandboxed, r.offline = setup.Sandbox != config.SandboxOff && sandboxErr == nil, false
	if err := r.takeInEdits(ctx, state, &event); err != nil {
		return err
	}
	if err = r.record(event); errors.Is(err, runfiles.ErrStale) {
		return fmt.Errorf("run %s has moved on since you looked. See where it is: ralphflow status %[1]s", r.id)
	} else if err != nil {
		return err
	}
	if event.Settings != nil {
		r.noteMissingHost()
	}
	return os.RemoveAll(r.project.adoptionMark(r.id))
}

// takeInEdits notes on a resuming event what people did while the run was stopped.
func (r *Run) takeInEdits(ctx context.Context, state engine.State, event *engine.Event) (err error) {
	if err := r.project.branch().CheckBranch(ctx, state.Start.Branch); err != nil {
		return err
	}
	if err := r.noteTrees(ctx, event); err != nil {
		return err
	}
	switch event.Adopted = r.adopting(); {
	case event.Adopted && state.Start.PR:
		_, event.Head, err = r.project.branch().Head(ctx)
	case !event.Adopted && state.Start.Commit:
		event.CommitBase, err = r.commitBaseAfterEdits(ctx, state, event.Tree)
	}
	return errors.Join(err, r.checkpoints.NotePrivate(ctx))
}

// commitBaseAfterEdits keeps what people changed while the run was stopped out
// of its commits, except in files that it has itself changed and not committed.
func (r *Run) commitBaseAfterEdits(ctx context.Context, state engine.State, now string) (string, error) {
	since, err1 := r.checkpoints.Diff(ctx, state.Tree, now)
	runs, err2 := r.checkpoints.Diff(ctx, state.CommitBase, state.Tree)
	backwards, err3 := r.checkpoints.Diff(ctx, now, state.CommitBase)
	if err := errors.Join(err1, err2, err3); err != nil {
		return "", err
	}
	var stopped time.Time
	if state.Status == engine.Running {
		stopped = r.project.timeOfDeath(state)
	}
	theirs := map[string]bool{}
	for _, change := range since.Changes {
		theirs[change.Path] = stopped.IsZero() || r.checkpoints.MadeAfter(change, stopped)
	}
	for _, change := range runs.Changes {
		theirs[change.Path] = false
	}
	return r.checkpoints.Without(ctx, state.CommitBase, slices.DeleteFunc(slices.Clone(backwards.Changes), func(c checkpoint.Change) bool { return !theirs[c.Path] }))
}

// revise returns a run's settings as choices change them, or nil if they do not.
// Only a model or a runner that a flag names is looked up again.
func (s Setup) revise(state engine.State, choices Choices) (*engine.Settings, error) {
	if err := choices.check(); err != nil {
		return nil, UsageError{err}
	}
	definition, settings := state.Start.Definition, choices.applyTo(state.Settings)
	settings.Routes, settings.Runners = maps.Clone(settings.Routes), maps.Clone(settings.Runners)
	for _, name := range []string{choices.Model, choices.CheckModel} {
		delete(settings.Routes, name)
		settings.RunnerModels = slices.DeleteFunc(slices.Clone(settings.RunnerModels), func(own string) bool { return own == name })
	}
	delete(settings.Runners, choices.Runner)
	delete(settings.Runners, choices.CheckRunner)
	var problems []error
	if workers := engine.Workers(definition, settings); reflect.DeepEqual(settings, state.Settings) && choices.Budget.Cost == 0 {
		problems = s.pinRunners(workers, &settings)
	} else {
		problems = s.pinWorkers(definition, &settings)
		wasKept := state.Settings.Budget.Cost > 0 && unpriced(definition, state.Settings) == nil
		if wasKept || choices.Budget.Cost > 0 {
			problems = append(problems, unpriced(definition, settings))
		}
	}
	if err := errors.Join(problems...); err != nil {
		return nil, UsageError{err}
	}
	if reflect.DeepEqual(settings, state.Settings) {
		return nil, nil
	}
	return &settings, nil
}
