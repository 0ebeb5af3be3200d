//go:build unix

package agent

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestReadSaysWhatItLeftOut(t *testing.T) {
	f := setup(t)
	f.write("five", "1\n2\n3\n4\n5")
	f.write("empty", "")
	f.write("image", "PNG\x00\x01")
	f.write("latin", "caf\xe9\n")
	f.write("many", strings.Repeat("x\n", 3000))
	f.write("wide", strings.Repeat(strings.Repeat("x", 1023)+"\n", 100))
	f.write("minified", strings.Repeat("汉", 100_000)+"\nnext\n")
	for _, c := range []struct {
		arguments args
		ending    string
	}{
		{args{"path": "five"}, "1\n2\n3\n4\n5"},
		{args{"path": "five", "offset": 2, "limit": 2}, "2\n3\n[lines 2-3 shown; read on with offset=4]"},
		{args{"path": "five", "offset": 4, "limit": 2}, "4\n5"},
		{args{"path": "five", "offset": 6}, "past the last line, which is 5"},
		{args{"path": "five", "offset": -2}, "use tail in shell"},
		{args{"path": "empty"}, "[the file is empty]"},
		{args{"path": "image"}, "binary file of 5 bytes; inspect it with shell"},
		{args{"path": "latin"}, "bytes that cannot be shown]"},
		{args{"path": "many"}, "read on with offset=2001]"},
		{args{"path": "wide"}, "read on with offset=33]"},
		{args{"path": "minified"}, "汉\n[line 1 is cut at 32768 bytes, and shell can show the rest; later lines start at offset=2]"},
		{args{"path": "minified", "offset": 2}, "next\n"},
		{args{"path": "missing"}, "which shell can list"},
	} {
		got := f.use(call("read_file", c.arguments))[0]
		if !strings.HasSuffix(got, c.ending) || len(got) > pageBytes+200 {
			t.Errorf("%v: got %q", c.arguments, shorten(got, 300))
		}
	}
}

func TestSearchNarrowsByPathAndGlob(t *testing.T) {
	f := setup(t)
	for _, name := range []string{"top.go", "app/a.go", "app/lib/b.ts", "app/x.ignored", "apple/c.go"} {
		f.write(name, "hay\r\nneedle\r\n")
	}
	f.write("app/binary", "needle\x00")
	f.Dir = filepath.Join(f.Root, "app")
	for _, c := range []struct{ path, glob, want string }{
		{"", "", "a.go lib/b.ts"},
		{"..", "*.go", "a.go ../apple/c.go ../top.go"},
		{f.Root, "app/**/*.ts", "lib/b.ts"},
		{"lib", "lib/*.{js,ts}", "lib/b.ts"},
		{"x.ignored", "", "x.ignored"},
	} {
		got := f.use(call("search", args{"pattern": "^ne+dle$", "path": c.path, "glob": c.glob}))[0]
		equal(t, got, strings.ReplaceAll(c.want+" ", " ", ":2:needle\n"))
	}
}

func TestSearchExplainsCutsAndMistakes(t *testing.T) {
	f := setup(t)
	f.write("many", strings.Repeat("match\n", 5000))
	f.write("minified", strings.Repeat("汉", 50_000)+"needle"+strings.Repeat("字", 50_000))
	got := f.use(
		call("search", args{"pattern": "match"}),
		call("search", args{"pattern": "needle"}),
		call("search", args{"pattern": "nothing"}),
		call("search", args{"pattern": "f("}),
		call("search", args{"pattern": "a", "glob": "[a"}))
	contains(t, got[0], "many:1:match\n", "more matches were cut")
	equal(t, len(got[0]) < searchOutputBytes+100, true)
	contains(t, got[1], "minified:1:…汉", "汉needle字", "字…\n")
	contains(t, got[2], "no matches in 2 files")
	contains(t, got[3], "missing closing )", "RE2")
	contains(t, got[4], "not a valid glob")
}
