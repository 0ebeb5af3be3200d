package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/ralphflow/ralphflow/engine"
)

// Locks are the kernel's, so they die with the process that holds them.

var errLocked = errors.New("locked")

func (p *Project) runLock(run string) string { return filepath.Join(p.home(run), "lock") }

// acquire outwaits a reader that is only asking whether the lock is held.
func acquire(ctx context.Context, path string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	waiting, stop := context.WithTimeout(ctx, 500*time.Millisecond)
	defer stop()
	lock := flock.New(path)
	if _, err := lock.TryLockContext(waiting, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, errLocked
	} else if err != nil {
		return nil, err
	}
	return lock, nil
}

// Live reports whether a process is driving the run.
func (p *Project) Live(run string) bool {
	lock := flock.New(p.runLock(run), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// ErrTreeBusy is the error for a second run in one working tree.
var ErrTreeBusy = errors.New("two runs at once would overwrite each other's edits")

// claimTree makes this process the only one that works on the project's files.
func (p *Project) claimTree(ctx context.Context, run string) (*flock.Flock, error) {
	lock, err := acquire(ctx, p.repo.TreeLock())
	// A run is seen to have stopped before its driver has ended its servers and written its report.
	patient, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	for errors.Is(err, errLocked) && patient.Err() == nil && p.holderHasStopped() {
		lock, err = acquire(ctx, p.repo.TreeLock())
	}
	if errors.Is(err, errLocked) {
		holder, _ := os.ReadFile(p.repo.TreeLock())
		if patient.Err() != nil {
			return nil, fmt.Errorf("run %s has stopped, but its process still holds this folder, and %w.\n"+
				"If that process is suspended, resume it with fg and try again", holder, ErrTreeBusy)
		}
		return nil, fmt.Errorf("run %s is already working in this folder, and %w.\n"+
			"  Watch it:  ralphflow logs -f %[1]s\n  Stop it:   ralphflow cancel %[1]s", holder, ErrTreeBusy)
	} else if err != nil {
		return nil, err
	}
	_ = os.WriteFile(p.repo.TreeLock(), []byte(run), 0o600) // Without it, the next claim is refused sooner, and names no run.
	return lock, nil
}

func (p *Project) holderHasStopped() bool {
	holder, _ := os.ReadFile(p.repo.TreeLock())
	state, err := p.Runs.State(string(holder))
	return err == nil && state.Status != engine.Running
}

// heartbeat leaves the time on the run's lock, so that after a crash its own
// edits can be told from later ones.
func (p *Project) heartbeat(run string) {
	_ = os.Chtimes(p.runLock(run), time.Time{}, time.Now()) // The log's last event stands in.
}

// timeOfDeath is a moment by which a crashed run's processes were all gone.
func (p *Project) timeOfDeath(state engine.State) time.Time {
	last := state.Driven
	if info, err := os.Stat(p.runLock(state.Start.Run)); err == nil && info.ModTime().After(last) {
		last = info.ModTime()
	}
	return last.Add(3 * pollInterval)
}
