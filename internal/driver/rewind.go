package driver

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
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
		return artifacts.ErrStale
	}
	if r.adopting() {
		return fmt.Errorf("the checkpoints of run %s stayed in another clone, so it cannot be rewound to them", r.id)
	}
	undone, err := r.checkpoints.Snapshot(ctx)
	if err != nil {
		return err
	}
	if !keepFiles {
		if err := r.restoreFiles(ctx, undone, state.Steps[event.Step].Entry.Tree); err != nil {
			return err
		}
	}
	if event.Tree, err = r.checkpoints.Snapshot(ctx); err != nil {
		return err
	}
	return r.record(event)
}

// restoreFiles goes back to an earlier tree, but keeps the present configuration.
func (r *Run) restoreFiles(ctx context.Context, now, earlier string) error {
	diff, err := r.checkpoints.Diff(ctx, earlier, now)
	if err != nil {
		return err
	}
	changes := slices.DeleteFunc(slices.Clone(diff.Changes), func(c checkpoint.Change) bool { return slices.Contains(checkpoint.ConfigFiles, c.Path) })
	target, err := r.checkpoints.Without(ctx, now, changes)
	if err != nil || target == now {
		return err
	}
	if err := r.record(engine.Event{Type: engine.Notice, Reason: fmt.Sprintf("The rewind undoes the changes to %s.\nTo get that back: %s",
		words.Count(len(changes), "file"), r.project.repo.RecoveryCommand(now, target))}); err != nil {
		return err
	}
	_, err = r.checkpoints.Restore(ctx, target)
	return err
}
