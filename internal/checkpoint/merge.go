package checkpoint

import (
	"context"
	"errors"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// Merge is one line of work put on top of another.
type Merge struct {
	// Tree has all of the other's work, and never a conflict marker.
	Tree string
	// Clashes is empty if Tree has all of both. Otherwise it has the files that
	// both changed, and Tree has the other's version of those.
	Clashes []string
	// LeftOut is the changes that were made to them.
	LeftOut *Diff
}

// CanMerge returns an error if this git cannot merge without a working tree.
func (r *Repo) CanMerge(ctx context.Context) error {
	usage, _ := r.command(ctx, "merge-tree", "-h").CombinedOutput() // Showing the usage is a failure.
	if !strings.Contains(string(usage), "write-tree") {
		return errors.New("branches that work side by side need git 2.38 or later. Upgrade git, or use max_parallel: 1")
	}
	return nil
}

// Merge puts the changes from base to work on top of onto. It touches no file.
func (s *Store) Merge(ctx context.Context, base, work, onto string) (Merge, error) {
	ancestor, err := s.commitTree(ctx, base, "")
	if err != nil {
		return Merge{}, err
	}
	ours, err1 := s.commitTree(ctx, onto, ancestor)
	theirs, err2 := s.commitTree(ctx, work, ancestor)
	if err := errors.Join(err1, err2); err != nil {
		return Merge{}, err
	}
	cmd := s.command(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	out, err := cmd.Output()
	fields := records(string(out))
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 && len(fields) > 0 {
		return s.mergeAround(ctx, base, work, onto, fields[1:])
	} else if ok {
		return Merge{}, errors.New("git merge-tree: " + strings.TrimSpace(string(exit.Stderr)))
	} else if err != nil {
		return Merge{}, err
	}
	return Merge{Tree: fields[0]}, s.keep(ctx, fields[0])
}

// mergeAround takes only the changes to files that onto has left alone.
func (s *Store) mergeAround(ctx context.Context, base, work, onto string, conflicts []string) (Merge, error) {
	others, err1 := s.Changes(ctx, base, onto)
	// Taking back the way from work to base is making the work's changes.
	own, err2 := s.Changes(ctx, work, base)
	made, err3 := s.Changes(ctx, base, work)
	if err := errors.Join(err1, err2, err3); err != nil {
		return Merge{}, err
	}
	taken, folders := Paths{}, Paths{}
	for _, change := range others {
		conflicts = append(conflicts, change.Path)
	}
	for _, file := range conflicts {
		taken[file], taken[file+"/"] = true, true
		for dir := path.Dir(file); dir != "." && dir != ".."; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	clashes := func(c Change) bool { return taken.Hold(c.Path) || folders[c.Path] }
	var m Merge
	for _, change := range made {
		if clashes(change) {
			m.Clashes = append(m.Clashes, change.Path)
		}
	}
	if len(m.Clashes) == 0 {
		m.Clashes = conflicts
	}
	m.Tree, err1 = s.Without(ctx, onto, slices.DeleteFunc(own, clashes))
	leftOut, err2 := s.Without(ctx, work, slices.DeleteFunc(made, clashes))
	if err := errors.Join(err1, err2); err != nil {
		return Merge{}, err
	}
	m.LeftOut, err1 = s.Diff(ctx, base, leftOut)
	return m, err1
}
