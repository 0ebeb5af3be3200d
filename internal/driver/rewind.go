package driver

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/runfiles"
	"github.com/ralphflow/ralphflow/internal/words"
)

// enteredStep returns the path of the step that a path or a unique id names,
// among those that have run here.
func enteredStep(state engine.State, name string) (string, error) {
	var entered, matches []string
	for _, step := range slices.Sorted(maps.Keys(state.Steps)) {
		if state.Steps[step].Entry.Attempt == 0 {
			continue
		}
		if step == name {
			return step, nil
		}
		if entered = append(entered, step); path.Base(step) == name {
			matches = append(matches, step)
		}
	}
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		return "", Usagef("no step %q has run here. Those that have are: [%s]", name, strings.Join(entered, ", "))
	}
	return "", Usagef("several steps are called %q. Name one: %s", name, strings.Join(matches, ", "))
}

// rewind moves the files and then the state. After a crash between the two, the
// command is still in the inbox.
func (r *Run) rewind(ctx context.Context, event engine.Event, keepFiles bool) error {
	state := r.state()
	if _, ok := engine.Apply(state, event); !ok {
		return runfiles.ErrStale
	}
	if r.adopting() {
		return fmt.Errorf("the checkpoints of run %s stayed in another clone, so it cannot be rewound to them", r.id)
	}
	undone, err := r.checkpoints.Snapshot(ctx)
	if err != nil {
		return err
	}
	if state.Start.Commit && (r.offline || state.Status != engine.Running) {
		if event.CommitBase, err = r.commitBaseAfterEdits(ctx, state, undone); err != nil {
			return err
		}
	}
	if !keepFiles {
		if err := r.restoreFiles(ctx, state.Steps[event.Step].Entry, undone); err != nil {
			return err
		}
	}
	if event.Tree, err = r.checkpoints.Snapshot(ctx); err != nil {
		return err
	}
	return r.record(event)
}

// restoreFiles takes the files that the run has changed back to an entry. The
// configuration stays, as does whatever only people have changed.
func (r *Run) restoreFiles(ctx context.Context, entry engine.Entry, now string) error {
	changed, err := r.changedByRun(ctx, entry, now)
	if err != nil {
		return err
	}
	diff, err := r.checkpoints.Diff(ctx, entry.Tree, now)
	if err != nil {
		return err
	}
	changes := slices.DeleteFunc(slices.Clone(diff.Changes), func(c checkpoint.Change) bool {
		return !changed[c.Path] || slices.Contains(checkpoint.ConfigFiles, c.Path)
	})
	target, err := r.checkpoints.Without(ctx, now, changes)
	if err != nil || target == now {
		return err
	}
	if now, err = r.checkpoints.SnapshotBefore(ctx, target); err != nil {
		return err
	}
	var files []string
	for _, change := range changes {
		files = append(files, change.Path)
	}
	if err := r.record(engine.Event{Type: engine.Notice, Reason: fmt.Sprintf("The rewind undoes the run's changes, and anyone's later ones, to: %s.\n%s",
		words.Paths(files), r.project.repo.Recovery(now, target))}); err != nil {
		return err
	}
	_, err = r.checkpoints.Restore(ctx, target)
	return err
}

// changedByRun returns the files that changed since an entry while the run was
// running, which to its log it also is after a crash.
func (r *Run) changedByRun(ctx context.Context, entry engine.Entry, now string) (map[string]bool, error) {
	type stretch struct{ from, to string }
	var stretches []stretch
	var before engine.State
	step := func(to string) {
		switch last := len(stretches) - 1; {
		case before.Status != engine.Running || before.Attempts < entry.Attempt:
		case last >= 0 && stretches[last].to == before.Tree:
			stretches[last].to = to
		default:
			stretches = append(stretches, stretch{before.Tree, to})
		}
	}
	err := r.project.ReadLog(ctx, r.id, false, func(_ engine.Event, after engine.State) {
		step(after.Tree)
		before = after
	})
	if err != nil {
		return nil, err
	}
	step(now)
	changed := map[string]bool{}
	for _, s := range stretches {
		diff, err := r.checkpoints.Diff(ctx, s.from, s.to)
		if err != nil {
			return nil, err
		}
		for _, change := range diff.Changes {
			changed[change.Path] = true
		}
	}
	return changed, nil
}
