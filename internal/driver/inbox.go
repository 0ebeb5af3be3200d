package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/runfiles"
)

// Command is what a person asks of a run, from any shell. It waits as a file in
// the run's inbox until whoever holds the run's lock records it, so the log
// keeps its single writer.
type Command struct {
	// Type is WorkflowCancelled, Steer, StepReset or Rewind.
	Type      engine.EventType
	Text      string
	Step      string
	KeepFiles bool
}

// Check returns an error if a command lacks the text that it needs.
func (c Command) Check() error {
	const longest = 16 << 10
	switch blank := strings.TrimSpace(c.Text) == ""; {
	case c.Type == engine.Steer && (blank || len(c.Text) > longest):
		return Usagef("a note must have some text, and at most 16 KB. For more, name a file that the agent can read")
	case c.Type == engine.Rewind && (blank || len(c.Text) > longest):
		return Usagef(`rewind needs a reason of at most 16 KB, for the agent and the report: --reason "what went wrong"`)
	}
	return nil
}

func (p *Project) inbox(run string) string { return filepath.Join(p.home(run), "inbox") }

// Command returns once a command has taken effect, with the events that a
// person should be told of. After a cancel, the work has stopped and the report
// is written. toCluster, which may be nil, is the way to a run that is on one.
func (p *Project) Command(ctx context.Context, run string, command Command, toCluster func(Command) error) ([]engine.Event, error) {
	before, err := p.Inspect(run)
	if err != nil {
		return nil, err
	}
	if before.Status == engine.Cancelled && command.Type == engine.WorkflowCancelled {
		return nil, nil
	}
	if before.Status.Finished() {
		return nil, fmt.Errorf("run %s is already %s. Start another with ralphflow start", run, before.Status)
	}
	if command.Type == engine.Rewind {
		if command.Step, err = enteredStep(before, command.Step); err != nil {
			return nil, err
		}
	}
	if before.Start.Cluster && toCluster != nil {
		err = toCluster(command)
	} else if err = refuseCluster(before); err == nil {
		err = p.send(ctx, run, command)
	}
	if err != nil {
		return nil, err
	}
	var events []engine.Event
	err = p.ReadLog(ctx, run, false, func(e engine.Event, _ engine.State) {
		if e.Seq > before.Seq && (e.Type == command.Type || e.Type == engine.Notice) {
			events = append(events, e)
		}
	})
	if err == nil && !slices.ContainsFunc(events, func(e engine.Event) bool { return e.Type == command.Type }) {
		err = fmt.Errorf("run %s moved on before that could be done. See where it is: ralphflow status %[1]s", run)
	}
	return p.notifyOffline(ctx, run, events), err
}

func (p *Project) send(ctx context.Context, run string, command Command) error {
	letter, err := p.post(run, command)
	if err == nil {
		err = p.deliver(ctx, run, command, letter)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(letter))
	}
	return nil
}

func (p *Project) post(run string, command Command) (string, error) {
	letter := filepath.Join(p.inbox(run), fmt.Sprintf("%d-%d.json", time.Now().UnixNano(), os.Getpid()))
	data, err := json.Marshal(command)
	if err = errors.Join(err, os.MkdirAll(p.inbox(run), 0o700)); err != nil {
		return letter, err
	}
	return letter, maybe.WriteFile(letter, data, 0o600)
}

// deliver waits for a live run to take a letter, and reads it to any other.
func (p *Project) deliver(ctx context.Context, run string, command Command, letter string) error {
	const patience = time.Minute
	for deadline := time.Now().Add(patience); ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		_, err := os.Stat(letter)
		taken, live := errors.Is(err, fs.ErrNotExist), p.Live(run)
		switch {
		case taken && (!live || command.Type != engine.WorkflowCancelled):
			return nil
		case !live:
			if err := p.readInboxOffline(ctx, run, command); !errors.Is(err, errLocked) {
				return err
			}
		case time.Now().After(deadline):
			return fmt.Errorf("run %s has not answered for %s. If its process is suspended, resume it with fg and try again", run, patience)
		}
	}
	return ctx.Err()
}

func (p *Project) readInboxOffline(ctx context.Context, run string, command Command) (err error) {
	r := &Run{project: p, id: run, offline: true}
	// Only a rewind needs the project's files, which another run may be using.
	if command.Type == engine.Rewind {
		if r, err = p.reopen(ctx, run); err != nil {
			return err
		}
		defer r.release()
	} else {
		lock, err := acquire(ctx, p.runLock(run))
		if err != nil {
			return err
		}
		defer lock.Close()
		if err := r.openLog(); err != nil {
			return err
		}
		// Its branches' folders are the run's own.
		if _, err := os.Stat(r.scratchOf("")); err == nil && p.lostWorktree == "" {
			if r.checkpoints, err = p.repo.Open(ctx, run, p.home(run), artifacts.DeliverablesDir(run)); err != nil {
				return err
			}
			if err := r.findFolders(); err != nil {
				return err
			}
		}
	}
	err = r.readInbox(ctx, &crew{})
	r.sweep(r.state())
	return errors.Join(err, r.log.Settle())
}

// readInbox records the commands that are waiting, oldest first. A driver
// does so before it starts any task, and signs for them, so that its own cannot send any.
func (r *Run) readInbox(ctx context.Context, crew *crew) error {
	if !r.offline {
		if err := r.sign(); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(r.project.inbox(r.id))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		letter := filepath.Join(r.project.inbox(r.id), entry.Name())
		var command Command
		data, err := os.ReadFile(letter)
		if strings.HasPrefix(entry.Name(), ".") || err != nil || json.Unmarshal(data, &command) != nil ||
			(command.Type == engine.Rewind && len(r.locks) == 0) {
			continue
		}
		if err := r.obey(ctx, command, crew); err != nil && !errors.Is(err, runfiles.ErrStale) {
			return err
		}
		if err := os.RemoveAll(letter); err != nil {
			return err
		}
	}
	return nil
}

// obey takes only commands, and never a task's result.
func (r *Run) obey(ctx context.Context, command Command, crew *crew) error {
	if command.Type != engine.Steer {
		if err := crew.keepOnly(nil); err != nil {
			return err
		}
	}
	if command.Type == engine.WorkflowCancelled || command.Type == engine.Rewind {
		if err := r.giveUpBranches(ctx); err != nil {
			return err
		}
	}
	attempt := r.state().Attempt
	event := engine.Event{Type: command.Type, Step: attempt.Step, Attempt: attempt.ID, Reason: command.Text}
	switch command.Type {
	case engine.WorkflowCancelled, engine.Steer, engine.StepReset:
		return r.record(event)
	case engine.Rewind:
		event.Step = command.Step
		return r.rewind(ctx, event, command.KeepFiles)
	}
	return nil
}
