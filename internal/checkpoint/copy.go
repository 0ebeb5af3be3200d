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
// whose message has skip in it, or else tree. A project that is no repository stays none:
// its copy is an empty folder, with a git directory beside it.
func (r *Repo) CopyTo(ctx context.Context, folder, tree string, moment time.Time, skip string) (*Repo, error) {
	copied, create := &Repo{Root: folder, workTree: folder, gitDir: filepath.Join(folder, ".git"), prefix: r.prefix, private: r.private, env: r.env}, []string{"."}
	if r.private {
		copied.gitDir = folder + ".git"
		create = []string{"--bare", copied.gitDir}
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	format, err := r.reader().git(ctx, "rev-parse", "--show-object-format")
	if err == nil {
		_, err = copied.ask(ctx, append([]string{"init", "-q", "--template=", "--object-format=" + format}, create...)...)
	}
	if err != nil {
		return nil, err
	}
	gitDir := copied.gitDir
	excluded, _ := os.ReadFile(filepath.Join(r.commonDir(), "info", "exclude")) // It need not exist.
	if err := errors.Join(
		os.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(filepath.Join(r.commonDir(), "objects")+"\n"), 0o600),
		os.MkdirAll(filepath.Join(gitDir, "info"), 0o700), os.WriteFile(filepath.Join(gitDir, "info", "exclude"), excluded, 0o600),
	); err != nil {
		return nil, err
	}
	if shallow, absent := os.ReadFile(filepath.Join(r.commonDir(), "shallow")); absent == nil {
		if err := os.WriteFile(filepath.Join(gitDir, "shallow"), shallow, 0o600); err != nil {
			return nil, err
		}
	}
	if !r.private {
		if err := copied.takeHistory(ctx, r, tree, moment, skip); err != nil {
			return nil, err
		}
	}
	copied.Root = filepath.Join(folder, r.prefix)
	return copied, os.MkdirAll(filepath.Join(copied.Root, Folder), 0o777)
}

func (r *Repo) takeHistory(ctx context.Context, from *Repo, tree string, moment time.Time, skip string) error {
	// A new repository has no commit, and a detached HEAD no branch.
	head, _ := from.reader().git(ctx, "rev-list", "-1", "--first-parent", fmt.Sprint("--min-age=", moment.Unix()), "--invert-grep", "-F", "--grep="+skip, "HEAD", "--")
	branch, _ := from.reader().git(ctx, "symbolic-ref", "-q", "HEAD")
	user := from.User(ctx)
	commands := [][]string{
		{"config", "user.name", cmp.Or(user.Name, "ralphflow")}, {"config", "user.email", cmp.Or(user.Email, "ralphflow@localhost")},
		{"config", "commit.gpgsign", "false"}, {"symbolic-ref", "HEAD", cmp.Or(branch, "refs/heads/replay")},
		{"read-tree", "-u", "--reset", cmp.Or(head, tree)},
	}
	if head != "" {
		commands = append(commands, []string{"update-ref", "HEAD", head})
	}
	for _, args := range commands {
		if _, err := r.ask(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
