package checkpoint

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/protect"
)

// IsIgnoreFile reports whether a file holds ignore rules.
func IsIgnoreFile(file string) bool { return path.Base(file) == ".gitignore" }

func (s *Store) isArtifact(file string) bool {
	return s.artifacts != "" && (strings.HasPrefix(file, s.artifacts+"/") || slices.Contains(ConfigFiles, file))
}

// listIgnored returns the files of the index that a rule ignores.
func (s *Store) listIgnored(ctx context.Context) ([]string, error) {
	return s.list(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
}

// forgetIgnored drops the files that were saved before a rule came to ignore
// them, such as a new project's build output. Tracked files stay, as in git.
func (s *Store) forgetIgnored(ctx context.Context) error {
	ignored, err := s.listIgnored(ctx)
	if err != nil || len(ignored) == 0 {
		return err
	}
	users := &Store{repo: s.repo, index: s.repo.userIndex(), env: s.env}
	tracked, err := users.listIgnored(ctx)
	if err != nil {
		return err
	}
	return s.updateIndex(ctx, slices.DeleteFunc(ignored, func(file string) bool {
		_, isTracked := slices.BinarySearch(tracked, file)
		return isTracked || s.isArtifact(file)
	}), "--force-remove")
}

// Ignored lists what git ignores and the tree lacks. A folder that is ignored
// whole stands for all in it, and ends in a slash.
func (s *Store) Ignored(ctx context.Context) ([]string, error) {
	entries, err := s.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return slices.DeleteFunc(entries, func(entry string) bool { return strings.HasPrefix(entry, Folder+"/") }), err
}

// IgnoredBy returns, for each ignored path, the project's file that has the
// rule. It is "" for a rule from anywhere else.
func (s *Store) IgnoredBy(ctx context.Context, paths []string) (map[string]string, error) {
	cmd := s.command(ctx, "check-ignore", "-z", "--stdin", "--verbose", "--no-index")
	// A leading "./" keeps a colon in a name from being read as magic.
	cmd.Stdin = strings.NewReader("./" + strings.Join(paths, "\x00./") + "\x00")
	out, err := cmd.Output()
	if cmd.ProcessState != nil && cmd.ProcessState.ExitCode() == 1 {
		err = nil // None of them is.
	}
	sources := map[string]string{}
	for record := range slices.Chunk(strings.Split(string(out), "\x00"), 4) {
		if len(record) == 4 && IsIgnoreFile(record[0]) && !filepath.IsAbs(record[0]) {
			sources[strings.TrimPrefix(record[3], "./")] = strings.TrimPrefix(record[0], s.repo.prefix)
		}
	}
	return sources, err
}

// KeepCommittable saves the tree that a clone would have if everything were
// committed now. Unlike a checkpoint, it has no ignored deliverables.
func (s *Store) KeepCommittable(ctx context.Context) (tree string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err = s.repo.Scratch(ctx, func(scratch *Store, _ string) (err error) {
		tree, err = scratch.Snapshot(ctx)
		return err
	})
	if err == nil && tree != s.tree {
		err = s.keep(ctx, tree)
	}
	return tree, err
}

// KeepProof saves the tree that a run's pass is about: the committable one without caches,
// which tests rewrite and people may or may not commit.
func (s *Store) KeepProof(ctx context.Context) (string, error) {
	tree, err := s.KeepCommittable(ctx)
	if err != nil {
		return "", err
	}
	return s.WithoutCaches(ctx, tree)
}

// WithoutCaches returns a tree without the by-products of running tools.
func (s *Store) WithoutCaches(ctx context.Context, tree string) (string, error) {
	empty, err := s.feed(ctx, "", "mktree")
	if err != nil {
		return "", err
	}
	files, err := s.Changes(ctx, empty, tree)
	if err != nil {
		return "", err
	}
	return s.Without(ctx, tree, slices.DeleteFunc(files, func(c Change) bool { return !protect.IsCache(c.Path) }))
}

// Scratch lends a Store that belongs to no run and keeps nothing, with its folder.
func (r *Repo) Scratch(ctx context.Context, use func(s *Store, dir string) error) (err error) {
	dir, err := os.MkdirTemp("", "ralphflow-scratch-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	s := &Store{repo: r, index: filepath.Join(dir, "index")}
	if err := errors.Join(r.initPrivate(ctx), s.seed(ctx, r.userIndex())); err != nil {
		return err
	}
	return use(s, dir)
}
