package proc

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
)

// Watchdog is a second process that kills our children if we die without
// ending them. It is safe for concurrent use. On Windows it does nothing.
type Watchdog struct {
	marker  string
	process *exec.Cmd
	// pipe carries reports, and its end tells the watchdog that we are dead.
	pipe    *os.File
	closing sync.Once
}

// StartWatchdog starts this binary again as a watchdog, without waiting for it
// to come up. It keeps hold open until the last child is dead, so a lock on
// one of those files lasts that long.
func StartWatchdog(hold ...*os.File) (*Watchdog, error) {
	w := &Watchdog{marker: newMarker()}
	if err := w.start(hold); err != nil {
		return nil, fmt.Errorf("start the watchdog: %w", err)
	}
	return w, nil
}

// Marker is an environment entry. Any process that has it dies with us.
func (w *Watchdog) Marker() string { return w.marker }

// NewScope is the package's NewScope for commands that die with us.
func (w *Watchdog) NewScope(env []string) *Scope {
	s := NewScope(env)
	s.env, s.watchdog = append(s.env, w.marker), w
	return s
}

// Close ends the watchdog, and nothing else, and returns once it has let go of
// its files. Close the scopes first.
func (w *Watchdog) Close() {
	if w.process == nil {
		return
	}
	w.closing.Do(func() {
		// It has nothing to save, and closing the pipe first would set it off.
		_ = w.process.Process.Kill()
		_ = w.process.Wait()
		_ = w.pipe.Close()
	})
}
