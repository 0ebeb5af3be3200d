//go:build unix

package branch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// helpers are shell functions for every script.
const helpers = `
save() { git add -A; git commit -qm "${1:-base}"; }
edit() { sed "$1" "$2" >"$HOME/edited"; cat "$HOME/edited" >"$2"; }
count() { printf '%s\n' 1 2 3 4 5 6 7 8 9 >"$1"; }
program() { { echo '#!/bin/sh'; cat; } >"$1"; chmod +x "$1"; }
`

// fixture is a repository on the unborn branch main, and a home with a bin folder.
type fixture struct {
	*testing.T
	Repo
	top, home string
	// from and to are the trees around the last step.
	from, to string
}

func newFixture(t *testing.T, script string) *fixture {
	t.Parallel()
	home := t.TempDir()
	f := &fixture{T: t, home: home, top: filepath.Join(home, "my repo")}
	f.Repo = Repo{Dir: f.top, Env: []string{
		"PATH=" + home + "/bin:" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + home,
	}}
	f.must(os.Mkdir(f.top, 0o700))
	f.must(os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(
		"[user]\nname=Ada\nemail=ada@example.com\nuseConfigOnly=true\n[init]\ndefaultBranch=main\n[core]\nquotePath=false\n"), 0o600))
	// The real gh must never be reached.
	f.sh("mkdir ~/bin; echo 'exit 1' | program ~/bin/gh; git init -q; " + script)
	return f
}

func (f *fixture) sh(script string) string {
	f.Helper()
	cmd := exec.Command("sh", "-ec", helpers+script)
	cmd.Dir, cmd.Env = f.top, f.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimRight(string(out), "\n")
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(got, want string) {
	f.Helper()
	if got != want {
		f.Errorf("got  %q\nwant %q", got, want)
	}
}

// prints compares a script's lines, joined by "|".
func (f *fixture) prints(script, want string) {
	f.Helper()
	if got := strings.ReplaceAll(f.sh(script), "\n", "|"); got != want {
		f.Errorf("%s\ngot  %q\nwant %q", script, got, want)
	}
}

func (f *fixture) fails(err error, phrases ...string) {
	f.Helper()
	if err == nil {
		f.Fatalf("no error, want one with %q", phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			f.Errorf("%q is missing from: %v", phrase, err)
		}
	}
}

// snapshot is like a checkpoint: it has nested repositories' files, and ignored ones.
func (f *fixture) snapshot() string {
	f.Helper()
	return f.sh(`export GIT_INDEX_FILE="$HOME/snapshot"; rm -f "$GIT_INDEX_FILE"
		find . -name .git -prune -o ! -type d -print0 | git update-index -z --add --stdin 2>/dev/null; git write-tree`)
}

// step changes files as a run would.
func (f *fixture) step(script string) {
	f.Helper()
	f.from = f.snapshot()
	f.sh(script)
	f.to = f.snapshot()
}

func (f *fixture) try() (Committed, error) {
	return f.Commit(f.Context(), f.from, f.to, "Step")
}

// commit commits the last step, and checks what holds for every commit.
func (f *fixture) commit(leftOut ...string) Committed {
	f.Helper()
	files := f.snapshot()
	done, err := f.try()
	f.must(err)
	f.equal(strings.Join(done.LeftOut, "|"), strings.Join(leftOut, "|"))
	f.equal(f.snapshot(), files)
	return done
}

// wrapGit runs a script before each git command that the package starts. It has the real git in $git.
func (f *fixture) wrapGit(script string) {
	f.Helper()
	f.sh(`git=$(PATH=${PATH#*:} command -v git); { echo "git='$git'"; cat; } <<'END' | program ~/bin/git
[ -z "$GH_PROMPT_DISABLED" ] || { ` + script + `
}
exec "$git" "$@"
END`)
}
