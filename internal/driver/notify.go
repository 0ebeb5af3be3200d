package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/notify"
)

// Notify tells those under notify in the config that a run has paused or ended. Whoever drove the run calls
// it, once Drive has returned. It takes a few seconds at most, whatever ctx does, and its error is only a warning.
func (p *Project) Notify(ctx context.Context, state engine.State) error {
	// For a run on a cluster, the worker's copy of the project is the one that tells.
	if p.HTTPClient != nil || state.Start.Cluster && p.name == "" || state.Status != engine.Paused && !state.Status.Finished() {
		return nil
	}
	setup, err := p.Setup()
	if err != nil {
		return fmt.Errorf("nobody under notify could be told, because the config has mistakes: %w", err)
	}
	secrets := newSecrets(p.env, setup, p.Root)
	state.Start.Task = secrets.redact(state.Start.Task)
	sender := notify.Sender{Targets: setup.Notify, Project: cmp.Or(p.name, filepath.Base(p.origin)), Getenv: p.env.Get, Dir: p.origin, Env: secrets.safeEnv}
	// Only status reads the file, for a run whose own output nobody saw.
	file := p.notifyTroubleFile(state.Start.Run)
	if err = sender.Send(context.WithoutCancel(ctx), state); err == nil {
		_ = os.Remove(file)
		return nil
	}
	warning := secrets.clean(err.Error())
	_ = os.WriteFile(file, []byte(warning), 0o600)
	return errors.New(warning)
}

// NotifyTrouble is the warning of a run's latest notification, if it had one.
func (p *Project) NotifyTrouble(run string) string {
	warning, _ := os.ReadFile(p.notifyTroubleFile(run))
	return string(warning)
}

func (p *Project) notifyTroubleFile(run string) string {
	return filepath.Join(p.home(run), "notify.log")
}

// notifyOffline announces the cancelling of a run that had no driver to do so. A warning comes back as a notice.
func (p *Project) notifyOffline(ctx context.Context, run string, events []engine.Event) []engine.Event {
	for _, e := range events {
		if e.Type != engine.WorkflowCancelled || !e.Offline {
			continue
		}
		state, err := p.Inspect(run)
		if err == nil {
			err = p.Notify(ctx, state)
		}
		if err != nil {
			return append(events, engine.Event{Type: engine.Notice, Reason: err.Error()})
		}
	}
	return events
}
