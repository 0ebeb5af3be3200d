package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	sharedPrefix = "refs/ralphflow/cluster/"
	probeTime    = 20 * time.Second
	// transferTime is for a first fetch of a large repository.
	transferTime = 30 * time.Minute
)

// Remote is the repository through which a run's checkpoints travel between machines.
// Each process pushes to refs of its own, so none can overwrite what another has made.
// It is safe for concurrent use.
type Remote struct {
	repo     *Repo
	url, run string

	fetching, pushing sync.Mutex
	// pushed is the commit that each ref was last set to.
	pushed map[string]string
}

// Remote returns a run's place in the repository at url. It contacts nothing.
func (r *Repo) Remote(url, run string) *Remote {
	return &Remote{repo: r, url: url, run: run, pushed: map[string]string{}}
}

// ResolveRemote turns a remote's name or a path into what means the same on other machines.
func (r *Repo) ResolveRemote(ctx context.Context, name string) (string, error) {
	if r.private {
		return "", errors.New("a run on a cluster comes back as a branch, and this project is no git repository. Run `git init` in it")
	}
	address, err := r.ask(ctx, "ls-remote", "--get-url", "--", name)
	if address = strings.TrimSpace(address); err != nil {
		return "", err
	}
	if holdsCredentials(address) {
		return "", errors.New("the remote's address holds a user or a token, which would be stored in Temporal. Name it without, and give each machine a git credential helper")
	}
	if strings.Contains(address, ":") {
		return address, nil
	}
	if address != name && !filepath.IsAbs(address) {
		address = filepath.Join(r.workTree, address)
	}
	if _, err := os.Stat(address); err != nil {
		return "", fmt.Errorf("%q is no remote of this repository, and no folder. Name one that every worker can reach: --remote URL", name)
	}
	return filepath.Abs(address)
}

// holdsCredentials does not use net/url, which refuses passwords that git takes.
func holdsCredentials(address string) bool {
	scheme, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndex(authority, "@")
	return at >= 0 && (strings.Contains(authority[:at], ":") || strings.HasPrefix(strings.ToLower(scheme), "http"))
}

// Probe finds out quickly whether the remote answers.
func (m *Remote) Probe(ctx context.Context) error {
	return m.contact(ctx, probeTime, "ls-remote", "--", m.url, "HEAD")
}

func (m *Remote) contact(ctx context.Context, patience time.Duration, args ...string) error {
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	cmd := m.repo.command(ctx, args...)
	var said bytes.Buffer
	cmd.Env, cmd.Stderr, cmd.WaitDelay = append(cmd.Env, "GIT_TERMINAL_PROMPT=0"), &said, time.Second
	err := cmd.Start()
	if err == nil {
		defer context.AfterFunc(waiting, func() { terminate(cmd) })()
		defer TellIfSlow(ctx, fmt.Sprintf("waiting for git %s with the remote %s, for up to %s", args[0], m.url, patience))()
		err = cmd.Wait()
	}
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // A shared ssh connection keeps the pipe open.
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case waiting.Err() != nil:
		said.WriteString("no answer within " + patience.String())
	}
	return fmt.Errorf("git %s failed for the remote %s: %s\nEvery machine must be able to fetch from it and push to it without being asked for anything",
		args[0], m.url, bytes.TrimSpace(said.Bytes()))
}

func (m *Remote) ref(name string) string { return sharedPrefix + m.run + "/" + name }

// Fetch brings all that has been pushed for the run.
func (m *Remote) Fetch(ctx context.Context) error {
	m.fetching.Lock()
	defer m.fetching.Unlock()
	return m.fetch(ctx, "+"+m.ref("*")+":"+m.ref("*"))
}

func (m *Remote) fetch(ctx context.Context, refspec string) error {
	return m.contact(ctx, transferTime, fetchArgs(m.url, refspec)...)
}

func fetchArgs(from, refspec string) []string {
	return []string{"fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", "--", from, refspec}
}

// FetchBranch makes or advances a local branch. It never drops a commit of the user's.
func (m *Remote) FetchBranch(ctx context.Context, branch string) error {
	// A ref in between tells a remote that fails from a branch that cannot be moved, or need not be.
	ref, theirs := "refs/heads/"+branch, m.ref("branch")
	if err := m.fetch(ctx, "+"+ref+":"+theirs); err != nil {
		return err
	}
	if _, lacks := m.repo.ask(ctx, "merge-base", "--is-ancestor", theirs, ref); lacks == nil {
		return nil
	}
	if _, err := m.repo.ask(ctx, fetchArgs(m.repo.gitDir, theirs+":"+ref)...); err != nil {
		return fmt.Errorf("the branch here is checked out, has commits of your own, or cannot be made: %w\nTo take the work into the branch that you are on: git merge %s", err, theirs)
	}
	return nil
}

// Need fetches unless all the objects are here. Empty ids are passed over.
func (m *Remote) Need(ctx context.Context, ids ...string) error {
	// During a fetch, a tree can be here before its files are.
	m.fetching.Lock()
	defer m.fetching.Unlock()
	cmd := m.repo.command(ctx, "cat-file", "--batch-check")
	cmd.Stdin = strings.NewReader(strings.Join(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "" }), "\n"))
	if out, err := output(cmd); err != nil || !strings.Contains(out, " missing") {
		return err
	}
	return m.fetch(ctx, "+"+m.ref("*")+":"+m.ref("*"))
}

// Share pushes the checkpoints that a Store has made, under a name that only this process uses.
func (m *Remote) Share(ctx context.Context, s *Store, name string) error {
	m.pushing.Lock()
	defer m.pushing.Unlock()
	return m.push(ctx, s.Head(), m.ref(name))
}

// Withdraw deletes what was shared under a name.
func (m *Remote) Withdraw(ctx context.Context, name string) error {
	return m.contact(ctx, probeTime, "push", "-q", "--no-signed", "--", m.url, ":"+m.ref(name))
}

// PushBranch makes or advances a branch, and returns its tip. The remote refuses a commit that would
// drop others. If the tip has the commit's parent and tree, it is an earlier try's, and stands for it.
func (m *Remote) PushBranch(ctx context.Context, commit, branch string) (tip string, err error) {
	m.pushing.Lock()
	defer m.pushing.Unlock()
	ref := "refs/heads/" + branch
	if err = m.push(ctx, commit, ref); err == nil || m.fetch(ctx, "+"+ref+":"+ref) != nil {
		return commit, err
	}
	s := m.repo.reader()
	ours, _ := s.git(ctx, "rev-parse", commit+"^{tree}", commit+"^@")
	if theirs, unread := s.git(ctx, "rev-parse", ref+"^{tree}", ref+"^@"); unread != nil || theirs != ours {
		return commit, err
	}
	return s.git(ctx, "rev-parse", ref)
}

func (m *Remote) push(ctx context.Context, commit, ref string) error {
	if m.pushed[ref] == commit {
		return nil
	}
	err := m.contact(ctx, transferTime, "push", "-q", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", m.url, commit+":"+ref)
	if err == nil {
		m.pushed[ref] = commit
	}
	return err
}

// Put stores data under a name, for good. Storing the same again changes nothing.
func (m *Remote) Put(ctx context.Context, name string, data []byte) error {
	s := m.repo.reader()
	blob, err := s.feed(ctx, string(data), "hash-object", "-w", "--stdin")
	if err != nil {
		return err
	}
	tree, err := s.feed(ctx, "100644 blob "+blob+"\tdata\n", "mktree")
	if err != nil {
		return err
	}
	commit, err := s.commitAs(ctx, Signature{When: time.Unix(0, 0)}, name, tree, "")
	if err != nil {
		return err
	}
	m.pushing.Lock()
	defer m.pushing.Unlock()
	return m.push(ctx, commit, m.ref(name))
}

// Names lists in order what has been Put and fetched, of the names that have a prefix.
func (m *Remote) Names(ctx context.Context, prefix string) ([]string, error) {
	out, err := m.repo.reader().git(ctx, "for-each-ref", "--format=%(refname:lstrip=4)", m.ref(prefix+"*"))
	return strings.Fields(out), err
}

// Get returns what has been Put and fetched.
func (m *Remote) Get(ctx context.Context, name string) (string, error) {
	return output(m.repo.reader().command(ctx, "cat-file", "blob", m.ref(name)+":data"))
}
