package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
)

// A command from another shell is a file in the run's inbox. Whoever holds the
// run's lock records it, so the log keeps its single writer.

func (p *Project) inbox(run string) string { return filepath.Join(p.home(run), "inbox") }

// Cancel ends a run, and returns once its work has stopped and its report is written.
func (p *Project) Cancel(ctx context.Context, run string) (engine.State, error) {
	state, err := p.Inspect(run)
	if err != nil || state.Status.Finished() {
		return state, err
	}
	if err := p.post(run, engine.Event{Type: engine.WorkflowCancelled}); err != nil {
		return state, err
	}
	const patience = time.Minute
	lock, err := acquire(ctx, p.runLock(run), patience)
	if errors.Is(err, errLocked) {
		return state, fmt.Errorf("run %s has not stopped after %s. If its process is suspended, resume it with fg: it will then cancel itself", run, patience)
	} else if err != nil {
		return state, err
	}
	defer lock.Close()
	r := &Run{project: p, id: run, secrets: newSecrets(p.env, nil, p.Root)}
	if r.log, err = p.Runs.Open(run); err != nil {
		return state, err
	}
	err = r.readInbox(&crew{})
	return r.state(), errors.Join(err, r.log.Settle())
}

func (p *Project) post(run string, event engine.Event) error {
	data, err := json.Marshal(event)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(p.inbox(run), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(filepath.Join(p.inbox(run), fmt.Sprintf("%d-%d.json", time.Now().UnixNano(), os.Getpid())), data, 0o600)
}

// readInbox records the commands that are waiting, oldest first.
func (r *Run) readInbox(crew *crew) error {
	entries, err := os.ReadDir(r.project.inbox(r.id))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(r.project.inbox(r.id), entry.Name())
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var event engine.Event
		// Only commands come this way, never a task's result.
		if json.Unmarshal(data, &event) == nil && event.Type == engine.WorkflowCancelled {
			if err := r.obey(event, crew); err != nil && !errors.Is(err, artifacts.ErrStale) {
				return err
			}
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (r *Run) obey(command engine.Event, crew *crew) error {
	if err := crew.keepOnly(nil); err != nil {
		return err
	}
	attempt := r.state().Attempt
	_, err := r.record(engine.Event{Type: command.Type, Step: attempt.Step, Attempt: attempt.ID})
	return err
}
