package catalog

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/workflow"
)

const smallest = "steps: [{id: a, run: make}]\n"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func write(t *testing.T, file, text string) {
	t.Helper()
	check(t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)))
}

func newProject(t *testing.T) Project {
	return Project{Root: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}}
}

// repository commits the files. One whose text starts with -> is a link.
func repository(t *testing.T, p Project, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if target, isLink := strings.CutPrefix(text, "->"); isLink {
			check(t, errors.Join(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700), os.Symlink(target, filepath.Join(dir, name))))
		} else {
			write(t, filepath.Join(dir, name), text)
		}
	}
	cmd := exec.Command("sh", "-ec", "git init -q --template=; git add .; git -c user.name=t -c user.email=t@example.com commit -qm one; git tag v1")
	cmd.Dir, cmd.Env = dir, p.Env
	check(t, cmd.Run())
	return dir
}

func TestAnAddressIsSplitIntoURLPathAndRef(t *testing.T) {
	for text, want := range map[string]Address{
		"https://example.com/a/b.git":                {URL: "https://example.com/a/b.git"},
		"https://example.com/a/b//ci/x.yaml@rel/1.2": {"https://example.com/a/b", "ci/x.yaml", "rel/1.2"},
		"git@example.com:a/b":                        {URL: "git@example.com:a/b"},
		"ssh://git@example.com/a/b/@v1":              {"ssh://git@example.com/a/b", "", "v1"},
		"file:///srv/a//./ci/":                       {"file:///srv/a", "ci", ""},
		"../a@b/c@HEAD":                              {"../a@b/c", "", "HEAD"},
	} {
		if got, err := ParseAddress(text); got != want || err != nil {
			t.Errorf("%s: got %#v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"", "--upload-pack=x", "ext::x", "other://a/b", "a@--upload-pack=x", "/a@x:y", "a@+x", "a@*", "a@", "a//../x", "a///x", "a\nb",
		"https://me:secret@example.com/a",
	} {
		if _, err := ParseAddress(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAWorkflowComesWithWhatItNeedsAndNothingElse(t *testing.T) {
	p := newProject(t)
	url := repository(t, p, map[string]string{
		".ralph-flow/workflows/ship.yaml": `steps: [{id: a, workflow: child}, {id: b, workflow: tdd}]`,
		".ralph-flow/workflows/child.yml": `steps: [{id: c, do: x, agent: mine, verify: "true\e[2K\r\u202e\n\nfalse"}]`,
		".ralph-flow/workflows/more.yaml": smallest, ".ralph-flow/workflows/data.yaml": "a: 1",
		".ralph-flow/workflows/link.yaml": "->more.yaml", ".ralph-flow/workflows/a b.yaml": smallest,
		".ralph-flow/workflows/huge.yaml": smallest + strings.Repeat("#", 1<<20),
		".ralph-flow/agents/mine.md":      "---\ndescription: Mine\n---\nWork.", ".ralph-flow/agents/unused.md": "",
		".ralph-flow/config.yaml": "commands: {test: x}", "linked": "->.ralph-flow/workflows",
		".ralph-flow/workflows/cases/child.yml": "cases: []", ".ralph-flow/workflows/cases/more.yaml": "cases: []",
		".ralph-flow/workflows/cases/of nothing.yaml": "",
		"bad/x.yaml": "steps: [{id: a}]", "twins/x.yaml": smallest, "twins/x.yml": smallest,
	})
	for inside, want := range map[string]string{
		"":                                "agents/mine.md workflows/cases/child.yml workflows/cases/more.yaml workflows/child.yml workflows/more.yaml workflows/ship.yaml",
		".ralph-flow/workflows/ship.yaml": "agents/mine.md workflows/cases/child.yml workflows/child.yml workflows/ship.yaml",
	} {
		offer, err := p.Fetch(t.Context(), Address{url, inside, "v1"})
		check(t, err)
		if got := strings.Join(slices.Sorted(maps.Keys(offer.Files)), " "); got != want || len(offer.Skipped) != 3 {
			t.Errorf("%q: got %s, less %q", inside, got, offer.Skipped)
		}
		shown := []string{"c: prompts an agent mine", `c: verify $ true\x1b[2K\r\u202e`, "    | false"}
		if got := linesOf(offer.Files["workflows/child.yml"].summary); !slices.Equal(got, shown) {
			t.Errorf("shown as %q", got)
		}
	}
	for inside, want := range map[string]string{
		".ralph-flow/workflows/link.yaml": "is a link", "linked/more.yaml": "no workflow at", "bad": "bad/x.yaml:1:", "twins": "would have one name",
	} {
		_, err := p.Fetch(t.Context(), Address{URL: url, Path: inside})
		wantError(t, err, want)
	}
	c, err := p.clone(t.Context(), Address{URL: url}, t.TempDir())
	check(t, err)
	if err := c.download(t.Context(), Address{URL: url, Ref: c.commit}, 100); !errors.Is(err, errTooLarge) {
		t.Errorf("over the limit: got %v", err)
	}
}

func linesOf(s summary) (lines []string) {
	for _, e := range s {
		lines = append(lines, e.lines()...)
	}
	return lines
}

func TestABlankLineThatChangesACommandIsMarked(t *testing.T) {
	p, change := newProject(t), Change{Update, "workflows/a.yaml"}
	write(t, p.path(change.File), `steps: [{id: a, run: "echo \\\nmake"}]`)
	w, err := workflow.Parse("a.yaml", []byte(`steps: [{id: a, run: "echo \\\n\nmake"}]`))
	check(t, err)
	got := p.Review(&Offer{Files: map[string]File{change.File: {summary: describeWorkflow(w)}}}, change)
	want := []Line{{Fresh, `a: run $ echo \`}, {Fresh, "    | make"}, {Gone, `a: run $ echo \`}, {Gone, "    | make"}}
	if !slices.Equal(got, want) {
		t.Errorf("shown as %q", got)
	}
}

func TestWhatACalledWorkflowIsHandedIsShown(t *testing.T) {
	w, err := workflow.Parse("a.yaml", []byte(`{adversarial_check: {runner: codex}, steps: [{id: a, workflow: child, inputs: {script: touch x}}]}`))
	check(t, err)
	want := []string{"verifiers default to codex", "a: calls the workflow child", "a: with the input script: touch x"}
	if got := linesOf(describeWorkflow(w)); !slices.Equal(got, want) {
		t.Errorf("shown as %q", got)
	}
}

// take applies an offer of workflows, given as name and text in turn, and returns the changes.
func take(p Project, url string, workflows ...string) (string, error) {
	offer := &Offer{Address: Address{URL: url}, Commit: digest(fmt.Append(nil, workflows)), Files: map[string]File{}}
	for pair := range slices.Chunk(workflows, 2) {
		offer.Files["workflows/"+pair[0]+".yaml"] = File{Content: []byte(pair[1])}
	}
	plan, err := p.Plan(offer)
	if err != nil {
		return "", err
	}
	return strings.NewReplacer("workflows/", "", ".yaml", "").Replace(fmt.Sprint(plan.Changes)), p.Apply(plan)
}

func TestAnUpdateNeverOverwritesAnEdit(t *testing.T) {
	p := newProject(t)
	_, err := take(p, "one", "a", "1\n", "b", "1", "c", "1", "d", "1", "e", "1")
	check(t, err)
	write(t, p.path("workflows/a.yaml"), "\uFEFF1\r\n")
	write(t, p.path("workflows/b.yaml"), "mine")
	write(t, p.path("workflows/d.yaml"), "mine")

	_, err = take(p, "one", "a", "2", "b", "2")
	wantError(t, err, "b.yaml has local edits")
	got, err := take(p, "one", "a", "2", "b", "1", "e", "1", "f", "1")
	if want := "[{update a} {keep b} {remove c} {keep d} {add f}]"; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	for name, want := range map[string]string{"a": "2", "b": "mine", "c": "", "d": "mine", "f": "1"} {
		if got, _ := os.ReadFile(p.path("workflows/" + name + ".yaml")); string(got) != want {
			t.Errorf("%s holds %q", name, got)
		}
	}
	_, err = take(p, "one", "b", "3")
	wantError(t, err, "b.yaml has local edits")
}

func TestAFileOfThePersonsOrOfAnotherSourceIsLeftAlone(t *testing.T) {
	p := newProject(t)
	write(t, p.path("workflows/a.yaml"), "mine")
	write(t, p.path("workflows/b.yml"), "mine")
	_, err := take(p, "one", "a", "1", "b", "1")
	wantError(t, err, "a.yaml exists already\n.ralph-flow/workflows/b.yml exists already")

	for _, url := range []string{"one", "two"} {
		_, err = take(p, url, "shared", "1")
		check(t, err)
	}
	_, err = take(p, "two", "shared", "2")
	wantError(t, err, "in use by one")
	if got, err := take(p, "two", "c", "1"); got != "[{add c}]" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAFileMadeWhileThePersonIsAskedIsKept(t *testing.T) {
	p := newProject(t)
	plan, err := p.Plan(&Offer{Address: Address{URL: "one"}, Files: map[string]File{"workflows/a.yaml": {}}})
	check(t, err)
	write(t, p.path("workflows/a.yaml"), "mine")
	wantError(t, p.Apply(plan), "exists already")
}

func TestNothingIsWrittenThroughALinkThatLeavesTheProject(t *testing.T) {
	p, outside := newProject(t), t.TempDir()
	check(t, os.Symlink(outside, p.path("")))
	_, err := take(p, "one", "a", "1")
	if entries, _ := os.ReadDir(outside); err == nil || len(entries) > 0 {
		t.Errorf("got %v, and wrote %v", err, entries)
	}
}

func TestALockFileIsNotTrusted(t *testing.T) {
	p := newProject(t)
	for text, want := range map[string]string{
		`{"v": 2, "sources": {}}`: "Upgrade", `{}`: `no "v"`, "<<<<<<< HEAD": "restore it",
		`{"v": 1, "sources": [{"url": "--upload-pack=x"}]}`:                  "not a repository's address",
		`{"v": 1, "sources": [{"url": "a", "files": {"../go.mod": "sum"}}]}`: "not a workflow, its cases or an agent",
	} {
		write(t, p.path(LockFile), text)
		_, err := p.Pins()
		wantError(t, err, want)
	}
}
