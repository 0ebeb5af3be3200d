// Package phase performs the engine's tasks: a DO, a list of commands, a vote.
// A task that was cut short can be performed again and carries on.
package phase

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/branch"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/policy"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/llm"
	"github.com/ralphflow/ralphflow/workflow"
)

// Performer has what the tasks of one run need. It is safe for concurrent use.
type Performer struct {
	Repo        *checkpoint.Repo
	Checkpoints *checkpoint.Store
	// Home is the run's private folder, for transcripts. Scratch is one for the files that concern only Repo's folder.
	Home, Scratch string
	Client        llm.Client
	// RunnerNamed returns who does a task's work.
	RunnerNamed func(string) runner.Runner
	// Env is the environment of commands, before ralphflow's own variables.
	Env []string
	// Watchdog ends the commands if this process is killed.
	Watchdog *proc.Watchdog
	// Sandbox confines the agents' commands, if it is set.
	Sandbox *proc.Sandbox
	// Deny has the commands that agents may not run.
	Deny *policy.DenyList
	// Branch is the user's, for commits.
	Branch Committer
	// Redact removes keys from text.
	Redact     func(string) string
	OutageWait time.Duration
	// Record stores an event of a task that is under way. An error stops the task.
	Record func(engine.Event) error
	// Recall returns what a DO is told from memory, and the keys of those notes.
	Recall func(context.Context, engine.State) (prompt string, keys []string)
	// Activity reports live progress.
	Activity func(agent.Activity)
	// Current returns the run's state as it is now, not as it was when the task began. It is the run's own thread.
	Current func() engine.State

	courtroom courtroom
}

// Committer puts the difference between two trees on a branch.
type Committer interface {
	CheckBranch(ctx context.Context, name string) error
	Commit(ctx context.Context, from, to, message string) (branch.Committed, error)
}

// job is one task being performed.
type job struct {
	*Performer
	engine.Task
	state engine.State
}

// Perform does a task of state, as the thread that it is In sees that, and returns the event that ends it. An error is
// a fault of this machine, or ctx's, and never a verdict on the work.
func (p *Performer) Perform(ctx context.Context, state engine.State, task engine.Task) (engine.Event, error) {
	j := &job{Performer: p, Task: task, state: state}
	if err := os.MkdirAll(j.inProject(j.deliverables()), 0o777); err != nil {
		return engine.Event{}, err
	}
	switch task.ID.Kind {
	case engine.Require:
		return j.require(ctx)
	case engine.Do:
		return j.do(ctx)
	case engine.Verify:
		return j.verify(ctx)
	case engine.Vote:
		return j.vote(ctx)
	case engine.List:
		return j.list(ctx)
	case engine.Merge:
		return j.merge(ctx)
	case engine.Commit:
		return j.commit(ctx)
	}
	return engine.Event{}, fmt.Errorf("no way to perform a %s task", task.ID.Kind)
}

// report names the branch, where several are at work.
func (j *job) report(a agent.Activity) {
	if j.state.Branch.Folder != "" {
		a.Text = words.Branch(j.Item) + cmp.Or(a.Text, string(a.Kind))
	}
	j.Activity(a)
}

func (j *job) deliverables() string { return artifacts.DeliverablesDir(j.state.Start.Run) }

func (j *job) isDeliverable(file string) bool { return strings.HasPrefix(file, j.deliverables()+"/") }

// isNotes reports whether a file is where one round leaves word for the next, and not what the step is to produce.
func (j *job) isNotes(file string) bool {
	const notes = "notes.md"
	return file == j.deliverables()+"/"+notes && !strings.Contains(j.Step.Output, notes)
}

func (j *job) inProject(path string) string { return filepath.Join(j.Repo.Root, path) }

func (j *job) workDir() string { return j.inProject(j.Step.Dir) }

// missingDir says what is wrong if the step has nowhere to work.
func (j *job) missingDir() string {
	if info, err := os.Stat(j.workDir()); err != nil || !info.IsDir() {
		return fmt.Sprintf("The step works in %s, and the project has no such folder. Create it.", j.Step.Dir)
	}
	return ""
}

func (j *job) chain() []workflow.Link { return j.state.Start.Definition.Follow(j.Attempt.Step) }

func (j *job) listChanges(ctx context.Context, from, to string) (*engine.Changes, error) {
	const mostListed = 100
	diff, err := j.Checkpoints.Diff(ctx, from, to)
	if err != nil || len(diff.Changes) == 0 {
		return nil, err
	}
	listed := diff.Changes[:min(len(diff.Changes), mostListed)]
	changes := &engine.Changes{More: len(diff.Changes) - len(listed), OnlyNotes: len(listed) == 1 && j.isNotes(listed[0].Path)}
	for _, change := range listed {
		changes.Files = append(changes.Files, engine.FileChange{Status: change.Status, Path: change.Path})
	}
	return changes, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (j *job) notice(format string, args ...any) error {
	e := j.Result(engine.Notice)
	e.Reason = fmt.Sprintf(format, args...)
	return j.Record(e)
}
