package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// Locks are the kernel's, so they die with the process that holds them.

var errLocked = errors.New("locked")

func (p *Project) runLock(run string) string { return filepath.Join(p.home(run), "lock") }

// acquire outwaits a reader that is only asking whether the lock is held.
func acquire(ctx context.Context, path string, patience time.Duration) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	lock := flock.New(path)
	if _, err := lock.TryLockContext(waiting, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, errLocked
	} else if err != nil {
		return nil, err
	}
	return lock, nil
}

const lockPatience = 500 * time.Millisecond

// isLive reports whether a process is driving the run.
func (p *Project) isLive(run string) bool {
	lock := flock.New(p.runLock(run), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// claimTree makes this process the only one that works on the project's files.
func (p *Project) claimTree(ctx context.Context) (*flock.Flock, error) {
	lock, err := acquire(ctx, filepath.Join(p.repo.Home(), "tree.lock"), lockPatience)
	if !errors.Is(err, errLocked) {
		return lock, err
	}
	runs, err := p.Runs.List()
	if i := slices.IndexFunc(runs, p.isLive); i >= 0 {
		return nil, fmt.Errorf("run %s is already working in this folder, and two at once would overwrite each other's edits.\n"+
			"  Watch it: ralphflow logs -f %[1]s\n  Stop it:  ralphflow cancel %[1]s", runs[i])
	}
	return nil, errors.Join(err, errors.New("another run is just starting in this folder. See it: ralphflow status"))
}
