//go:build unix

package branch

import (
	"context"
	"strings"
	"testing"
)

const (
	withRemote = "count a; save; git init -q --bare ~/remote; git remote add origin ~/remote; git push -qu origin main; "
	onTopic    = withRemote + "git switch -qc topic; count b; save; "
	workingGH  = `printf '%s\n' 'printf "%s\n" "$@" >~/asked; echo https://example.com/pull/7' | program ~/bin/gh; `
	trunkFirst = "git push -q origin main:trunk; git remote set-head origin trunk; "

	title = `--web "it's" $(id) 说明`
	asked = "pr|create|--draft|--title=" + title + "|--body-file=my report.md"
)

func TestPreparePRLeavesOnlyTheDefaultBranch(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"main":                 {"", "run/1"},
		"master":               {"git branch -m master", "run/1"},
		"detached":             {"git switch -q --detach", "run/1"},
		"topic":                {"git switch -qc topic", "topic"},
		"the remote's default": {trunkFirst + "git switch -q trunk", "run/1"},
		"main is not default":  {trunkFirst, "main"},
		"another remote name":  {"git remote rename origin hub", "run/1"},
		"unborn":               {"git update-ref -d HEAD", "run/1"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, withRemote+c.script)
			const state = "git status --porcelain; git ls-files -s; cat a"
			before := f.sh("rm -rf ~/remote; echo x >>a; git add a; echo y >>a; " + state)
			for range 2 {
				f.must(f.PreparePR(t.Context(), "run/1"))
				f.prints("git branch --show-current", c.want)
			}
			f.equal(f.sh(state), before)
		})
	}
}

func TestPreparePRGivesTheCauseAndTheNextStep(t *testing.T) {
	for next, script := range map[string]string{
		"git remote add origin": "git remote remove origin",
		"remote.pushDefault":    "git remote rename origin one; git remote add two ~/remote",
		"git branch -m run/1":   "git branch run/1",
	} {
		t.Run(next, func(t *testing.T) {
			f := newFixture(t, withRemote+script)
			f.fails(f.PreparePR(t.Context(), "run/1"), next)
			f.prints("git branch --show-current", "main")
		})
	}
}

func (f *fixture) openPR() (string, error) {
	return f.OpenPR(f.Context(), title, "my report.md")
}

// typeRemaining runs the commands that an error ends with, from another folder.
func (f *fixture) typeRemaining(err error) {
	f.Helper()
	_, commands, _ := strings.Cut(err.Error(), "To finish, run:")
	f.sh("cd; " + commands)
}

func TestOpenPRPushesAndOpensADraft(t *testing.T) {
	f := newFixture(t, onTopic+workingGH+"git branch -qu origin/main; git config push.default upstream")
	url, err := f.openPR()
	f.must(err)
	f.equal(url, "https://example.com/pull/7")
	f.prints("cat ~/asked", asked)
	f.prints("git rev-parse --abbrev-ref @{u}", "origin/topic")
	f.equal(f.sh("git -C ~/remote rev-parse main topic"), f.sh("git rev-parse main topic"))
}

func TestOpenPRFindsTheOneThatIsOpen(t *testing.T) {
	f := newFixture(t, onTopic+`program ~/bin/gh <<'END'
printf 'a pull request for branch "topic" into branch "main" already exists:\nhttps://example.com/pull/3\n' >&2; exit 1
END`)
	url, err := f.openPR()
	f.must(err)
	f.equal(url, "https://example.com/pull/3")
}

func TestOpenPRNeverForces(t *testing.T) {
	f := newFixture(t, onTopic+workingGH+`git push -q origin topic; git commit -q --amend -m other
		git config remote.origin.push '+refs/heads/*:refs/heads/*'`)
	_, err := f.openPR()
	f.fails(err, "git push failed", "rejected", "safe on the branch topic")
	f.prints("git -C ~/remote log -1 --format=%s topic; test ! -e ~/asked", "base")
}

func TestOpenPRNeverPushesTheDefaultBranch(t *testing.T) {
	f := newFixture(t, withRemote+workingGH+"count b; save new")
	_, err := f.openPR()
	f.fails(err, "nothing was pushed", "safe on the branch main", "git switch -c")
	f.prints("git -C ~/remote log --format=%s main", "base")
}

func TestCommandsLeftByARefusedPushFinishTheJob(t *testing.T) {
	f := newFixture(t, onTopic+workingGH+"mkdir -p .git/hooks; echo 'echo found a secret >&2; exit 1' | program .git/hooks/pre-push")
	_, err := f.openPR()
	f.fails(err, "git push failed", "found a secret", "safe on the branch topic")
	f.sh("rm .git/hooks/pre-push")
	f.typeRemaining(err)
	f.prints("git rev-parse --abbrev-ref @{u}; cat ~/asked", "origin/topic|"+asked)
}

func TestOnlyGHIsLeftToTypeWhenItIsMissing(t *testing.T) {
	f := newFixture(t, onTopic+`rm ~/bin/gh; ln -s "$(command -v git)" ~/bin/git`)
	bare := Repo{Dir: f.Dir, Env: append([]string{"PATH=" + f.home + "/bin"}, f.Env[1:]...)}
	_, err := bare.OpenPR(t.Context(), title, "my report.md")
	f.fails(err, "gh is not on PATH", "safe on the branch topic")
	if strings.Contains(err.Error(), "git push") {
		t.Errorf("the push is done, but is asked for: %v", err)
	}
	f.sh(workingGH)
	f.typeRemaining(err)
	f.prints("git rev-parse --abbrev-ref @{u}; cat ~/asked", "origin/topic|"+asked)
}

func TestGHCannotPromptAndStopsWhenCancelled(t *testing.T) {
	f := newFixture(t, onTopic+`mkfifo ~/started; program ~/bin/gh <<'END'
read -r answer || echo "no input, $GH_PROMPT_DISABLED $GIT_TERMINAL_PROMPT" >~/started; sleep 600
END`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		_, err := f.OpenPR(ctx, title, "my report.md")
		ended <- err
	}()
	f.prints("cat ~/started", "no input, 1 0")
	cancel()
	f.fails(<-ended, "gh pr create failed: context canceled", "safe on the branch topic")
}
