package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Restore makes the project's files equal to a checkpoint. It saves them first,
// and returns that tree, so that whatever it undoes can be brought back.
func (s *Store) Restore(ctx context.Context, tree string) (undone string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if undone, err = s.snapshotBefore(ctx, tree); err != nil || undone == tree {
		return undone, err
	}
	d, err := s.diff(ctx, tree, undone)
	if err != nil {
		return "", err
	}
	if err := s.spareIgnored(ctx, undone, d.Changes); err != nil {
		return "", err
	}
	if err = s.checkOut(ctx, tree); err == nil && s.isKept(tree) {
		s.tree = tree
	}
	return undone, err
}

// SnapshotBefore is Snapshot with the ignored files that restoring a tree would overwrite.
func (s *Store) SnapshotBefore(ctx context.Context, tree string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.snapshotBefore(ctx, tree)
}

func (s *Store) snapshotBefore(ctx context.Context, tree string) (string, error) {
	now, err := s.snapshot(ctx)
	if err != nil {
		return "", err
	}
	d, err := s.diff(ctx, tree, now)
	if err != nil {
		return "", err
	}
	var unsaved []string
	for _, c := range d.Changes {
		if c.Status == "D" && s.isFile(c.Path, nil) {
			unsaved = append(unsaved, c.Path)
		}
	}
	if len(unsaved) == 0 {
		return now, nil
	}
	return s.snapshot(ctx, unsaved...)
}

// spareIgnored restores the ignore files, and forgets the files that only
// looked new because a rule was removed. Otherwise they would be deleted.
func (s *Store) spareIgnored(ctx context.Context, present string, changes []Change) error {
	rules := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return !IsIgnoreFile(c.Path) || c.Status == "A"
	})
	if len(rules) == 0 {
		return nil
	}
	includedAnyway, err := s.listIgnored(ctx)
	if err != nil {
		return err
	}
	tree, err := s.without(ctx, present, rules)
	if err == nil {
		err = s.checkOut(ctx, tree)
	}
	if err != nil {
		return err
	}
	ignored, err := s.listIgnored(ctx)
	if err != nil {
		return err
	}
	added := map[string]bool{}
	for _, c := range changes {
		added[c.Path] = c.Status == "A" && !s.isArtifact(c.Path)
	}
	for _, file := range includedAnyway {
		added[file] = false
	}
	return s.updateIndex(ctx, slices.DeleteFunc(ignored, func(file string) bool { return !added[file] }), "--force-remove")
}

func (s *Store) checkOut(ctx context.Context, tree string) error {
	s.tree, s.knownArtifacts = "", nil
	_, err := s.git(ctx, "read-tree", "--reset", "-u", "--end-of-options", tree)
	return err
}

// without returns the tree that is left when changes are taken back from tree.
func (s *Store) without(ctx context.Context, tree string, changes []Change) (string, error) {
	var entries strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&entries, "%s %s\t%s%s\x00", c.oldMode, c.oldID, s.repo.prefix, c.Path)
	}
	scratch := &Store{repo: s.repo, index: s.index + ".scratch", env: s.env}
	if err := os.RemoveAll(scratch.index + ".lock"); err != nil {
		return "", err
	}
	if _, err := scratch.git(ctx, "read-tree", tree); err != nil {
		return "", err
	}
	if _, err := scratch.feed(ctx, entries.String(), "update-index", "--replace", "-z", "--index-info"); err != nil {
		return "", err
	}
	return scratch.git(ctx, "write-tree")
}

// Without returns tree with some of the changes that led to it taken back.
func (s *Store) Without(ctx context.Context, tree string, changes []Change) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(changes) == 0 {
		return tree, nil
	}
	result, err := s.without(ctx, tree, changes)
	if err == nil {
		err = s.keep(ctx, result)
	}
	return result, err
}

// MadeAfter reports whether a change was made after a moment that has passed,
// going by the file's time or, if it is gone, by its nearest folder's.
func (s *Store) MadeAfter(c Change, moment time.Time) bool {
	for file := c.Path; ; file = path.Dir(file) {
		if info, err := os.Lstat(filepath.Join(s.repo.Root, file)); err == nil || file == "." {
			return err == nil && info.ModTime().After(moment) && info.ModTime().Before(time.Now())
		}
	}
}

// Before returns what a changed file held before, or nil if it was not there.
func (s *Store) Before(ctx context.Context, c Change) ([]byte, error) {
	if c.Status == "A" {
		return nil, nil
	}
	content, err := output(s.command(ctx, "cat-file", "--end-of-options", "blob", c.oldID))
	return append([]byte{}, content...), err
}

// Read returns a file of a checkpoint, or nil if it has none by that name.
func (s *Store) Read(ctx context.Context, tree, file string) []byte {
	content, err := s.Before(ctx, Change{oldID: tree + ":" + path.Join(s.repo.prefix, file)})
	if err != nil {
		return nil
	}
	return content
}

// Recovery tells a person how to get back what was undone on the way from one checkpoint to another.
func (r *Repo) Recovery(undone, restored string) string {
	advice := "To get that back: " + r.recoveryCommand(undone, restored)
	if r.private {
		advice += "\nRun that in the project's root."
	}
	return advice
}

func (r *Repo) recoveryCommand(undone, restored string) string {
	// In a subfolder, git apply skips without a word whatever lies outside it.
	git, apply := "git", `git -C "$(git rev-parse --show-toplevel)" apply`
	if r.private {
		// Double quotes, because the log will have $HOME in place of the home folder.
		escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`", "!", `"'!'"`)
		git, apply = `git --git-dir="`+escape.Replace(r.gitDir)+`"`, "git apply"
	}
	return fmt.Sprintf("%s diff-tree -p --binary %.12s %.12s | %s", git, restored, undone, apply)
}
