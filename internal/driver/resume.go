package driver

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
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
	seen, id := answer.Seen, answer.Seen.Start.Run
	event := engine.Event{Type: engine.WorkflowResumed, Step: seen.Attempt.Step, Attempt: seen.Attempt.ID}
	atGate := seen.Status == engine.Paused && seen.Hold.Reason == engine.PauseGate
	switch {
	case seen.Status.Finished():
		return nil, fmt.Errorf("run %s is %s, so there is nothing to continue. Start another with ralphflow start", id, seen.Status)
	case answer.Reject != "" && !atGate:
		return nil, Usagef("--reject answers a gate, and run %s is not at one. See where it is: ralphflow status %[1]s", id)
	case answer.Reject != "":
		event.Gate, event.Outcome, event.Reason = seen.Hold.Gate, engine.Rejected, strings.TrimSpace(answer.Reject)
	case atGate:
		event.Gate, event.Outcome = seen.Hold.Gate, engine.Approved
	}
	setup, err := p.Setup()
	if err != nil {
		return nil, err
	}
	if event.Settings, err = setup.revise(seen, answer.Choices); err != nil {
		return nil, err
	}
	r, err := p.takeOver(ctx, id, setup)
	if err != nil {
		return nil, err
	}
	if err = r.resume(ctx, event); err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}

func (r *Run) resume(ctx context.Context, event engine.Event) (err error) {
	if r.log, err = r.project.Runs.Open(r.id); err != nil {
		return err
	}
	if event.Tree, err = r.checkpoints.Snapshot(ctx); err != nil {
		return err
	}
	r.opening, err = r.record(event)
	if errors.Is(err, artifacts.ErrStale) {
		return fmt.Errorf("run %s has moved on since you looked. See where it is: ralphflow status %[1]s", r.id)
	}
	return err
}

// revise returns a run's settings as choices change them, or nil if they do not.
func (s Setup) revise(state engine.State, choices Choices) (*engine.Settings, error) {
	settings := choices.applyTo(state.Settings)
	if choices.Model != "" || choices.CheckModel != "" {
		if problems := s.pinModels(state.Start.Definition, &settings); len(problems) > 0 {
			return nil, UsageError{errors.Join(problems...)}
		}
	}
	if reflect.DeepEqual(settings, state.Settings) {
		return nil, nil
	}
	return &settings, nil
}
