// Package desk is where a run and a person's open conversation meet: a private
// folder that the run's driver, the host's hooks and its MCP server all use.
// Nothing in it is needed to resume a run.
package desk

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"
)

// Desk is one conversation's folder. It need not exist.
type Desk string

// Of returns the desk of a host's conversation.
func Of(stateDir, host, session string) Desk {
	sum := sha256.Sum256([]byte(session))
	return Desk(filepath.Join(stateDir, "conversations", fmt.Sprintf("%s-%x", host, sum[:10])))
}

const (
	seatFile     = "seat"
	typedFile    = "typed"
	promptFile   = "prompt"
	turnFile     = "turn"
	replyFile    = "reply"
	notesFile    = "notes"
	activityFile = "activity"
	messageFile  = "message"
	spillFile    = "message.md"

	driverLock = "driver.lock"
	serverLock = "server.lock"
	hookLock   = "hook.lock"
)

// Seat is the run that a conversation works for.
type Seat struct {
	Run string
	// Root is the project that has the run.
	Root string
	// Told is set once the conversation has heard that the run has stopped.
	Told bool
	// Idle is when the conversation last ended a turn after that, and zero during one.
	Idle time.Time `json:",omitzero"`
}

// ErrTaken is the error for a second run in one conversation.
var ErrTaken = errors.New("this conversation is already working for a run. Let that one stop, or use another conversation")

// Serve seats a run, and marks it as driven until the result is closed.
func (d Desk) Serve(seat Seat) (io.Closer, error) {
	lock, err := d.lock(driverLock, (*flock.Flock).TryLockContext)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrTaken
	} else if err != nil {
		return nil, err
	}
	d.Withdraw()
	if err := d.Sit(seat); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// Served reports whether the seated run is being driven for this conversation.
func (d Desk) Served() bool { return d.held(driverLock, (*flock.Flock).TryRLock) }

// Attend marks the conversation as open until the result is closed, or this process ends.
func (d Desk) Attend() (io.Closer, error) { return d.lock(serverLock, (*flock.Flock).TryRLockContext) }

// Attended reports whether the conversation is still open.
func (d Desk) Attended() bool { return d.held(serverLock, (*flock.Flock).TryLock) }

// Wait makes the caller the only one that waits for a prompt, or fails at once:
// after the one before it, a caller would take that one's new turn for its own.
func (d Desk) Wait() (io.Closer, error) {
	lock := flock.New(d.path(hookLock))
	if free, err := lock.TryLock(); !free {
		return nil, errors.Join(errors.New("another hook is waiting"), err)
	}
	return lock, nil
}

// Seat returns the run that the conversation works for, if there is one.
func (d Desk) Seat() (Seat, bool) { return read[Seat](d, seatFile) }

// Sit replaces the seat.
func (d Desk) Sit(seat Seat) error { return d.write(seatFile, seat) }

// Unseat frees the conversation of its run.
func (d Desk) Unseat() { d.remove(seatFile) }

// Typed is what the person said to open the present turn.
type Typed struct {
	// Command is "continue" for /ralphflow-continue, and empty for other words.
	Command, Arguments string
	Time               time.Time
	// Queued is set for words that the host may have held back since before the run stopped.
	Queued bool
}

// Typed returns what opened the present turn, if a person did.
func (d Desk) Typed() (Typed, bool) { return read[Typed](d, typedFile) }

// Type notes that a person has opened a turn.
func (d Desk) Type(typed Typed) error { return d.write(typedFile, typed) }

// Untype forgets it.
func (d Desk) Untype() { d.remove(typedFile) }

// Clear ends the conversation.
func (d Desk) Clear() error { return os.RemoveAll(string(d)) }

// ClearAbandoned removes the other desks whose host died long ago without saying so.
func (d Desk) ClearAbandoned() {
	const abandoned = 7 * 24 * time.Hour
	entries, _ := os.ReadDir(filepath.Dir(string(d)))
	for _, entry := range entries {
		other := Desk(filepath.Join(filepath.Dir(string(d)), entry.Name()))
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandoned && !other.Attended() {
			_ = other.Clear() // It is tried again the next time.
		}
	}
}

func (d Desk) path(name string) string { return filepath.Join(string(d), name) }

// lock outwaits a process that is only asking whether the lock is held.
func (d Desk) lock(name string, take func(*flock.Flock, context.Context, time.Duration) (bool, error)) (io.Closer, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer stop()
	lock := flock.New(d.path(name))
	_, err := take(lock, ctx, 5*time.Millisecond)
	return lock, err
}

func (d Desk) held(name string, try func(*flock.Flock) (bool, error)) bool {
	lock := flock.New(d.path(name), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := try(lock)
	return err == nil && !free
}

func (d Desk) write(name string, value any) error {
	data, err := json.Marshal(value)
	if err = errors.Join(err, os.MkdirAll(string(d), 0o700)); err != nil {
		return err
	}
	return maybe.WriteFile(d.path(name), data, 0o600)
}

func read[T any](d Desk, name string) (value T, ok bool) {
	data, err := os.ReadFile(d.path(name))
	return value, err == nil && json.Unmarshal(data, &value) == nil
}

// take reads and removes a file. Of several takers, one gets it.
func take[T any](d Desk, name string) (value T, ok bool) {
	mine := fmt.Sprint(name, ".", os.Getpid())
	if os.Rename(d.path(name), d.path(mine)) != nil {
		return value, false
	}
	defer d.remove(mine)
	return read[T](d, mine)
}

func (d Desk) remove(names ...string) {
	for _, name := range names {
		_ = os.Remove(d.path(name)) // Most often it is not there.
	}
}
