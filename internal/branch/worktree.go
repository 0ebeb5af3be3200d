package branch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
)

// AddWorktree checks out a new branch name, made from HEAD, at dir, and returns
// the project's folder in it. A relative dir starts at the project's root.
func (r Repo) AddWorktree(ctx context.Context, name, dir string) (root string, err error) {
	c, err := r.open(ctx)
	if err != nil {
		return "", err
	}
	head, err := c.resolve(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	if head == "" {
		return "", errors.New("a worktree starts from a commit, and there is no commit yet. Commit the project's files first")
	}
	project, err := c.resolve(ctx, head+":"+c.prefix)
	if err != nil {
		return "", err
	}
	if project == "" {
		return "", fmt.Errorf("a worktree starts from the last commit, which has nothing in %s. Commit the project's files first", c.prefix)
	}
	if err := c.checkNewBranch(ctx, name); err != nil {
		return "", err
	}
	dir = r.fromRoot(dir)
	if _, err := c.run(ctx, "worktree", "add", "--quiet", "-b", name, "--", dir, head); err != nil {
		// Git makes the branch before it looks at the folder.
		return "", errors.Join(err, c.deleteBranch(context.WithoutCancel(ctx), name))
	}
	return filepath.Join(dir, c.prefix), nil
}

// RemoveWorktree takes back an AddWorktree whose set-up failed: the folder,
// with whatever is in it, and the branch.
func (r Repo) RemoveWorktree(ctx context.Context, name, dir string) error {
	c, err := r.open(ctx)
	if err != nil {
		return err
	}
	dir = r.fromRoot(dir)
	if _, err := c.run(ctx, "worktree", "remove", "--force", "--", dir); err != nil && exists(dir) {
		return err
	}
	return c.deleteBranch(ctx, name)
}

func (c checkout) deleteBranch(ctx context.Context, name string) error {
	id, err := c.resolve(ctx, "refs/heads/"+name)
	if id != "" {
		_, err = c.run(ctx, "branch", "-D", "--", name)
	}
	return err
}

func (r Repo) fromRoot(dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(r.Dir, dir)
}
