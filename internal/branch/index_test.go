//go:build unix

package branch

import "testing"

func TestStagedWorkThatConflictsStaysStaged(t *testing.T) {
	f := newFixture(t, `count a; count b; save; edit s/5/staged/ a; count folder; git add -A
		count a; rm folder; git rm -q --cached b`)
	f.step("edit s/5/run/ a; echo x >>b; mkdir folder; echo x >folder/x")
	f.commit()
	f.prints("git rev-parse HEAD^{tree}", f.to)
	f.prints("git ls-files; git show :a | grep staged", "a|folder|staged")
}

func TestIndexFollowsWhatTheAgentStagedOrMoved(t *testing.T) {
	f := newFixture(t, "count a; count b; save")
	f.step("git mv a moved; echo x >>moved; echo x >>b; git add b; echo x >new; git add -N new")
	f.commit()
	f.prints("git rev-parse HEAD^{tree}; git status --porcelain", f.to)
}

func TestHiddenEditsStayHidden(t *testing.T) {
	f := newFixture(t, `count a; count b; save; git update-index --skip-worktree a; git update-index --assume-unchanged b
		edit s/1/secret/ a; edit s/1/secret/ b`)
	f.step("echo x >>a; echo x >>b")
	f.commit()
	f.prints("git show --format= --numstat", "1\t0\ta|1\t0\tb")
	f.prints("git ls-files -v; git status --porcelain", "S a|h b")
}

func TestSparseCheckoutKeepsWhatItHides(t *testing.T) {
	f := newFixture(t, "mkdir in out; count in/a; count out/a; save; git sparse-checkout set --sparse-index in")
	f.step("echo x >>in/a")
	f.commit()
	f.prints("git show --format= --name-only; git ls-files -v; git status --porcelain", "in/a|H in/a|S out/a")
}

func TestLockedIndexStopsACommitBeforeHeadMoves(t *testing.T) {
	f := newFixture(t, "count a; save; touch .git/index.lock")
	f.step("count b")
	_, err := f.try()
	f.fails(err, "locked the index", "index.lock")
	f.prints("git log --format=%s; ls .git/index.lock", "base|.git/index.lock")
}
