package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
)

// Restore makes the project's files equal to a checkpoint. It saves them first,
// and returns that tree, so that whatever it undoes can be brought back.
func (s *Store) Restore(ctx context.Context, tree string) (undone string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if undone, err = s.snapshot(ctx); err != nil || undone == tree {
		return undone, err
	}
	d, err := s.diff(ctx, tree, undone)
	if err != nil {
		return "", err
	}
	if err := s.spareIgnored(ctx, undone, d.Changes); err != nil {
		return "", err
	}
	return undone, s.checkOut(ctx, tree)
}

// spareIgnored restores the ignore files, and forgets the files that only
// looked new because a rule was removed. Otherwise they would be deleted.
func (s *Store) spareIgnored(ctx context.Context, present string, changes []Change) error {
	rules := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return path.Base(c.Path) != ".gitignore" || c.Status == "A"
	})
	if len(rules) == 0 {
		return nil
	}
	tree, err := s.without(ctx, present, rules)
	if err == nil {
		err = s.checkOut(ctx, tree)
	}
	if err != nil {
		return err
	}
	ignored, err := s.list(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	if err != nil {
		return err
	}
	added := map[string]bool{}
	for _, c := range changes {
		added[c.Path] = c.Status == "A" && !strings.HasPrefix(c.Path, s.artifacts+"/")
	}
	return s.updateIndex(ctx, slices.DeleteFunc(ignored, func(file string) bool { return !added[file] }), "--force-remove")
}

func (s *Store) checkOut(ctx context.Context, tree string) error {
	s.tree, s.knownArtifacts = "", nil
	_, err := s.git(ctx, "read-tree", "--reset", "-u", tree)
	return err
}

// without returns the tree that is left when changes are taken back from tree.
func (s *Store) without(ctx context.Context, tree string, changes []Change) (string, error) {
	var entries strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&entries, "%s %s\t%s%s\x00", c.oldMode, c.oldID, s.repo.prefix, c.Path)
	}
	scratch := &Store{repo: s.repo, index: s.index + ".scratch"}
	if err := os.RemoveAll(scratch.index + ".lock"); err != nil {
		return "", err
	}
	if _, err := scratch.git(ctx, "read-tree", tree); err != nil {
		return "", err
	}
	cmd := scratch.command(ctx, "update-index", "--replace", "-z", "--index-info")
	cmd.Stdin = strings.NewReader(entries.String())
	if _, err := output(cmd); err != nil {
		return "", err
	}
	return scratch.git(ctx, "write-tree")
}

// RecoveryCommand is what a person types in the project's root to get a
// checkpoint's files back.
func (r *Repo) RecoveryCommand(tree string) string {
	git := "git"
	if r.private {
		git = fmt.Sprintf("git --git-dir=%q --work-tree=.", r.gitDir)
	}
	return fmt.Sprintf("%s archive %s | tar -x", git, tree)
}
