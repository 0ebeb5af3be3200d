package workflow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const smallest = "steps: [{id: a, do: Work}]\n"

var library = Library{Dirs: []string{"missing", "first", "second"}}

// enterFolderWith makes a folder of the files the working directory.
func enterFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func mustFind(t *testing.T, name string) Source {
	t.Helper()
	source, err := library.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestEveryBuiltinLoads(t *testing.T) {
	sources, err := Library{}.List()
	if err != nil {
		t.Fatal(err)
	}
	checkEqual(t, len(sources), len(glob(t, "builtin/*.yaml")))
	for _, source := range sources {
		w, err := Library{}.Load(source)
		if err != nil {
			t.Fatal(err)
		}
		checkSurvivesJSON(t, w)
	}
}

func TestListIsSortedAndLeavesOutWhatIsShadowed(t *testing.T) {
	enterFolderWith(t, map[string]string{
		"first/b.yml": "", "first/b.yaml": "", "first/tdd.yml": "", "first/._b.yaml": "", "first/notes.md": "", "first/c.yaml/x": "",
		"second/a.yaml": "", "second/tdd.yaml": "",
	})
	sources, err := library.List()
	if err != nil {
		t.Fatal(err)
	}
	var files []string
	for _, source := range sources {
		if !source.Builtin || source.Name == "tdd" || source.Name == "loop" {
			files = append(files, source.File)
		}
	}
	checkEqual(t, files, []string{"second/a.yaml", "first/b.yaml", "builtin/loop.yaml", "first/tdd.yml"})
}

func TestFindPrefersAFileButNotOneThatOnlySharesTheName(t *testing.T) {
	enterFolderWith(t, map[string]string{
		"tdd/main.go": "", "loop": "#!/bin/sh\necho hello\n", "review": smallest, "draft": "steps: [",
		"mine.yml": smallest, "first/mine.yaml": smallest,
	})
	for name, want := range map[string]Source{
		"tdd":      {Name: "tdd", File: "builtin/tdd.yaml", Builtin: true},
		"loop":     {Name: "loop", File: "builtin/loop.yaml", Builtin: true},
		"./loop":   {Name: "loop", File: "./loop"},
		"review":   {Name: "review", File: "review"},
		"draft":    {Name: "draft", File: "draft"},
		"mine.yml": {Name: "mine", File: "mine.yml"},
		"mine":     {Name: "mine", File: "first/mine.yaml"},
	} {
		checkEqual(t, mustFind(t, name), want)
	}
}

func TestAnUnknownNameGetsASuggestionAndTheAvailableNames(t *testing.T) {
	enterFolderWith(t, map[string]string{"first/deploy.yaml": smallest})
	for _, name := range []string{"deplyo", "deploy.yaml", "../first/deploy"} {
		_, err := library.Find(name)
		if err == nil || !strings.Contains(err.Error(), `did you mean "deploy"? available: api, audit, bugfix, create, deploy, loop`) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestABrokenFileDoesNotGiveWayToTheBuiltin(t *testing.T) {
	enterFolderWith(t, map[string]string{"first/tdd.yaml": "steps: []"})
	_, err := library.Load(mustFind(t, "tdd"))
	checkPositioned(t, err)

	if err := os.Symlink("gone.yaml", "first/loop.yaml"); err != nil {
		t.Fatal(err)
	}
	if _, err := library.Load(mustFind(t, "loop")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a broken link gave %v", err)
	}
}
