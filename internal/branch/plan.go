package branch

import (
	"context"
	"path/filepath"
	"slices"
)

// plan is what a commit does to HEAD and to the user's index.
type plan struct {
	Head, Index []change
	// Flags holds, by update-index option, the paths that must get it back.
	Flags   map[string][]string
	LeftOut []string
}

// plan works out how the difference between two trees goes onto the commit
// parent. It changes nothing of the user's.
func (w workspace) plan(ctx context.Context, parent, from, to string) (plan, error) {
	changes, err := w.diff(ctx, from, to)
	if err != nil || len(changes) == 0 {
		return plan{}, err
	}
	head, err := w.readTree(ctx, parent)
	if err != nil {
		return plan{}, err
	}
	staged, err := w.readIndex(ctx)
	if err != nil {
		return plan{}, err
	}
	ignored, err := w.ignoredIn(ctx, to)
	if err != nil {
		return plan{}, err
	}

	var p plan
	for _, c := range changes {
		if w.inOtherRepository(c.Path, head, staged.files) {
			p.LeftOut = append(p.LeftOut, c.Path)
			continue
		}
		current := head[c.Path]
		if ignored[c.Path] && current.absent() && staged.files[c.Path].absent() {
			continue
		}
		switch result, ok, err := w.replay(ctx, c, current); {
		case err != nil:
			return plan{}, err
		case !ok:
			p.LeftOut = append(p.LeftOut, c.Path)
		case result != current:
			p.Head = append(p.Head, change{c.Path, current, result})
		}
	}
	var blocked []string
	p.Head, blocked = head.fit(p.Head)
	p.LeftOut = append(p.LeftOut, blocked...)
	slices.Sort(p.LeftOut)

	p.Index, err = w.planIndex(ctx, staged, p.Head)
	p.Flags = staged.flagsOf(p.Index)
	return p, err
}

// ignoredIn returns the files of a tree that match the ignore rules. Unlike
// check-ignore, this takes any name, whatever is at that path now.
func (w workspace) ignoredIn(ctx context.Context, tree string) (map[string]bool, error) {
	scratch, err := w.scratchIndex(ctx, tree)
	if err != nil {
		return nil, err
	}
	paths, err := scratch.list(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	ignored := make(map[string]bool, len(paths))
	for _, file := range paths {
		ignored[file] = true
	}
	return ignored, err
}

func (c checkout) inOtherRepository(file string, head, staged files) bool {
	for folder := range parents(file) {
		if head[folder].submodule() || staged[folder].submodule() {
			return true
		}
		// A folder that has become a symlink may point at a repository.
		if full := filepath.Join(c.dir, folder); isFolder(full) && exists(filepath.Join(full, ".git")) {
			return true
		}
	}
	return false
}
