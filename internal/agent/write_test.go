//go:build unix

package agent

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ralphflow/ralphflow/llm"
)

func edit(path, old, replacement string) llm.Item {
	return call("edit_file", args{"path": path, "old": old, "new": replacement})
}

func put(path, content string) llm.Item {
	return call("write_file", args{"path": path, "content": content})
}

func TestEditChangesOnlyWhatItNames(t *testing.T) {
	for name, c := range map[string]struct{ before, old, replacement, after string }{
		"LF search in a CRLF file":  {"a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"},
		"CRLF search in an LF file": {"a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		"new line at a CRLF end":    {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"search from a line break":  {"a\r\nb\r\n", "\nb\n", "\n", "a\r\n"},
		"mixed endings":             {"a\r\nb\nc\r\n", "b", "b\nb", "a\r\nb\nb\nc\r\n"},
		"Latin-1":                   {"caf\xe9 = 1\n", "1", "2", "caf\xe9 = 2\n"},
		"GBK":                       {"\xd6\xd0\xce\xc4 x=1", "x=1", "x=2", "\xd6\xd0\xce\xc4 x=2"},
		"byte order mark":           {"\uFEFFone", "one", "två", "\uFEFFtvå"},
		"deletion":                  {"keep drop", " drop", "", "keep"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			f.write("f", c.before)
			contains(t, f.use(edit("f", c.old, c.replacement))[0], "edited f")
			equal(t, f.read("f"), c.after)
		})
	}
}

func TestDoubtfulEditWritesNothing(t *testing.T) {
	for name, c := range map[string]struct{ before, old, replacement, why string }{
		"twice":                  {"x x", "x", "y", "occurs 2 times"},
		"overlapping":            {"aaa", "aa", "b", "occurs 2 times"},
		"once with each ending":  {"a\nb a\r\nb", "a\nb", "c", "occurs 2 times"},
		"everywhere":             {strings.Repeat("a", 500), "a", "b", "100 times or more"},
		"nowhere":                {"a", "b", "c", "not found"},
		"empty":                  {"a", "", "c", "is empty"},
		"UTF-8 into Latin-1":     {"caf\xe9 x", "x", "é", "must be ASCII"},
		"inside a GBK character": {"\x81\x5c\xd6\xd0", `\`, "/", "inside a character"},
		"UTF-16":                 {"\xff\xfea\x00", "a", "b", "binary"},
		"huge":                   {"b" + strings.Repeat("a", maxEditBytes), "b", "c", "over 8 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			f.write("f", c.before)
			contains(t, f.use(edit("f", c.old, c.replacement))[0], "error: ", c.why)
			equal(t, f.read("f") == c.before, true)
		})
	}
}

func TestEditsInOneTurnApplyInOrder(t *testing.T) {
	f := setup(t)
	f.use(put("new/dir/f", "a b"), edit("new/dir/f", "a", "c"), edit("new/dir/f", "c b", "c d"))
	equal(t, f.read("new/dir/f"), "c d")
}

func TestWriteKeepsEndingsModeAndLinks(t *testing.T) {
	f := setup(t)
	f.write("run.bat", "a\r\nb\r\n")
	target := filepath.Join(f.Root, "run.bat")
	f.must(os.Chmod(target, 0o777))
	f.must(os.Symlink(target, filepath.Join(f.Root, "link")))

	f.use(put("link", "x\ny\r\n"), edit(target, "y", "z"))

	equal(t, f.read("run.bat"), "x\r\nz\r\n")
	info, err := os.Stat(target)
	f.must(err)
	equal(t, info.Mode(), 0o777)
	entries, err := os.ReadDir(f.Root)
	f.must(err)
	equal(t, len(entries), 2)
}

func TestWriteNeverTouchesTheOldFile(t *testing.T) {
	f := setup(t)
	f.write("f", "old")
	f.must(os.Link(filepath.Join(f.Root, "f"), filepath.Join(f.Root, "same")))
	f.use(put("f", "new"))
	equal(t, f.read("f")+f.read("same"), "newold")
}

func TestFileToolsStayInsideTheProject(t *testing.T) {
	f, outside := setup(t), setup(t)
	outside.write("file", "theirs")
	f.must(os.Symlink(outside.Root, filepath.Join(f.Root, "out")))
	f.must(os.Symlink(filepath.Join(outside.Root, "file"), filepath.Join(f.Root, "link")))
	f.must(os.Symlink(filepath.Join(outside.Root, "new"), filepath.Join(f.Root, "dangling")))

	for _, path := range []string{"../" + filepath.Base(outside.Root) + "/file", filepath.Join(outside.Root, "file"), "out/file", "out/new", "link", "dangling"} {
		for _, got := range f.use(put(path, "x"), edit(path, "theirs", "x"), call("read_file", args{"path": path}), call("search", args{"pattern": ".", "path": path})) {
			contains(t, got, "outside the project")
		}
	}
	contains(t, f.use(call("search", args{"pattern": "theirs"}))[0], "no matches")
	equal(t, outside.read("file")+outside.read("new"), "theirsabsent")
}

func TestGitAndRunRecordsAreNotWritable(t *testing.T) {
	f := setup(t)
	f.write(".git/config", "kept")
	f.write("state/runs/1/state.md", "kept")
	for link, target := range map[string]string{"g": ".git", "hook": ".git/hooks/pre-commit", ".ralph-flow": "state"} {
		f.must(os.Symlink(target, filepath.Join(f.Root, link)))
	}
	for _, path := range []string{
		".git/config", ".GIT/config", "sub/.git", "a/../.git/x", "g/config", "hook",
		".ralph-flow/runs/1/state.md", ".Ralph-Flow/RUNS/x", "state/runs/1/state.md", "sub/.ralph-flow/runs/x",
	} {
		for _, got := range f.use(put(path, "x"), edit(path, "kept", "x")) {
			contains(t, got, "not yours to change")
		}
	}
	for _, got := range f.use(put(".gitignore", ""), put(".github/ci.yml", ""), put(".ralph-flow/artifacts/1/plan.md", ""), put("runs/x", "")) {
		contains(t, got, "wrote")
	}
	equal(t, f.use(call("read_file", args{"path": ".git/config"}))[0], "kept")
}

func TestProjectMayItselfLieInAGitFolderBehindALink(t *testing.T) {
	f := setup(t)
	f.write(".git/worktree/f", "old")
	link := filepath.Join(f.Root, "link")
	f.must(os.Symlink(".git/worktree", link))
	physical := filepath.Join(f.Root, ".git/worktree/f")
	f.Root, f.Dir = link, link
	f.use(edit("f", "old", "new"), edit(physical, "new", "newer"))
	equal(t, f.read("f"), "newer")
}

func TestOnlyRegularFilesAreOpened(t *testing.T) {
	f := setup(t)
	f.write("dir/f", "")
	f.must(syscall.Mkfifo(filepath.Join(f.Root, "pipe"), 0o644))
	f.must(os.Symlink("loop", filepath.Join(f.Root, "loop")))
	for path, want := range map[string]string{"pipe": "not a regular file", "dir": "is a folder", "loop": "error: loop", "dir/f/g": "not a directory", "": "is empty"} {
		for _, got := range f.use(call("read_file", args{"path": path}), put(path, "x"), edit(path, "a", "b")) {
			contains(t, got, want)
		}
	}
	contains(t, f.use(call("search", args{"pattern": "."}))[0], "no matches")
}
