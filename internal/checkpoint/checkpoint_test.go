package checkpoint

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type fixture struct {
	*testing.T
	dir   string
	env   []string
	store *Store
}

func newFixture(t *testing.T, script string) *fixture {
	t.Parallel()
	f := &fixture{T: t, dir: t.TempDir(), env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com",
	}}
	f.sh(script)
	return f
}

func (f *fixture) sh(script string) string {
	f.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = f.dir, f.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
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

func (f *fixture) locate(folder string) *Repo {
	f.Helper()
	repo, err := Locate(f.Context(), filepath.Join(f.dir, folder), f.TempDir(), f.env)
	f.must(err)
	return repo
}

// open returns the first checkpoint of the project that folder is in.
func (f *fixture) open(folder string) string {
	f.Helper()
	repo := f.locate(folder)
	var err error
	f.store, err = repo.Open(f.Context(), "r", filepath.Join(repo.Home(), "r"), ".ralph-flow/artifacts/r")
	f.must(err)
	return f.snapshot()
}

func (f *fixture) snapshot() string {
	f.Helper()
	tree, err := f.store.Snapshot(f.Context())
	f.must(err)
	return tree
}

func (f *fixture) diffSince(base string) *Diff {
	f.Helper()
	d, err := f.store.Diff(f.Context(), base, f.snapshot())
	f.must(err)
	return d
}

func (f *fixture) changesSince(base string) string {
	f.Helper()
	var changes []string
	for _, c := range f.diffSince(base).Changes {
		changes = append(changes, c.Status+" "+c.Path)
	}
	return strings.Join(changes, ", ")
}

func (f *fixture) restore(tree string) string {
	f.Helper()
	undone, err := f.store.Restore(f.Context(), tree)
	f.must(err)
	return undone
}

const committed = "git init -q; echo a > a; echo b > b; git add -A; git commit -qm first; "

func TestCheckpointsLeaveTheUsersGitStateAlone(t *testing.T) {
	f := newFixture(t, committed+"echo s > a; git stash -q; echo staged > b; git add b; echo dirty > b")
	const state = "cksum .git/index; git rev-parse HEAD refs/stash; git symbolic-ref HEAD"
	before := f.sh(state)
	base := f.open(".")
	f.sh("rm a; echo changed > b; echo 新 > '新 file'")
	f.equal(f.changesSince(base), "D a, M b, A 新 file")
	undone := f.restore(base)
	f.equal(f.sh("ls; cat b"), "a\nb\ndirty")
	f.equal(f.sh(state), before)

	f.sh("git gc -q --prune=now; " + f.store.repo.recoveryCommand(undone, base))
	f.equal(f.sh("cat b '新 file'"), "changed\n新")
}

func TestTheTreeHasArtifactsAndTrackedFilesButNothingElseIgnored(t *testing.T) {
	f := newFixture(t, committed+"printf 'a\\nlog\\n.ralph-flow/artifacts/\\n' > .gitignore")
	base := f.open(".")
	f.sh("mkdir -p .ralph-flow/runs/r .ralph-flow/artifacts/r .ralph-flow/artifacts/old; " +
		"echo x | tee a log .ralph-flow/runs/r/state.md .ralph-flow/artifacts/r/plan.md .ralph-flow/artifacts/old/plan.md")
	f.equal(f.changesSince(base), "A .ralph-flow/artifacts/r/plan.md, M a")
}

func TestIndexFlagsHideNoChange(t *testing.T) {
	f := newFixture(t, committed+"git update-index --assume-unchanged a; git update-index --skip-worktree b")
	base := f.open(".")
	f.sh("echo x | tee a b")
	f.equal(f.changesSince(base), "M a, M b")
}

func TestAMergeConflictCanBeCheckpointed(t *testing.T) {
	f := newFixture(t, committed+"git checkout -qb other; echo 1 > a; git commit -qam 1; git checkout -q -; "+
		"echo 2 > a; git commit -qam 2; ! git merge other")
	base := f.open(".")
	f.sh("echo resolved > a")
	f.equal(f.changesSince(base), "M a")
}

func TestSubmodulesAndNestedRepositoriesAreFilesLikeAnyOther(t *testing.T) {
	f := newFixture(t, committed+"mkdir sub; (cd sub; "+committed+"); git submodule -q add ./sub sub; "+
		"git submodule -q absorbgitdirs; git commit -qm sub")
	base := f.open(".")
	f.sh("echo x > sub/a; echo n > sub/new; git init -q empty; git init -q fresh; echo f > fresh/f")
	f.equal(f.changesSince(base), "A fresh/f, M sub/a, A sub/new")
	f.restore(base)
	f.equal(f.sh("cat sub/a; git -C sub status --short"), "a")
}

func TestFilesMayChangeTheirKind(t *testing.T) {
	f := newFixture(t, committed+"mkdir d; echo c > d/c; echo p > p")
	base := f.open(".")
	f.sh("rm a p; mkdir a; echo x > a/x; mv d e; echo other > e/c; ln -s e d; chmod +x b; mkfifo p")
	f.equal(f.changesSince(base), "D a, A a/x, M b, A d, D d/c, A e/c, D p")
	f.restore(base)
	f.equal(f.snapshot(), base)
}

func TestRestoreSparesFilesThatWereOnlyUnignored(t *testing.T) {
	f := newFixture(t, committed+"echo .env > .gitignore; echo secret > .env")
	base := f.open(".")
	f.sh("rm .gitignore; echo x > new")
	f.restore(base)
	f.equal(f.sh("cat .env; ls"), "secret\na\nb")
	f.equal(f.snapshot(), base)
}

func TestAProjectInASubfolderSeesOnlyItself(t *testing.T) {
	f := newFixture(t, "mkdir -p app/.ralph-flow app/src; echo c > app/src/c; echo '*.log' > .gitignore; "+committed)
	base := f.open("app/src")
	f.sh("echo x | tee a app/src/c app/x.log")
	f.equal(f.changesSince(base), "M src/c")
	undone := f.restore(base)
	f.equal(f.sh("cat a app/src/c"), "x\nc")
	f.equal(f.sh("cd app; "+f.store.repo.recoveryCommand(undone, base)+"; cat src/c"), "x")
}

func TestAFolderThatIsNoRepositoryStaysNone(t *testing.T) {
	f := newFixture(t, "echo a > a")
	base := f.open(".")
	f.sh("echo x > a")
	undone := f.restore(base)
	f.equal(f.sh("ls -A; cat a"), "a\na")
	f.equal(f.sh(f.store.repo.recoveryCommand(undone, base)+"; cat a"), "x")
}

func TestTheProjectIsTheNearestMarkedFolderWithinTheRepository(t *testing.T) {
	f := newFixture(t, "mkdir -p .ralph-flow plain repo/src repo/app/.ralph-flow repo/app/src repo/tmp/.ralph-flow; "+
		"git init -q repo; echo tmp/ > repo/.gitignore")
	top := f.locate(".").Root
	for from, want := range map[string]string{"plain": ".", "repo/src": "repo", "repo/app/src": "repo/app", "repo/tmp": "repo/tmp"} {
		f.equal(f.locate(from).Root, filepath.Join(top, want))
	}
	base := f.open("repo/tmp")
	f.sh("echo x > repo/tmp/seen")
	f.equal(f.changesSince(base), "A seen")
}

func TestNeitherAHugeFileNorAnAttributeHidesAChangeFromThePatch(t *testing.T) {
	f := newFixture(t, committed)
	base := f.open(".")
	f.must(os.WriteFile(filepath.Join(f.dir, "a"), []byte(strings.Repeat("filler\n", 800_000)), 0o600))
	f.sh(`echo 'b -diff' > .gitattributes; echo 'return 42' > b; printf 'x\0y' > bin; ` +
		"mkdir -p notes; echo claims > notes/n")
	patch := f.diffSince(base).Patch(4000, "notes")
	got := fmt.Sprint(len(patch) < 5000, strings.Contains(patch, "+return 42"), strings.Contains(patch, "bytes cut"),
		strings.Contains(patch, "(a binary file)"), !strings.Contains(patch, "claims"))
	f.equal(got, "true true true true true")
}

func TestFilesLeaveTheTreeWhenTheyBecomeIgnored(t *testing.T) {
	f := newFixture(t, committed)
	base := f.open(".")
	f.sh("mkdir build; echo x > build/out")
	f.equal(f.changesSince(base), "A build/out")
	f.sh("printf 'build/\\na\\n' > .gitignore")
	f.equal(f.changesSince(base), "A .gitignore")
}

func TestTheCommittableTreeIsTheOneThatACloneHas(t *testing.T) {
	f := newFixture(t, committed+"echo .ralph-flow/ > .gitignore; mkdir -p .ralph-flow/artifacts/r; echo x > .ralph-flow/artifacts/r/plan")
	whole := f.open(".")
	tree, err := f.store.KeepCommittable(f.Context())
	f.must(err)
	f.equal(tree, f.sh("git add -A; git write-tree"))
	if tree == whole {
		t.Error("the checkpoint lacks the ignored deliverable")
	}
}

func TestTheRecoveryCommandTakesAFolderOfAnyName(t *testing.T) {
	const name = "a$b `c` \"d\" \\e!\u00a0"
	f := newFixture(t, "")
	f.dir = filepath.Join(f.dir, name)
	f.must(os.Mkdir(f.dir, 0o777))
	base := f.open(".")
	f.sh("echo x >a")
	undone, err := f.store.Restore(f.Context(), base)
	f.must(err)
	f.equal(f.sh(f.store.repo.recoveryCommand(undone, base)+"; cat a"), "x")
}

func TestAHooksVariablesLeadNoCheckpointElsewhere(t *testing.T) {
	f := newFixture(t, "git init -q hooked; git init -q app; echo x >app/a")
	plain, hooked := f.env, filepath.Join(f.dir, "hooked/.git")
	f.env = append(f.env, "GIT_DIR="+hooked, "GIT_COMMON_DIR="+hooked, "GIT_OBJECT_DIRECTORY="+hooked+"/objects", "GIT_QUARANTINE_PATH="+hooked+"/objects")
	f.open("app")
	f.env = plain
	f.equal(f.sh("git -C app show refs/ralphflow/runs/r:a"), "x")
}
