package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Signature is who makes a commit, and when. Equal ones give equal commits.
type Signature struct {
	// Name and Email are empty for ralphflow's own.
	Name, Email string
	When        time.Time
}

// User returns who git would name as an author here and now, which may be nobody.
func (r *Repo) User(ctx context.Context) (user Signature) {
	ident, _ := r.ask(ctx, "var", "GIT_AUTHOR_IDENT")
	user.Name, ident, _ = strings.Cut(ident, " <")
	user.Email, _, _ = strings.Cut(ident, ">")
	user.When = time.Now()
	return user
}

// commitAs takes "" for no parent.
func (s *Store) commitAs(ctx context.Context, by Signature, message, tree, parent string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign"}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	cmd := s.command(ctx, append(args, "--end-of-options", tree)...)
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		if cmd.Env = append(cmd.Env, fmt.Sprintf("%s_DATE=@%d +0000", role, by.When.Unix())); by.Name != "" {
			cmd.Env = append(cmd.Env, role+"_NAME="+by.Name, role+"_EMAIL="+by.Email)
		}
	}
	cmd.Stdin = strings.NewReader(message)
	out, err := output(cmd)
	return strings.TrimSpace(out), err
}

// Graft commits the changes between two trees on top of a commit, and moves no ref. It returns that
// same commit if none is left: deliverables stay out, and so do the files of submodules, which it names.
func (s *Store) Graft(ctx context.Context, onto, from, to, message string, by Signature) (commit string, leftOut []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Taking back the way from to to from is making the changes.
	changes, err := s.Changes(ctx, to, from)
	entries, listErr := s.list(ctx, "ls-tree", "-r", "-z", onto)
	if err = errors.Join(err, listErr); err != nil {
		return "", nil, err
	}
	submodules := Paths{}
	for _, entry := range entries {
		if fields, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(fields, gitlinkMode) {
			submodules[path+"/"] = true
		}
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool {
		if submodules.Hold(c.Path) {
			leftOut = append(leftOut, c.Path)
		}
		return submodules.Hold(c.Path+"/") || isEngineFile(c.Path) || strings.HasPrefix(c.Path, Folder+"/artifacts/")
	})
	if len(changes) == 0 {
		return onto, leftOut, nil
	}
	tree, err := s.without(ctx, onto, changes)
	if err == nil {
		commit, err = s.commitAs(ctx, by, message, tree, onto)
	}
	return commit, leftOut, err
}

// Pack makes a commit of the repository as a clone would have it, with the project's uncommitted
// changes on top of HEAD, and has the Store's checkpoints begin there. It reports whether there were any.
func (s *Store) Pack(ctx context.Context, by Signature) (base string, dirty bool, err error) {
	head, _ := s.git(ctx, "rev-parse", "-q", "--verify", "HEAD^{commit}")
	if head == "" {
		empty, err := s.feed(ctx, "", "mktree")
		if err == nil {
			head, err = s.commitAs(ctx, by, "Begin", empty, "")
		}
		if err != nil {
			return "", false, err
		}
	}
	now, err := s.KeepCommittable(ctx)
	if err != nil {
		return "", false, err
	}
	if base, _, err = s.Graft(ctx, head, head, now, "Uncommitted changes that the run started from", by); err != nil {
		return "", false, err
	}
	s.BeginAt(base)
	return base, base != head, nil
}
