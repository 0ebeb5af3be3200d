package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// CopyTo makes a repository in a new folder that reads this one's objects, and has no remote,
// hook or ref that leads back. It has checked out the last commit made by a moment, other than those
// whose message has skip in it, or else tree. It returns the root of the project in there.
func (r *Repo) CopyTo(ctx context.Context, folder, tree string, moment time.Time, skip string) (string, error) {
	copied := &Repo{Root: folder, env: r.env}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	format, err := r.reader().git(ctx, "rev-parse", "--show-object-format")
	if err == nil {
		_, err = copied.ask(ctx, "init", "-q", "--template=", "--object-format="+format)
	}
	if err != nil {
		return "", err
	}
	gitDir := filepath.Join(folder, ".git")
	excluded, _ := os.ReadFile(filepath.Join(r.commonDir(), "info", "exclude")) // It need not exist.
	if err := errors.Join(
		os.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(filepath.Join(r.commonDir(), "objects")+"\n"), 0o600),
		os.MkdirAll(filepath.Join(gitDir, "info"), 0o700), os.WriteFile(filepath.Join(gitDir, "info", "exclude"), excluded, 0o600),
	); err != nil {
		return "", err
	}
	if shallow, absent := os.ReadFile(filepath.Join(r.commonDir(), "shallow")); absent == nil {
		if err := os.WriteFile(filepath.Join(gitDir, "shallow"), shallow, 0o600); err != nil {
			return "", err
		}
	}
	// A new repository has no commit, and a detached HEAD no branch.
	head, _ := r.reader().git(ctx, "rev-list", "-1", "--first-parent", fmt.Sprint("--min-age=", moment.Unix()), "--invert-grep", "-F", "--grep="+skip, "HEAD", "--")
	branch, _ := r.reader().git(ctx, "symbolic-ref", "-q", "HEAD")
	user := r.User(ctx)
	commands := [][]string{
		{"config", "user.name", cmp.Or(user.Name, "ralphflow")}, {"config", "user.email", cmp.Or(user.Email, "ralphflow@localhost")},
		{"config", "commit.gpgsign", "false"}, {"symbolic-ref", "HEAD", cmp.Or(branch, "refs/heads/replay")},
		{"read-tree", "-u", "--reset", cmp.Or(head, tree)},
	}
	if head != "" {
		commands = append(commands, []string{"update-ref", "HEAD", head})
	}
	for _, args := range commands {
		if _, err := copied.ask(ctx, args...); err != nil {
			return "", err
		}
	}
	root := filepath.Join(folder, r.prefix)
	return root, os.MkdirAll(filepath.Join(root, Folder), 0o777)
}
