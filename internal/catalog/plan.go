package catalog

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
)

// Action is what happens to a file.
type Action string

// The actions. Keep is for a file that was edited here, and that the source has not changed or has dropped.
const (
	Add    Action = "add"
	Update Action = "update"
	Remove Action = "remove"
	Keep   Action = "keep"
)

// Change is an action on a path under .ralph-flow.
type Change struct {
	Action Action
	File   string
}

// Plan is what taking an offer would do.
type Plan struct {
	Changes []Change
	// Settled is set if no file would change, and nor would the lock.
	Settled bool
	offer   *Offer
	pins    []Pin
}

// Plan refuses the whole offer if any of it would overwrite a person's work, so that the
// project never has parts of two commits.
func (p Project) Plan(offer *Offer) (*Plan, error) {
	pins, err := p.Pins()
	if err != nil {
		return nil, err
	}
	var old Pin
	if i := slices.IndexFunc(pins, func(pin Pin) bool { return pin.Same(offer.Address) }); i >= 0 {
		old = pins[i]
		pins = slices.Delete(pins, i, i+1)
	}
	next := Pin{Address: offer.Address, Commit: offer.Commit, Files: map[string]string{}}
	for name, file := range offer.Files {
		next.Files[name] = digest(file.Content)
	}
	plan := &Plan{offer: offer, Settled: old.Address == next.Address && old.Commit == next.Commit}
	files := slices.AppendSeq(slices.Collect(maps.Keys(old.Files)), maps.Keys(next.Files))
	slices.Sort(files)
	var refusals []error
	for _, file := range slices.Compact(files) {
		action, err := p.decide(file, old, next, pins)
		if err != nil {
			refusals = append(refusals, err)
		} else if action != "" {
			plan.Changes = append(plan.Changes, Change{action, file})
			plan.Settled = plan.Settled && action == Keep
		}
	}
	if refusals != nil {
		return nil, refuse(refusals)
	}
	plan.pins = slices.Concat(pins, []Pin{next})
	slices.SortFunc(plan.pins, func(a, b Pin) int { return strings.Compare(a.String(), b.String()) })
	return plan, nil
}

func (p Project) decide(file string, old, next Pin, others []Pin) (Action, error) {
	was, will := old.Files[file], next.Files[file]
	now, err := p.digestOf(file)
	owner := slices.IndexFunc(others, func(pin Pin) bool { return pin.Files[file] != "" })
	rival := slices.IndexFunc(others, func(pin Pin) bool { return pin.Files[file] != "" && !pin.inStep(next.Address) })
	switch {
	case err != nil || now == will || will == "" && owner >= 0:
		return "", err
	case now == "":
		return Add, p.checkTwin(file, old)
	case was == "" && owner >= 0 && others[owner].Files[file] == will:
		return Keep, nil
	case rival >= 0 && was != will:
		return "", inUse(file, others[rival].Address, next.Address, was != "")
	case was == "" && owner >= 0:
		return "", inUse(file, others[owner].Address, next.Address, false)
	case was == "":
		return "", yours(file, "exists already")
	case now == was && will == "":
		return Remove, nil
	case now == was:
		return Update, nil
	case will == was || will == "":
		return Keep, nil
	}
	return "", yours(file, "has local edits, and the source has changed it too")
}

// checkTwin refuses NAME.yaml beside NAME.yml, unless that is about to be removed.
func (p Project) checkTwin(file string, old Pin) error {
	other, ok := map[string]string{".yaml": ".yml", ".yml": ".yaml"}[path.Ext(file)]
	if !ok {
		return nil
	}
	twin := strings.TrimSuffix(file, path.Ext(file)) + other
	now, err := p.digestOf(twin)
	if err == nil && now != "" && now != old.Files[twin] {
		return yours(twin, "exists already")
	}
	return err
}

// Apply writes the lock last: after a crash, the same command finds the rest to do.
func (p Project) Apply(agreed *Plan) error {
	plan, err := p.Plan(agreed.offer)
	if err != nil {
		return err
	}
	if !slices.Equal(plan.Changes, agreed.Changes) {
		return errors.New("the project's files have changed meanwhile, so nothing was written. Try again")
	}
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, change := range plan.Changes {
		switch change.Action {
		case Add, Update:
			err = replace(root, change.File, plan.offer.Files[change.File].Content)
		case Remove:
			err = root.Remove(path.Join(checkpoint.Folder, change.File))
		case Keep:
		}
		if err != nil {
			return err
		}
	}
	data, err := json.MarshalIndent(lock{lockVersion, plan.pins}, "", "  ")
	if err != nil {
		return err
	}
	return replace(root, LockFile, append(data, '\n'))
}

func replace(root *os.Root, file string, content []byte) error {
	file = path.Join(checkpoint.Folder, file)
	if err := root.MkdirAll(path.Dir(file), 0o777); err != nil {
		return err
	}
	draft := path.Join(path.Dir(file), "."+rand.Text())
	defer func() { _ = root.Remove(draft) }() // It is gone, unless something failed.
	if err := root.WriteFile(draft, content, 0o666); err != nil {
		return err
	}
	return root.Rename(draft, file)
}
