package checkpoint

import (
	"context"
	"sync"
)

// history is a run's ref, which its Store shares with those of its branches.
type history struct {
	mu          sync.Mutex
	ref, commit string
	// kept has the trees that this process has put on it.
	kept map[string]bool
	// pushed says that a remote keeps the commits, so that they need no ref here.
	pushed bool
}

// keep puts a tree on the run's ref, safe from git's garbage collection.
func (s *Store) keep(ctx context.Context, tree string) error {
	h := s.history
	if h == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.kept[tree] {
		return nil
	}
	commit, err := s.commitTree(ctx, tree, h.commit)
	if err != nil {
		return err
	}
	if !h.pushed {
		_, err = s.git(ctx, "update-ref", h.ref, commit)
	}
	if err == nil {
		h.commit, h.kept[tree] = commit, true
	}
	return err
}

func (s *Store) isKept(tree string) bool {
	if s.history == nil {
		return false
	}
	s.history.mu.Lock()
	defer s.history.mu.Unlock()
	return s.history.kept[tree]
}

// commitTree takes "" for no parent.
func (s *Store) commitTree(ctx context.Context, tree, parent string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "ralphflow checkpoint"}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	return s.git(ctx, append(args, "--end-of-options", tree)...)
}

// Head is the commit that has all the checkpoints so far behind it.
func (s *Store) Head() string {
	s.history.mu.Lock()
	defer s.history.mu.Unlock()
	return s.history.commit
}

// BeginAt starts the checkpoints over, as descendants of a commit, for a Remote to Share.
// That then sends only what differs from the commit.
func (s *Store) BeginAt(commit string) {
	s.history.mu.Lock()
	defer s.history.mu.Unlock()
	s.history.commit, s.history.kept, s.history.pushed, s.tree = commit, map[string]bool{}, true, ""
}

// AssumeKept spares trees that another ref holds from being put on the run's.
func (s *Store) AssumeKept(trees ...string) {
	s.history.mu.Lock()
	defer s.history.mu.Unlock()
	for _, tree := range trees {
		s.history.kept[tree] = true
	}
}
