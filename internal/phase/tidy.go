package phase

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/words"
)

// guarded does work that may change the project's files. However it ends, what
// it must not change is put back; e then gets the tree, and its changes since from.
func (j *job) guarded(ctx context.Context, from string, work func() (engine.Event, error)) (engine.Event, error) {
	if j.protection() != nil {
		if err := j.noteIgnored(ctx); err != nil {
			return engine.Event{}, err
		}
	}
	e, err := work()
	tree, tidyErr := j.tidy(ctx, time.Time{})
	if tidyErr != nil || err != nil {
		return e, firstFault(ctx, tidyErr, err)
	}
	e.Tree = tree
	e.Changes, err = j.listChanges(ctx, from, tree)
	return e, err
}

// firstFault returns a failure to clean up, which no interruption excuses, or
// else why the work stopped.
func firstFault(ctx context.Context, cleanup, work error) error {
	if cleanup == nil && work != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return cmp.Or(cleanup, work)
}

// Recover does the cleaning up that a task would have done, had its process not
// died before the given time. It needs only Repo, Checkpoints, Home, Scratch and Record.
func (p *Performer) Recover(ctx context.Context, state engine.State, died time.Time) error {
	j := &job{Performer: p, state: state, Task: engine.Task{
		ID: engine.TaskID{Attempt: state.Attempt.ID, Round: state.Attempt.Round, Branch: state.Branch.ID}, Item: state.Branch.Name, Step: state.Step(), Attempt: state.Attempt,
	}}
	if state.Attempt.Stage == engine.StageVote && state.Hold.Reason == "" {
		return j.recoverVote(ctx, died)
	}
	_, err := j.tidy(ctx, died)
	return err
}

// tidy takes the time of the crash that it follows, or zero.
func (j *job) tidy(ctx context.Context, died time.Time) (string, error) {
	tree, err := j.Checkpoints.Snapshot(ctx)
	if err == nil {
		tree, err = j.restoreOwnFiles(ctx, tree, died)
	}
	if rules := j.protection(); err == nil && rules != nil && j.Attempt.Guard != "" {
		tree, err = j.undoBreach(ctx, rules, tree, j.Attempt.Stage == engine.StageDo)
	}
	if err != nil {
		return "", err
	}
	return tree, os.RemoveAll(j.ignoredFile())
}

// restoreOwnFiles puts back what was deleted from .ralph-flow, by a command such
// as `git clean`, the configuration, by which an agent could choose its judge,
// and the list that its work is an item of, which it could tick off.
func (j *job) restoreOwnFiles(ctx context.Context, tree string, died time.Time) (string, error) {
	diff, err := j.Checkpoints.Diff(ctx, j.state.Tree, tree)
	if err != nil {
		return "", err
	}
	var lost []checkpoint.Change
	var names []string
	lists := j.listFiles()
	for _, change := range diff.Changes {
		isConfig := slices.Contains(checkpoint.ConfigFiles, change.Path)
		switch {
		case change.Status == "D" && strings.HasPrefix(change.Path, checkpoint.Folder+"/"):
			if own, err := j.isOwnDraft(ctx, change.Path); err != nil {
				return "", err
			} else if own {
				continue
			}
		case isConfig && !died.IsZero() && j.Checkpoints.MadeAfter(change, died):
			if err := j.notice("%s changed after the run stopped, and is used as it is now. Check it if that was not you.", change.Path); err != nil {
				return "", err
			}
			continue
		case !isConfig && !slices.Contains(lists, change.Path):
			continue
		}
		lost, names = append(lost, change), append(names, change.Path)
	}
	if len(lost) == 0 {
		return tree, nil
	}
	restored, err := j.revert(ctx, tree, lost)
	if err != nil {
		return "", err
	}
	return restored, j.noticeUndone(fmt.Sprintf("ralphflow's own files were put back: %s.", words.Paths(names)), tree, restored)
}

// isOwnDraft reports whether a deleted file was a deliverable of this very step,
// which may think better of it. A folder that is gone was swept away unthinking.
func (j *job) isOwnDraft(ctx context.Context, file string) (bool, error) {
	if !j.isDeliverable(file) || !exists(j.inProject(j.deliverables())) || j.Attempt.Base == "" {
		return false, nil
	}
	diff, err := j.Checkpoints.Diff(ctx, j.Attempt.Base, j.state.Tree)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(diff.Changes, func(c checkpoint.Change) bool { return c.Path == file && c.Status == "A" }), nil
}

func (j *job) noticeUndone(what, undone, restored string) error {
	return j.notice("%s\n%s", what, j.Repo.Recovery(undone, restored))
}
