package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/memory"
)

// ErrNoMemory is the error for a project that has turned its memory off.
var ErrNoMemory = errors.New("memory is off. To use it, remove `memory: off` from the config")

// Memory returns the project's notes. It opens and contacts nothing.
func (p *Project) Memory() (memory.Store, error) {
	setup, err := p.Setup()
	if err != nil {
		return memory.Store{}, err
	}
	if setup.NoMemory {
		return memory.Store{}, UsageError{ErrNoMemory}
	}
	return p.memory(setup, newSecrets(p.env, setup, p.Root)), nil
}

// memory is that of the project that started a run, so that it outlasts the run's worktree.
func (p *Project) memory(setup Setup, secrets *secrets) memory.Store {
	return memory.Store{Root: p.origin, Home: filepath.Join(filepath.Dir(p.Runs.Master), "memory"), Embedder: setup.Embedder, Clean: secrets.clean}
}

// recollection is a driven run's use of memory, which it never depends on: a fault is one warning.
type recollection struct {
	store memory.Store
	// learner is guarded by the run's mutex.
	learner                 memory.Learner
	refresh, fault, warning sync.Once
}

// startLearning goes over the log so far, which finds whatever a crash kept from being written down.
func (r *Run) startLearning() {
	if r.setup.NoMemory {
		return
	}
	m := &recollection{store: r.project.memory(r.setup, r.secrets)}
	reader := r.project.Runs.Reader(r.id)
	for event, err := range reader.Events() {
		if err != nil {
			r.warn(err, "This run goes without memory: %v")
			return
		}
		m.learner.See(event, reader.State())
	}
	r.memory = m
}

func (r *Run) memoryFault(err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		r.memory.fault.Do(func() { r.warn(err, "Memory is not working, and the run goes on without: %v") })
	}
}

// learn writes down what the events so far have taught.
func (r *Run) learn(ctx context.Context, ending bool) {
	if r.memory == nil {
		return
	}
	r.mu.Lock()
	lessons, uses := r.memory.learner.Take(ending)
	r.mu.Unlock()
	r.memoryFault(r.memory.store.Count(ctx, uses))
	for _, lesson := range lessons {
		file, err := r.memory.store.Keep(ctx, lesson)
		if r.memoryFault(err); file != "" {
			// A log that cannot be written stops the run at its next event.
			_ = r.record(engine.Event{Type: engine.Notice, Reason: fmt.Sprintf("Kept a lesson from step %s: %s", lesson.Step, file)})
		}
	}
}

// recalled is what one attempt's prompt had from memory.
type recalled struct {
	Attempt int      `json:"attempt"`
	Keys    []string `json:"keys"`
	Prompt  string   `json:"prompt"`
}

// recall returns the notes for a DO. They are stored by conversation, so that an attempt which
// is resumed has the same ones, and a retry is not told again what its context has.
func (r *Run) recall(ctx context.Context, thread engine.State) (prompt string, keys []string) {
	m := r.memory
	if m == nil {
		return "", nil
	}
	path := filepath.Join(r.project.home(r.id), "recalled", fmt.Sprint(thread.Attempt.Conversation, ".json"))
	var past []recalled
	if data, err := os.ReadFile(path); err == nil {
		r.memoryFault(json.Unmarshal(data, &past))
	}
	need := memory.NeedOf(thread)
	for _, earlier := range past {
		if earlier.Attempt == thread.Attempt.ID {
			return earlier.Prompt, earlier.Keys
		}
		need.Known = append(need.Known, earlier.Keys...)
	}
	if m.store.Empty() {
		return "", nil
	}
	const patience = 30 * time.Second
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	m.refresh.Do(func() { r.memoryFault(m.store.Refresh(ctx)) })
	found, err := m.store.Recall(ctx, need)
	if err != nil {
		r.memoryFault(err)
		return "", nil
	}
	if found.Warning != "" {
		m.warning.Do(func() { r.warn(errors.New(found.Warning), "%v") })
	}
	data, err := json.Marshal(append(past, recalled{thread.Attempt.ID, found.Keys(), found.Prompt()}))
	r.memoryFault(errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), maybe.WriteFile(path, data, 0o600)))
	return found.Prompt(), found.Keys()
}
