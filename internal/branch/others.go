package branch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/proc"
)

// Trailer marks the commits of a run.
func Trailer(run string) string { return "Ralphflow-Run: " + run }

// Head returns the current branch and its commit. Either may be "".
func (r Repo) Head(ctx context.Context) (branch, commit string, err error) {
	c, err := r.open(ctx)
	if err == nil {
		branch, err = c.currentBranch(ctx)
	}
	if err == nil {
		commit, err = c.resolve(ctx, "HEAD")
	}
	return branch, commit, err
}

// CheckBranch fails unless the given branch is checked out, or is "".
func (r Repo) CheckBranch(ctx context.Context, want string) error {
	if want == "" {
		return nil
	}
	branch, _, err := r.Head(ctx)
	if err == nil && branch != want {
		err = fmt.Errorf("this run's pull request comes from the branch %s, which is not checked out. Go back with `%s`",
			want, proc.CommandLine("git", "switch", want))
	}
	return err
}

// CheckOtherCommits fails if a commit since base, other than the run's, holds
// something that is not the run's work: a file as the tree passed does not have
// it, or as it already was, uncommitted, in the tree origin.
func (r Repo) CheckOtherCommits(ctx context.Context, run, base, origin, passed string) error {
	c, err := r.open(ctx)
	if err != nil {
		return err
	}
	since := "HEAD"
	if base != "" {
		since = base + "..HEAD"
	}
	// What the remote already has, such as a merge of its default branch, is no news.
	touched, err := c.list(ctx, "log", "-z", "--format=", "--name-only", "--no-renames", "--no-merges", "--no-show-signature",
		"--invert-grep", "--fixed-strings", "--grep="+Trailer(run), since, "--not", "--remotes", "--")
	if err != nil || len(touched) == 0 {
		return err
	}
	var trees [4]files
	for i, tree := range []string{base, origin, passed, "HEAD"} {
		if trees[i], err = c.readTree(ctx, tree); err != nil {
			return err
		}
	}
	committed, atStart, atEnd, head := trees[0], trees[1], trees[2], trees[3]
	strays := slices.DeleteFunc(touched, func(file string) bool {
		wasUsers := atStart[file] == atEnd[file] && atStart[file] != committed[file]
		return head[file] == atEnd[file] && !wasUsers || head[file].submodule() ||
			!strings.HasPrefix(file, c.prefix) || strings.HasPrefix(file, c.prefix+".ralph-flow/runs/") || strings.HasPrefix(file, c.prefix+".ralph-flow/memory/")
	})
	if len(strays) == 0 {
		return nil
	}
	slices.Sort(strays)
	strays = slices.Compact(strays)
	return fmt.Errorf("commits that the run did not make hold more than the work that passed, in %s. Look at them with `%s`",
		strings.Join(strays[:min(len(strays), 20)], ", "), proc.CommandLine("git", "log", "--stat", since))
}
