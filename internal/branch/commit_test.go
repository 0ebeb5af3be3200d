//go:build unix

package branch

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestCommitHoldsEveryKindOfChange(t *testing.T) {
	f := newFixture(t, `mkdir folder linked; for f in edited gone script file folder/x linked/x retyped; do echo $f >$f; done
		ln -s edited link; save`)
	f.step(`echo more >>edited; rm gone link file retyped; chmod +x script; ln -s script link; ln -s edited retyped
		mkdir file; echo x >file/x; rm -r folder linked; echo x >folder; ln -s . linked; printf '\0\1' >binary
		for name in 'a b' "it's" '"q"' -rf 说明.md ':(glob)*' 'tab	bed' 'new
line'; do echo x >"./$name"; done`)
	done := f.commit()
	f.prints("git rev-parse HEAD HEAD^{tree}; git rev-list --count HEAD", done.ID+"|"+f.to+"|2")
	f.prints("git diff-files --name-only; git status --porcelain", "")
}

func TestCommitLeavesTheUsersWorkAsItWas(t *testing.T) {
	f := newFixture(t, `count shared; count staged; count unstaged; save
		edit s/1/staged/ shared; echo x >>staged; echo x >added; git add -A
		edit s/5/unstaged/ shared; chmod +x shared; echo x >>unstaged; echo x >untracked`)
	f.step("edit s/9/run/ shared")
	f.commit()
	f.prints("git show --format= --name-only --summary; git show HEAD:shared", "shared|1|2|3|4|5|6|7|8|run")
	f.prints("git show :shared", "staged|2|3|4|5|6|7|8|run")
	f.prints("git status --porcelain", "A  added|MM shared|M  staged| M unstaged|?? untracked")
}

func TestCommitTakesAModeWithoutTheUsersContent(t *testing.T) {
	f := newFixture(t, `printf 'a\0' >tool; save; printf 'b\0' >tool`)
	f.step("chmod +x tool")
	f.commit()
	f.prints("git show --format= --summary; git show HEAD:tool | head -c1", " mode change 100644 => 100755 tool|a")
}

func TestCommitLeavesOutWhatCannotBeSeparated(t *testing.T) {
	for name, c := range map[string]struct{ base, user, run, leftOut string }{
		"the same line":        {"count f", "edit s/5/user/ f", "edit s/user/run/ f", "f"},
		"binary":               {`printf '\0\n1\n2\n3\n' >f`, "echo 4 >>f", "echo 5 >>f", "f"},
		"untracked":            {":", "count f", "echo x >>f", "f"},
		"newly staged":         {":", "count f; git add f", "echo x >>f", "f"},
		"edited, then deleted": {"count f", "echo x >>f", "rm f", "f"},
		"deleted, then made":   {"count f", "rm f", "echo x >f", "f"},
		"symlink":              {"ln -s a f", "ln -sf b f", "ln -sf c f", "f"},
		"folder over a file":   {"count f", "rm f", "mkdir f; count f/x", "f/x"},
		"file over a folder":   {"mkdir f; count f/x", "rm -r f", "count f", "f"},
		"nested repository":    {":", "git init -q f", "count f/x", "f/x"},
		"submodule":            {"git init -q f; (cd f; count x; save)", ":", "echo x >>f/x", "f/x"},
		"unchecked submodule":  {"git init -q f; (cd f; count x; save)", "rm -rf f/.git", "rm f/x", "f/x"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "count other; "+c.base+"; save; "+c.user)
			staged := f.sh("git ls-files -s f")
			f.step("echo x >>other; " + c.run)
			f.commit(c.leftOut)
			f.prints("git show --format= --name-only", "other")
			f.equal(f.sh("git ls-files -s f"), staged)
		})
	}
}

func TestCommitSkipsIgnoredFilesUnlessTracked(t *testing.T) {
	f := newFixture(t, "mkdir out; count out/tracked; save; echo out/ >.gitignore; count out/old")
	f.step("echo x >>out/tracked; echo x >>out/old; count out/new")
	f.commit()
	f.prints("git show --format= --name-only", "out/tracked")
}

func TestCommitInASubfolderNamesFilesFromThere(t *testing.T) {
	f := newFixture(t, "mkdir app; count app/a; count outside; save; count app/mine; echo x >>outside")
	f.Dir = filepath.Join(f.top, "app")
	f.step("echo x >>app/a; echo x >>app/mine")
	f.commit("mine")
	f.prints("git show --format= --name-only; git status --porcelain", "app/a| M outside|?? app/mine")
}

func TestCommitStartsAnUnbornBranch(t *testing.T) {
	f := newFixture(t, "count mine; git add mine")
	f.step("count new")
	f.commit()
	f.prints("git ls-tree --name-only main; git status --porcelain", "new|A  mine")
}

func TestCommitOnADetachedHeadMovesNoBranch(t *testing.T) {
	f := newFixture(t, "count a; save; git switch -q --detach")
	f.step("count new")
	f.commit()
	f.prints("git log --format=%s%d", "Step (HEAD)|base (main)")
}

func TestCommitWorksWithSHA256(t *testing.T) {
	f := newFixture(t, "rm -rf .git; git init -q --object-format=sha256; count a; count b; save; edit s/1/user/ b")
	f.step("rm a; echo x >>b; echo x >c; git add -N c")
	f.commit()
	f.prints("git show --format= --name-status; git status --porcelain", "D\ta|M\tb|A\tc| M b")
}

func TestCommitUsesTheUsersNameAndRunsNoHooks(t *testing.T) {
	f := newFixture(t, `count a; save; mkdir -p .git/hooks`)
	f.step("count b")
	f.sh(`for hook in pre-commit commit-msg post-commit reference-transaction post-index-change; do
		echo 'touch ~/hooked; exit 1' | program .git/hooks/$hook; done`)
	f.Env = append(f.Env, "GIT_INDEX_FILE="+filepath.Join(f.home, "elsewhere"))
	_, err := f.Commit(t.Context(), f.from, f.to, "--amend $(id) '说明'\x00\n\n# Why")
	f.must(err)
	f.prints("git log -1 --format='%an %ce%n%B'", "Ada ada@example.com|--amend $(id) '说明'||# Why")
	f.prints("git reflog -1 --format=%gs main", "ralphflow: --amend $(id) '说明'")
	f.prints("ls ~", "bin|my repo|snapshot")
}

func TestCommitIsSignedWhenTheUserSigns(t *testing.T) {
	f := newFixture(t, `count a; save; git config commit.gpgSign yes; git config gpg.program ~/bin/signer
		echo 'echo no key >&2; exit 2' | program ~/bin/signer`)
	f.step("count b")
	_, err := f.try()
	f.fails(err, "failed to sign")
	f.prints("git log --format=%s; git status --porcelain", "base|?? b")

	f.sh(`printf '%s\n' 'cat >/dev/null; printf "\n[GNUPG:] SIG_CREATED \n" >&2; echo sealed' | program ~/bin/signer`)
	f.commit()
	f.prints("git cat-file commit HEAD | grep ^gpgsig", "gpgsig sealed")
}

func TestManyFilesTakeNoMoreProcesses(t *testing.T) {
	f := newFixture(t, "count a; save")
	f.wrapGit("echo . >>~/calls")
	calls := func(script string) string {
		f.step(script)
		f.commit()
		return strings.TrimSpace(f.sh("wc -l <~/calls; rm ~/calls"))
	}
	f.equal(calls("for i in $(seq 200); do count f$i; done"), calls("count b"))
}

func TestCanCommitGivesTheCauseAndTheNextStep(t *testing.T) {
	const diverged = "count a; save; git switch -qc side; echo x >a; save; git switch -q main; echo y >a; save; "
	for next, script := range map[string]string{
		"git init":                 "rm -rf .git",
		"user.email":               "git config --global --unset user.email",
		"git merge --abort":        diverged + "git merge side || :",
		"git rebase --continue":    diverged + "git rebase side || :",
		"git cherry-pick --abort":  diverged + "git cherry-pick side || :",
		"Stop ignoring it, or run": "echo app >.gitignore",
	} {
		t.Run(next, func(t *testing.T) {
			f := newFixture(t, "mkdir app")
			f.Dir = filepath.Join(f.top, "app")
			f.must(f.CanCommit(t.Context()))
			f.sh(script)
			f.fails(f.CanCommit(t.Context()), next)
			_, err := f.try()
			f.fails(err, next)
		})
	}
}
