// Package replay performs a finished run again from its recorded replies, and
// finds where it first goes another way. Up to there both have the same attempts,
// so events and transcripts are matched by their order and their names.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/workflow"
)

// Options are how a run is replayed.
type Options struct {
	// Edited, if it is set, replaces the run's workflow.
	Edited *workflow.Workflow
	// OutcomesOnly lets tools' output and files differ.
	OutcomesOnly bool
	// Keep leaves the copy where it is.
	Keep bool
	// Progress is told of each attempt that starts as it was recorded.
	Progress func(place string)
}

// Result is how a replay went.
type Result struct {
	Run string `json:"run"`
	// Attempts and Calls, of a model, count those that were replayed.
	Attempts   int         `json:"attempts"`
	Calls      int         `json:"calls"`
	Divergence *Divergence `json:"divergence"`
	// Untried names the edits to the workflow of which a replay shows nothing.
	Untried []string `json:"untried"`
	// Folder is the copy, if it was kept.
	Folder string `json:"folder,omitempty"`
}

// Divergence is where a replay left its recording.
type Divergence struct {
	Step string `json:"step"`
	// Attempt counts across the run, as in its events.
	Attempt int `json:"attempt"`
	// Place is the step and its own attempt, as the run's story has them.
	Place string `json:"-"`
	// Kind is "event", "tool", "file" or "replies". What says which one.
	Kind     string `json:"kind"`
	What     string `json:"what"`
	Recorded string `json:"recorded"`
	Replayed string `json:"replayed"`
}

// replayer watches the copy's run, and stands in for its model.
type replayer struct {
	Options
	*recording
	likeness
	project *driver.Project
	rerun   *driver.Rerun
	ctx     context.Context
	stop    context.CancelFunc

	mu     sync.Mutex
	result Result
	// at is the latest milestone, and fault an error of this machine.
	at    engine.Event
	fault error
	// attempts has the number of each step's latest.
	attempts map[string]int
}

// Run replays a run in a temporary folder. A divergence is no error.
func Run(ctx context.Context, project *driver.Project, run string, opts Options) (result Result, err error) {
	recorded, err := load(ctx, project, run)
	if err != nil {
		return result, err
	}
	if opts.Edited != nil {
		if why := otherRunner(opts.Edited, *recorded.start.Settings); why != "" {
			return result, driver.Usagef("that workflow cannot be replayed: %s", why)
		}
	}
	dir, err := os.MkdirTemp("", "ralphflow-replay-")
	if err != nil {
		return result, err
	}
	defer func() {
		if !opts.Keep || err != nil {
			err = errors.Join(err, remove(dir))
		}
	}()
	r := &replayer{Options: opts, recording: recorded, project: project, result: Result{Run: run}, attempts: map[string]int{}}
	if opts.Edited != nil {
		r.result.Untried = untried(recorded.start.Start.Definition, opts.Edited)
	}
	if r.rerun, err = project.Rerun(ctx, recorded.start, opts.Edited, dir, r); err != nil {
		return result, err
	}
	r.likeness = likeness{recorded: r.rerun.Was, replayed: r.rerun.Is}
	r.ctx, r.stop = context.WithCancel(ctx)
	defer r.stop()
	if err := errors.Join(r.drive(), r.fault, ctx.Err()); err != nil {
		return result, err
	}
	if opts.Keep {
		r.result.Folder = r.rerun.Is
	}
	return r.result, nil
}

// remove also takes folders that a tool has made read-only, as Go does its module cache.
func remove(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what is still in its way.
		}
		return nil
	})
	return os.RemoveAll(dir)
}

func (r *replayer) drive() error {
	if len(r.milestones) == 0 {
		return nil
	}
	run, err := r.rerun.Begin(r.ctx)
	for err == nil {
		var state engine.State
		if state, err = run.Drive(r.ctx, r); err != nil || r.ctx.Err() != nil {
			break
		}
		if !isMilestone(engine.Event{Type: engine.WorkflowPaused, PauseReason: state.Hold.Reason}) || len(r.answers) == 0 {
			r.diverge(Divergence{Kind: "event", What: "what happens next", Recorded: describe(r.milestones[0]), Replayed: words.Pause(state.Hold.Reason, state.Hold.Gate)})
			break
		}
		run, err = r.rerun.Answer(r.ctx, r.answers[0].event, r.answers[0].edited)
		r.answers = r.answers[1:]
	}
	return err
}

// Event stops the run at the end of the recording, which for a cancelled run is before its own.
func (r *replayer) Event(e engine.Event, state engine.State) {
	if !isMilestone(e) || r.ctx.Err() != nil {
		return
	}
	r.mu.Lock()
	if r.at = e; e.Type == engine.StepStart {
		thread, _ := state.In(e.Branch)
		r.attempts[words.Step(e)] = thread.Steps[e.Step].Attempts
	}
	place := r.place()
	r.mu.Unlock()
	if d, err := r.compare(r.milestones[0], e); err != nil {
		r.fail(err)
		return
	} else if d != nil {
		r.diverge(*d)
		return
	}
	if e.Type == engine.StepStart {
		r.result.Attempts++
		r.Progress(place)
	}
	if r.milestones = r.milestones[1:]; len(r.milestones) == 0 {
		r.stop()
	}
}

// place needs the lock.
func (r *replayer) place() string {
	step := words.Step(r.at)
	if attempt := r.attempts[step]; attempt > 0 {
		return fmt.Sprintf("%s, attempt %d", step, attempt)
	}
	return cmp.Or(step, "its end")
}

// Activity implements driver.Observer.
func (*replayer) Activity(agent.Activity) {}

func (r *replayer) diverge(d Divergence) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if d.Step, d.Attempt, d.Place = words.Step(r.at), r.at.Attempt, r.place(); r.ctx.Err() == nil {
		r.result.Divergence = &d
	}
	r.stop()
}

func (r *replayer) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fault = errors.Join(r.fault, err)
	r.stop()
}
