package checkpoint

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"sync"
)

// Worktree is a folder in which one of a run's branches works, and its checkpoints.
// It is a git worktree whose HEAD is the tree that the branch started from, so
// `git diff` there shows the branch's own work. No checkpoint depends on that.
type Worktree struct {
	*Store
	// admin is git's folder for it.
	admin string
}

// registry guards git's list of worktrees, which `git worktree add` cannot read while it changes.
var registry sync.Mutex

// Worktree returns the one at folder, which need not exist, with its index in
// dir. The folder's name must be unique in the repository.
func (s *Store) Worktree(folder, dir string) *Worktree {
	repo := *s.repo
	repo.workTree, repo.Root = folder, repo.RootIn(folder)
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Worktree{
		Store: &Store{repo: &repo, index: filepath.Join(dir, "index"), history: s.history, artifacts: s.artifacts, env: s.env, private: maps.Clone(s.private)},
		admin: filepath.Join(s.repo.commonDir(), "worktrees", filepath.Base(folder)),
	}
}

// RootIn returns where the project is in a worktree of its repository.
func (r *Repo) RootIn(folder string) string { return filepath.Join(folder, r.prefix) }

// Repo returns the project as it is in the worktree.
func (w *Worktree) Repo() *Repo { return w.repo }

// Exists reports whether there are files to take checkpoints of.
func (w *Worktree) Exists() bool { return isFolder(w.repo.Root) && isFolder(filepath.Dir(w.index)) }

// Registered reports whether git knows the worktree.
func (w *Worktree) Registered() bool { return isFolder(w.admin) }

// Unlock clears the lock that a git which died with the run has left.
func (w *Worktree) Unlock() error {
	return errors.Join(os.RemoveAll(w.index+".lock"), os.RemoveAll(filepath.Join(w.admin, "index.lock")), os.RemoveAll(filepath.Join(w.admin, "HEAD.lock")))
}

// own is for commands on the worktree's own HEAD and index.
func (w *Worktree) own() *Store {
	repo := *w.repo
	repo.gitDir = w.admin
	return &Store{repo: &repo, index: filepath.Join(w.admin, "index"), env: w.env}
}

// Create makes the worktree anew, holding tree. main is the run's own Store.
func (w *Worktree) Create(ctx context.Context, main *Store, tree string) error {
	if err := errors.Join(w.Remove(), os.MkdirAll(filepath.Dir(w.index), 0o700)); err != nil {
		return err
	}
	whole, err := main.surroundings(ctx, tree, w.index)
	if err != nil {
		return err
	}
	head, _ := main.git(ctx, "rev-parse", "-q", "--verify", "HEAD") // A new repository has none.
	commit, err := main.commitTree(ctx, whole, head)
	if err != nil {
		return err
	}
	registry.Lock()
	_, err = main.git(ctx, "worktree", "add", "-q", "--detach", "--no-checkout", "--", w.repo.workTree, commit)
	registry.Unlock()
	if err = errors.Join(err, os.MkdirAll(w.repo.Root, 0o777)); err != nil {
		return err
	}
	own := w.own()
	if err := own.checkOut(ctx, whole); err != nil {
		return err
	}
	if whole == tree {
		w.tree = tree
		return copyKeepingTime(own.index, w.index)
	}
	if err := w.seed(ctx, own.index); err != nil {
		return err
	}
	return w.Reset(ctx, tree, tree)
}

// surroundings returns tree for a project that is a whole repository. A project in
// a subfolder may need the files around it, and gets the repository's as they are now.
func (s *Store) surroundings(ctx context.Context, tree, scratchIndex string) (string, error) {
	if s.repo.prefix == "" {
		return tree, nil
	}
	repo := *s.repo
	repo.Root, repo.prefix = repo.workTree, ""
	whole := &Store{repo: &repo, index: scratchIndex, env: s.env}
	if err := whole.seed(ctx, repo.userIndex()); err != nil {
		return "", err
	}
	return whole.Snapshot(ctx)
}

// Reset makes the worktree hold tree, with head as its HEAD. Files that git ignores stay.
func (w *Worktree) Reset(ctx context.Context, head, tree string) error {
	own := w.own()
	moved := make(chan error)
	go func() { moved <- own.moveHead(ctx, head) }()
	_, err := w.Restore(ctx, tree)
	return errors.Join(err, <-moved)
}

// moveHead commits tree as the project's files, beside those around it.
func (s *Store) moveHead(ctx context.Context, tree string) (err error) {
	if prefix := s.repo.prefix; prefix != "" {
		_, err1 := s.git(ctx, "rm", "-r", "-q", "-f", "--cached", "--ignore-unmatch", ".")
		_, err2 := s.git(ctx, "read-tree", "-i", "--prefix="+prefix, tree+":"+prefix)
		tree, err = s.git(ctx, "write-tree")
		err = errors.Join(err1, err2, err)
	} else {
		_, err = s.git(ctx, "read-tree", "-i", "--reset", tree)
	}
	if err != nil {
		return err
	}
	commit, err := s.commitTree(ctx, tree, "HEAD")
	if err == nil {
		_, err = s.git(ctx, "update-ref", "--no-deref", "HEAD", commit)
	}
	return err
}

// Remove deletes the worktree, whatever state it is in. Its checkpoints stay.
func (w *Worktree) Remove() error {
	err := os.RemoveAll(w.repo.workTree)
	registry.Lock()
	defer registry.Unlock()
	w.tree, w.knownArtifacts = "", nil
	if err = errors.Join(err, os.RemoveAll(w.admin)); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Dir(w.index))
}
