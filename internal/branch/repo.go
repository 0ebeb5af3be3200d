// Package branch is everything that touches the user's branch, index and
// remotes: what --commit, --pr and --worktree ask for.
package branch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ralphflow/ralphflow/internal/proc"
)

// Repo is a project in a git repository.
type Repo struct {
	// Dir is the project's root, perhaps a subfolder of the repository.
	Dir string
	// Env is the whole environment for git and gh.
	Env []string
}

// checkout is the working tree that holds a project. Its git runs at the top,
// where the paths in trees start.
type checkout struct {
	git
	gitDir string
	// prefix is the project's folder: empty, or ending in a slash.
	prefix string
}

func (r Repo) open(ctx context.Context) (checkout, error) {
	here := git{dir: r.Dir, env: r.Env, settings: noHooks}
	out, err := here.run(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-prefix")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return checkout{}, fmt.Errorf("%s is not in a git repository. Run `git init` there and commit its files", r.Dir)
	}
	if err != nil {
		return checkout{}, err
	}
	lines := strings.Split(out, "\n")
	c := checkout{git: here, gitDir: filepath.FromSlash(lines[1]), prefix: lines[2]}
	c.dir = filepath.FromSlash(lines[0])
	if c.prefix != "" {
		if _, err := here.run(ctx, "check-ignore", "-q", "."); err == nil {
			return checkout{}, fmt.Errorf("the repository at %s ignores %s. Stop ignoring it, or run `git init` in it", c.dir, c.prefix)
		}
	}
	return c, nil
}

// CanCommit returns nil if Commit can work, or else the cause and the next step.
func (r Repo) CanCommit(ctx context.Context) error {
	c, err := r.open(ctx)
	if err != nil {
		return err
	}
	return c.canCommit(ctx)
}

func (c checkout) canCommit(ctx context.Context) error {
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		_, err := c.run(ctx, "var", role)
		if exitCode(err) > 0 {
			return errors.New("git does not know who you are. Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`")
		}
		if err != nil {
			return err
		}
	}
	return c.atRest()
}

// atRest fails while git waits for the user to finish something.
func (c checkout) atRest() error {
	for _, pending := range []struct{ marker, command string }{
		{"rebase-merge", "rebase"},
		{"rebase-apply/applying", "am"},
		{"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"},
	} {
		if exists(filepath.Join(c.gitDir, pending.marker)) {
			return fmt.Errorf("a git %[1]s is under way. Finish it with `git %[1]s --continue`, or drop it with `git %[1]s --abort`", pending.command)
		}
	}
	return nil
}

// resolve returns the id that a revision names, or "" if it names none.
func (c checkout) resolve(ctx context.Context, revision string) (string, error) {
	return c.lookUp(ctx, "rev-parse", "-q", "--verify", revision)
}

// currentBranch returns "" when HEAD is detached.
func (c checkout) currentBranch(ctx context.Context) (string, error) {
	ref, err := c.lookUp(ctx, "symbolic-ref", "-q", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// checkNewBranch fails unless a branch of that name can be made.
func (c checkout) checkNewBranch(ctx context.Context, name string) error {
	if _, err := c.run(ctx, "check-ref-format", "--branch", name); err != nil {
		return err
	}
	id, err := c.resolve(ctx, "refs/heads/"+name)
	if id != "" {
		return fmt.Errorf("there is already a branch %s. Rename it with `git branch -m %s NEW-NAME`", name, proc.CommandLine(name))
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
