package branch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/proc"
)

// remoteTimeout bounds the push, and then gh.
const remoteTimeout = 10 * time.Minute

var (
	createdURL  = lazy.Regexp(`(?m)^https?://\S+`)
	existingURL = lazy.Regexp(`already exists:\s+(https?://\S+)`)
)

// PreparePR makes sure that commits will land on a branch that a pull request
// can come from. If HEAD is detached or on the remote's default branch, it
// switches to a new branch name, keeping the files and the index. It contacts nothing.
func (r Repo) PreparePR(ctx context.Context, name string) error {
	c, err := r.open(ctx)
	if err != nil {
		return err
	}
	if at, err := c.position(ctx); err != nil || at.proposable {
		return err
	}
	if _, err := c.pushRemote(ctx, name); err != nil {
		return err
	}
	if err := c.atRest(); err != nil {
		return err
	}
	if err := c.checkNewBranch(ctx, name); err != nil {
		return err
	}
	_, err = c.run(ctx, "switch", "--quiet", "--no-track", "--create="+name)
	return err
}

// OpenPR pushes the current branch and opens a draft pull request, or finds the
// one that is open already. Its error lists the commands that are left to type.
func (r Repo) OpenPR(ctx context.Context, title, bodyFile string) (url string, err error) {
	c, err := r.open(ctx)
	if err != nil {
		return "", err
	}
	create := createCommand(title, bodyFile)
	at, err := c.position(ctx)
	if err != nil {
		return "", r.unfinished(err, at, []string{"git", "push", "-u", "REMOTE", "HEAD"}, create)
	}
	if !at.proposable {
		// Something has moved HEAD since PreparePR.
		return "", r.unfinished(errors.New("nothing was pushed, because a pull request needs a branch of its own"), at,
			[]string{"git", "switch", "-c", "NEW-BRANCH"}, []string{"git", "push", "-u", at.remote, "HEAD"}, create)
	}
	// With both sides named, no setting can force the push or send it to another branch.
	ref := "refs/heads/" + at.branch
	push := []string{"git", "push", "-u", at.remote, ref + ":" + ref}
	if _, err := r.contact(ctx, "git push", push); err != nil {
		return "", r.unfinished(err, at, push, create)
	}
	return r.propose(ctx, at, create)
}

// ProposePushed is OpenPR for a branch that the remote has already.
func (r Repo) ProposePushed(ctx context.Context, branch, title, bodyFile string) (url string, err error) {
	return r.propose(ctx, position{branch: branch}, append(createCommand(title, bodyFile), "--head="+branch))
}

func createCommand(title, bodyFile string) []string {
	return []string{"gh", "pr", "create", "--draft", "--title=" + title, "--body-file=" + bodyFile}
}

func (r Repo) propose(ctx context.Context, at position, create []string) (url string, err error) {
	out, err := r.contact(ctx, "gh pr create", create)
	if err == nil {
		return createdURL().FindString(out), nil
	}
	if match := existingURL().FindStringSubmatch(err.Error()); match != nil {
		return match[1], nil
	}
	return "", r.unfinished(err, at, create)
}

// contact runs a command that uses the network. Hooks stay on: pre-push is
// where Git LFS uploads and where scanners stop secrets.
func (r Repo) contact(ctx context.Context, label string, words []string) (string, error) {
	ctx, stop := context.WithTimeoutCause(ctx, remoteTimeout, fmt.Errorf("not finished after %.0f minutes", remoteTimeout.Minutes()))
	defer stop()
	return output(ctx, label, command(ctx, r.Dir, r.Env, words[0], words[1:]...))
}

func (r Repo) unfinished(cause error, at position, remaining ...[]string) error {
	place := "the branch " + at.branch
	if at.branch == "" {
		place = "HEAD"
	}
	lines := []string{proc.CommandLine("cd", r.Dir)}
	for _, words := range remaining {
		lines = append(lines, proc.CommandLine(words...))
	}
	return fmt.Errorf("%w\nThe commits are safe on %s. To finish, run:\n  %s", cause, place, strings.Join(lines, "\n  "))
}

// position is where HEAD is and where it would be pushed.
type position struct {
	// branch is "" when HEAD is detached.
	branch, remote string
	// proposable is set on any branch but the remote's default one.
	proposable bool
}

func (c checkout) position(ctx context.Context) (at position, err error) {
	if at.branch, err = c.currentBranch(ctx); err != nil {
		return at, err
	}
	if at.remote, err = c.pushRemote(ctx, at.branch); err != nil {
		return at, err
	}
	tracking := "refs/remotes/" + at.remote + "/"
	remoteHead, err := c.lookUp(ctx, "symbolic-ref", "-q", tracking+"HEAD")
	defaults := []string{"main", "master"}
	if remoteHead != "" {
		defaults = []string{strings.TrimPrefix(remoteHead, tracking)}
	}
	at.proposable = at.branch != "" && !slices.Contains(defaults, at.branch)
	return at, err
}

// pushRemote chooses as `git push` does, but also takes an only remote of any name.
func (c checkout) pushRemote(ctx context.Context, branch string) (string, error) {
	out, err := c.run(ctx, "remote")
	if err != nil {
		return "", err
	}
	remotes := strings.Fields(out)
	for _, key := range []string{"branch." + branch + ".pushRemote", "remote.pushDefault", "branch." + branch + ".remote"} {
		if remote, err := c.lookUp(ctx, "config", key); err != nil || slices.Contains(remotes, remote) {
			return remote, err
		}
	}
	switch {
	case len(remotes) == 0:
		return "", errors.New("the repository has no remote to push to. Add one with `git remote add origin URL`")
	case len(remotes) == 1:
		return remotes[0], nil
	case slices.Contains(remotes, "origin"):
		return "origin", nil
	}
	return "", fmt.Errorf("it is not clear which remote to push to (%s). Choose with `git config remote.pushDefault NAME`", strings.Join(remotes, ", "))
}
