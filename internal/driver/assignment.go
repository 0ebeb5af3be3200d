package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/branch"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/phase"
)

// Assignment is a task for a Workshop.
type Assignment struct {
	// Task may be the Record of WorkflowEnd, which completes the run's branch.
	Task engine.Task
	// Thread is the state as seen from where the task is In.
	Thread engine.State
	// Transcripts is the tree that the task's conversation has left so far, if any.
	Transcripts string
	// Tip is the last commit of the run's branch, and Author who makes the next, and when.
	Tip    string
	Author checkpoint.Signature
}

// Posting is an entry of a run's log on a cluster. All that it names is on the remote.
type Posting struct {
	Event engine.Event `json:"event"`
	// Transcripts is the tree of the conversations that led to the event.
	Transcripts string `json:"transcripts,omitempty"`
}

// Link leads from a task to its run's log, on another machine.
type Link interface {
	// Record stores a ModelCall or a Notice. An error stops the task.
	Record(engine.Event) error
	// Current returns the task's thread, with the notes and votes that there are by now.
	Current() engine.State
	// Activity says what the task is doing now, without keys or this machine's paths.
	Activity(agent.Activity)
}

// elsewhere takes the place of the log in a Run that is not the writer.
type elsewhere struct {
	state engine.State
	link  Link
}

// RunsCommands reports whether a kind of task runs agents or the project's commands, or only moves trees.
func RunsCommands(kind engine.TaskKind) bool {
	return kind == engine.Require || kind == engine.Do || kind == engine.Verify || kind == engine.Vote
}

// Perform does a task, and returns once its result is on the remote. An error is never a verdict.
func (w *Workshop) Perform(ctx context.Context, a Assignment, link Link) (result Posting, err error) {
	r, err := w.view(a.Thread, link)
	if err != nil {
		return result, err
	}
	if result, err = w.perform(ctx, r, a); err == nil {
		err = w.remote.Share(ctx, w.checkpoints, w.name)
	}
	if result.Event = r.secrets.scrub(result.Event); err != nil && ctx.Err() == nil {
		err = cleaned{r.secrets.clean(err.Error()), err}
	}
	return result, err
}

// cleaned is an error that is fit for the log.
type cleaned struct {
	text  string
	cause error
}

func (c cleaned) Error() string { return c.text }
func (c cleaned) Unwrap() error { return c.cause }

func (w *Workshop) perform(ctx context.Context, r *Run, a Assignment) (result Posting, err error) {
	trees := append(treesOf(a.Thread), a.Transcripts)
	if err := w.remote.Need(ctx, trees...); err != nil {
		return result, err
	}
	w.checkpoints.AssumeKept(trees...)
	if a.Task.ID.Kind == engine.Checkout {
		result.Event, err = r.takeInNewer(ctx, &a.Thread, a.Task)
		return result, err
	}
	// Merges set the pace of a wide run, and most need no folder.
	if b, _ := a.Thread.In(a.Task.ID.Branch); a.Task.ID.Kind == engine.Merge && b.Branch.Apart && b.Branch.Onto != a.Thread.Tree {
		result.Event, err = (&phase.Performer{Checkpoints: w.checkpoints}).PutOnTop(ctx, a.Thread, a.Task)
		return result, err
	}
	f, giveBack, err := w.borrow(ctx, r, a.Thread, RunsCommands(a.Task.ID.Kind))
	if err != nil {
		return result, err
	}
	defer giveBack()
	home := filepath.Join(f.scratch, "task")
	if err := os.RemoveAll(home); err != nil {
		return result, err
	}
	if a.Transcripts != "" {
		if err := w.project.repo.Extract(ctx, a.Transcripts, "", phase.TranscriptsDir(home)); err != nil {
			return result, err
		}
	}
	client, err := r.newBridge()
	if err != nil {
		return result, err
	}
	commits := &grafter{Workshop: w, Assignment: a}
	p := r.performer(client, f)
	p.Env = r.secrets.safeEnv // The project's own folder is on another machine.
	p.Home, p.Branch, p.Record, p.Current, p.Activity = home, commits, r.recordElsewhere, r.elsewhere.link.Current, r.activityElsewhere
	if a.Task.Event.Type == engine.WorkflowEnd {
		start := a.Thread.Start
		commits.message = fmt.Sprintf("%s\n\n%s\n", clip.Line(cmp.Or(start.Task, start.Definition.Description, start.Workflow), 72), branch.Trailer(start.Run))
		last, err := p.Perform(ctx, a.Thread, engine.Task{ID: engine.TaskID{Kind: engine.Commit}, Step: a.Thread.Step(), Attempt: a.Thread.Attempt})
		if err != nil {
			return result, err
		}
		result.Event = a.Task.Event
		result.Event.Commit, result.Event.Reason = last.Commit, last.Reason
		result.Event.Committable, err = f.checkpoints.KeepProof(ctx)
		return result, err
	}
	if result.Event, err = p.Perform(ctx, a.Thread, a.Task); err != nil {
		return result, err
	}
	if _, absent := os.Stat(phase.TranscriptsDir(home)); absent == nil {
		result.Transcripts, err = w.checkpoints.KeepFolder(ctx, phase.TranscriptsDir(home))
	}
	return result, err
}

// recordElsewhere also enters a call in this machine's ledger, since its keys paid for it.
func (r *Run) recordElsewhere(event engine.Event) error {
	if event.Type == engine.ModelCall {
		r.account(event)
	}
	return r.record(event)
}

func (r *Run) activityElsewhere(a agent.Activity) {
	a.Text = r.secrets.clean(a.Text)
	r.elsewhere.link.Activity(a)
}

// treesOf lists the checkpoints that a task of a thread can ask for.
func treesOf(state engine.State) []string {
	trees := []string{state.CommitBase}
	for thread := range state.Threads() {
		a := thread.Attempt
		trees = append(trees, thread.Tree, thread.Branch.Onto, thread.Branch.Newer, a.Base, a.From, a.Guard, a.Submitted)
	}
	for _, step := range state.Steps {
		trees = append(trees, step.Entry.Tree)
	}
	return trees
}

// grafter commits to the run's branch on the remote. The same task always makes the
// same commit, and no push is forced, so one that comes late changes nothing.
type grafter struct {
	*Workshop
	Assignment
	// message, if set, replaces the step's.
	message string
}

func (g *grafter) CheckBranch(context.Context, string) error { return nil }

func (g *grafter) Commit(ctx context.Context, from, to, message string) (made branch.Committed, err error) {
	name := BranchName(g.site.Run)
	if !g.project.repo.Has(ctx, g.Tip) {
		if err := g.remote.FetchBranch(ctx, name); err != nil {
			return made, err
		}
	}
	commit, leftOut, err := g.checkpoints.Graft(ctx, g.Tip, from, to, cmp.Or(g.message, message), g.Author)
	if err != nil {
		return made, err
	}
	if commit, err = g.remote.PushBranch(ctx, commit, name); err != nil {
		return made, errors.Join(err, fmt.Errorf("if somebody has pushed to %s, save that elsewhere and delete the branch", name))
	}
	if made.LeftOut = leftOut; commit != g.Tip {
		made.ID = commit
	}
	return made, nil
}
