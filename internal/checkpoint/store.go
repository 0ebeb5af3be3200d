package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Store holds the checkpoints of one run. It is safe for concurrent use, but
// only one process may have a run's Store open.
type Store struct {
	repo  *Repo
	index string
	// history is nil where trees are not kept.
	history *history
	// artifacts belongs to the tree even where git ignores it.
	artifacts string
	// env is added to git's environment.
	env []string

	mu sync.Mutex
	// tree is what the index holds, or empty if that is not known.
	tree string
	// knownArtifacts are the artifacts that the index is known to hold.
	knownArtifacts map[string]bool
	lastDiff       *Diff
	// private is what git has ignored whenever the files were the user's.
	private Paths
}

// Open prepares the checkpoints of a run, keeping its index in dir. artifacts
// is a slash-separated folder in the project. Git gets env as well.
func (r *Repo) Open(ctx context.Context, run, dir, artifacts string, env ...string) (*Store, error) {
	s := &Store{repo: r, index: filepath.Join(dir, "index"), history: &history{ref: refPrefix + run, kept: map[string]bool{}}, artifacts: artifacts, env: env}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := r.initPrivate(ctx); err != nil {
		return nil, err
	}
	// Any lock was left by a git that died with the run.
	for _, lock := range []string{s.index + ".lock", filepath.Join(r.commonDir(), s.history.ref+".lock")} {
		if err := os.Remove(lock); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	err := s.readPrivate()
	if err != nil {
		return nil, err
	}
	if s.history.commit, err = s.git(ctx, "for-each-ref", "--format=%(objectname)", s.history.ref); err != nil {
		return nil, err
	}
	if _, err = os.Stat(s.index); s.history.commit != "" && err == nil {
		return s, nil
	}
	return s, s.seed(ctx, r.userIndex())
}

func (r *Repo) userIndex() string { return filepath.Join(r.gitDir, "index") }

func (r *Repo) initPrivate(ctx context.Context) (err error) {
	if r.private {
		_, err = r.ask(ctx, "init", "-q", "--bare", "--template=", r.gitDir)
	}
	return err
}

// seed starts from a copy of the user's index, which knows the tracked files
// that .gitignore matches and saves hashing the rest.
func (s *Store) seed(ctx context.Context, index string) error {
	if err := copyKeepingTime(index, s.index); err != nil {
		return err
	}
	// The whole repository's entries, with paths that start at the project.
	entries, err := s.list(ctx, "ls-files", "-z", "-v", "--stage", "--", ":/")
	if err != nil {
		return err
	}
	var drop, reread []string
	for _, entry := range entries {
		fields, path, _ := strings.Cut(entry, "\t")
		switch {
		case strings.HasPrefix(path, "../"), isEngineFile(path), strings.HasPrefix(fields[2:], gitlinkMode):
			drop = append(drop, path)
		case fields[0] != 'H' && s.isFile(path, nil):
			// Unmerged, or flagged so that git would not look at it.
			drop, reread = append(drop, path), append(reread, path)
		case !strings.HasSuffix(fields, " 0"):
			drop = append(drop, path)
		}
	}
	if err := s.updateIndex(ctx, drop, "--force-remove"); err != nil {
		return err
	}
	if err := s.updateIndex(ctx, reread, "--add"); err != nil {
		return err
	}
	_, err = s.git(ctx, "update-index", "-q", "--refresh")
	return err
}

const (
	// Without runs/, git would take a run's branch, ralphflow/RUN, for this ref.
	refPrefix   = "refs/ralphflow/runs/"
	gitlinkMode = "160000"
)

// engineFolders are written by ralphflow itself, and so are no part of a tree.
var engineFolders = []string{Folder + "/runs/", Folder + "/memory/"}

func isEngineFile(path string) bool {
	for _, folder := range engineFolders {
		if strings.Contains("/"+path, "/"+folder) {
			return true
		}
	}
	return false
}

// copyKeepingTime copies an index. Git compares its time with its entries' to
// tell which of them it can trust.
func copyKeepingTime(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(to)
	}
	data, readErr := os.ReadFile(from)
	if err = errors.Join(err, readErr); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// Runs lists the runs of the whole repository that have checkpoints, oldest first.
func (r *Repo) Runs(ctx context.Context) ([]string, error) {
	out, err := r.reader().git(ctx, "for-each-ref", "--format=%(refname:lstrip=3)", refPrefix)
	return strings.Fields(out), err
}

// Drop gives up the checkpoints of a run that was opened on dir.
func (r *Repo) Drop(ctx context.Context, run, dir string) error {
	_, err := r.reader().git(ctx, "update-ref", "-d", refPrefix+run)
	return errors.Join(err, os.RemoveAll(filepath.Join(dir, "index")), os.RemoveAll(filepath.Join(dir, "index.scratch")),
		os.RemoveAll(filepath.Join(dir, "index"+privateSuffix)))
}

// reader is a Store for commands that need no index.
func (r *Repo) reader() *Store { return &Store{repo: r, index: filepath.Join(r.Home(), "no-index")} }
