//go:build unix

package branch

import (
	"fmt"
	"testing"
)

func TestNothingIsCommittedWithoutAChange(t *testing.T) {
	f := newFixture(t, "count a; save; echo mine >>a")
	f.step(":")
	f.equal(f.commit().ID, "")
	f.prints("git log --format=%s", "base")
}

func TestWhatTheAgentCommittedIsNotCommittedAgain(t *testing.T) {
	f := newFixture(t, "count a; count gone; save")
	f.step("echo x >>a; rm gone; echo x >new; save agent; echo y >rest")
	f.commit()
	f.prints("git log -1 --format= --name-only; git status --porcelain", "rest")

	f.step("echo y >>a; save agent")
	f.equal(f.commit().ID, "")
}

func TestAskingAgainChangesNothing(t *testing.T) {
	// Merged for a second time, the run's line would be added twice.
	f := newFixture(t, `printf '%s\n' x b a a a c >f; save; printf '%s\n' x a a a a c >f; count mine`)
	f.step(`printf '%s\n' x a a a a a c >f; echo x >>mine`)
	id := f.commit("mine").ID
	f.equal(f.commit("mine").ID, "")
	f.prints("git rev-parse HEAD; git show HEAD:f", id+"|x|b|a|a|a|a|c")
}

func TestAskingAgainAfterDyingAtAnyPointEndsTheSame(t *testing.T) {
	f := newFixture(t, `count shared; echo x >gone; count hidden; save; git update-index --assume-unchanged hidden
		edit s/1/staged/ shared; git add shared; edit s/5/unstaged/ shared`)
	f.step("edit s/9/run/ shared; rm gone; echo y >new; echo x >>hidden")
	const state = "git log --format=%s%T; git ls-files -sv"
	f.sh("cp -R .git ~/before")
	// From the call that ~/limit names, no git runs any more.
	f.wrapGit(`echo >>~/calls; [ ! -e ~/limit ] || [ $(wc -l <~/calls) -lt $(cat ~/limit) ] || kill -9 $$`)
	f.commit()
	want := f.sh(state)
	var calls int
	_, err := fmt.Sscan(f.sh("wc -l <~/calls"), &calls)
	f.must(err)

	for limit := 1; limit <= calls; limit++ {
		f.sh(fmt.Sprintf("rm -rf .git ~/calls; cp -R ~/before .git; echo %d >~/limit", limit))
		if _, err := f.try(); err == nil && limit < calls {
			t.Errorf("no error after dying at call %d of %d", limit, calls)
		}
		f.sh("rm ~/limit")
		_, err := f.try()
		f.must(err)
		f.equal(f.sh(state), want)
	}
}

func TestACommitMadeMeanwhileIsNotLost(t *testing.T) {
	f := newFixture(t, "count a; save")
	f.step("count b")
	f.wrapGit(`case "$*" in *update-ref*) rm "$0"; "$git" commit -q --allow-empty -m meanwhile; esac`)
	_, err := f.try()
	f.fails(err, "nothing was committed")
	f.prints("git status --porcelain", "?? b")
	f.commit()
	f.prints("git log --format=%s; git status --porcelain", "Step|meanwhile|base")
}
