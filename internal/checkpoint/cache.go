package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// OpenCache returns a repository in dir that only holds objects, for runs that are
// performed here and started elsewhere. The folders that it lent before must be gone.
func OpenCache(ctx context.Context, dir string, env []string) (*Repo, error) {
	r := &Repo{Root: dir, workTree: dir, gitDir: filepath.Join(dir, ".git"), env: env}
	// Any lock was left by a git that died with the last worker.
	unlock := func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".lock") {
			return os.Remove(path)
		}
		return nil
	}
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.RemoveAll(filepath.Join(r.gitDir, "worktrees")), filepath.WalkDir(filepath.Join(r.gitDir, "refs"), unlock)); err != nil {
		return nil, err
	}
	_, err := r.reader().git(ctx, "init", "-q", "--template=")
	return r, err
}

// Lend checks a commit out in a new folder, and returns the root of the project that is at prefix in it.
func (r *Repo) Lend(ctx context.Context, folder, commit, prefix string) (string, error) {
	registry.Lock()
	defer registry.Unlock()
	root := filepath.Join(folder, prefix)
	if _, err := r.reader().git(ctx, "update-ref", "refs/heads/cached", commit); err != nil {
		return "", err
	}
	if _, err := r.ask(ctx, "worktree", "add", "-q", "--detach", "--", folder, commit); err != nil {
		return "", err
	}
	return root, os.MkdirAll(filepath.Join(root, Folder), 0o777)
}

// Reclaim removes a folder that was lent for a run, and lets git forget that run.
func (r *Repo) Reclaim(ctx context.Context, folder, run string) error {
	registry.Lock()
	defer registry.Unlock()
	deletions, err := output(r.reader().command(ctx, "for-each-ref", "--format=delete %(refname)", sharedPrefix+run, refPrefix+run, "refs/heads/*/"+run))
	if err == nil {
		_, err = r.reader().feed(ctx, deletions, "update-ref", "--stdin")
	}
	err = errors.Join(err, os.RemoveAll(folder), os.RemoveAll(filepath.Join(r.gitDir, "worktrees", filepath.Base(folder))))
	_, gcErr := r.reader().git(ctx, "gc", "--auto", "--quiet")
	return errors.Join(err, gcErr)
}

// Prefix is the project's folder within its repository: empty, or ending in a slash.
func (r *Repo) Prefix() string { return r.prefix }

// KeepFolder saves the files of a folder that is outside the project, and returns their tree.
func (s *Store) KeepFolder(ctx context.Context, folder string) (tree string, err error) {
	err = s.repo.inFolder(folder, func(there *Store) error {
		if _, err = there.git(ctx, "add", "-A", "-f"); err == nil {
			tree, err = there.git(ctx, "write-tree")
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return tree, s.keep(ctx, tree)
}

// Extract writes what a tree has at a path of the project, or with none all of it,
// into a folder. It removes no file, and does nothing if there is no such path.
func (r *Repo) Extract(ctx context.Context, tree, path, folder string) error {
	if path != "" {
		if tree, _ = r.reader().git(ctx, "rev-parse", "-q", "--verify", tree+":"+r.prefix+path); tree == "" {
			return nil
		}
	}
	return r.inFolder(folder, func(there *Store) error { return there.checkOut(ctx, tree) })
}

func (r *Repo) inFolder(folder string, use func(*Store) error) error {
	dir, err := os.MkdirTemp("", "ralphflow-index-")
	if err = errors.Join(err, os.MkdirAll(folder, 0o777)); err != nil {
		return err
	}
	there := &Store{repo: &Repo{Root: folder, workTree: folder, gitDir: r.gitDir, env: r.env}, index: filepath.Join(dir, "index")}
	return errors.Join(use(there), os.RemoveAll(dir))
}
