//go:build unix

package branch

import (
	"path/filepath"
	"testing"
)

func TestWorktreeHasItsOwnBranchAndTakesCommits(t *testing.T) {
	f := newFixture(t, "mkdir app; count app/a; save; echo mine >>app/a")
	f.Dir = filepath.Join(f.top, "app")
	dir := filepath.Join(f.home, "trees", "run 1")
	root, err := f.AddWorktree(t.Context(), "run/1", dir)
	f.must(err)
	f.equal(root, filepath.Join(dir, "app"))

	inside := &fixture{T: t, Repo: Repo{Dir: root, Env: f.Env}, top: dir}
	inside.step("count app/b")
	inside.commit()
	inside.prints("git log --format=%s%d; git status --porcelain", "Step (HEAD -> run/1)|base (main)")
	f.prints("git status --porcelain --branch", "## main| M app/a")
}

func TestRemoveWorktreeLeavesNoTrace(t *testing.T) {
	f := newFixture(t, "count a; save")
	_, err := f.AddWorktree(t.Context(), "run/1", "../tree")
	f.must(err)
	f.sh("count ~/tree/half-installed; echo x >>~/tree/a")
	for range 2 {
		f.must(f.RemoveWorktree(t.Context(), "run/1", "../tree"))
		f.prints("git branch; test ! -e ~/tree; test ! -e .git/worktrees", "* main")
	}
}

func TestRemoveWorktreeSparesAFolderThatIsNone(t *testing.T) {
	f := newFixture(t, "count a; save; git branch run/1; mkdir ~/tree; count ~/tree/mine")
	f.fails(f.RemoveWorktree(t.Context(), "run/1", "../tree"), "not a working tree")
	f.prints("ls ~/tree; git branch", "mine|* main|  run/1")
}

func TestAWorktreeThatCannotBeAddedChangesNothing(t *testing.T) {
	for cause, script := range map[string]string{
		"not in a git repository": "rm -rf .git",
		"no commit yet":           "",
		"nothing in app/":         "count a; save",
		"already a branch run/1":  "count app/a; save; git branch run/1",
		"already exists":          "count app/a; save; mkdir ~/tree; count ~/tree/mine",
	} {
		t.Run(cause, func(t *testing.T) {
			f := newFixture(t, "mkdir app; "+script)
			f.Dir = filepath.Join(f.top, "app")
			const state = "git branch 2>&1 || :; ls ~/tree 2>&1 || :"
			before := f.sh(state)
			_, err := f.AddWorktree(t.Context(), "run/1", filepath.Join(f.home, "tree"))
			f.fails(err, cause)
			f.equal(f.sh(state), before)
		})
	}
}
