package yamlfile

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// chain defines anchors a1 to aN, each from the one before by way of link.
func chain(n int, link string) string {
	var src strings.Builder
	src.WriteString("a0: &a0 {k: v}\n")
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&src, "a%d: &a%[1]d %s\n", i, strings.ReplaceAll(link, "*", fmt.Sprint("*a", i-1)))
	}
	return src.String()
}

func TestFilesThatCannotBeReadSafelyAreRefused(t *testing.T) {
	for name, tc := range map[string]struct{ src, want string }{
		"alias bomb":        {chain(30, "[*, *, *, *, *, *, *, *, *]"), "aliases expand"},
		"merge bomb":        {chain(25, "{<<: [*, *, *, *]}"), "aliases expand"},
		"long text aliased": {"a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, ", 100) + "]", "aliases expand"},
		"deep by aliases":   {chain(100, "{<<: *}"), tooDeep},
		"deep":              {strings.Repeat("[", 100) + strings.Repeat("]", 100), tooDeep},
		"absurdly deep":     {strings.Repeat("[", 500_000), tooDeep},
		"too big":           {strings.Repeat("#", MaxSize+1), "larger than 1 MiB"},
		"not UTF-8":         {"a: b\nc: \xd6\xd0\xce\xc4\n", "f:2:1: the file is not UTF-8"},
		"control character": {"a: b\nc: d\x1b[2J\n", "f:2:5: the file holds a control character"},
	} {
		if _, err := Parse("f", []byte(tc.src)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %.300v, want %q", name, err, tc.want)
		}
	}
}

func TestOnlyTheStartOfAHugeFileIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.yaml")
	if err := errors.Join(os.WriteFile(path, nil, 0o644), os.Truncate(path, 64*MaxSize)); err != nil {
		t.Fatal(err)
	}
	if src, err := ReadFile(path); err != nil || len(src) != MaxSize+1 {
		t.Errorf("read %d bytes, %v", len(src), err)
	}
}

func TestOwnKeysBeatMergedOnesAndEarlierMergesBeatLater(t *testing.T) {
	f, err := Parse("f", []byte(`---
x-base: &base {a: base, b: base, c: base, d: base}
x-first: &first {<<: *base, a: first, b: first}
x-second: &second {b: second, e: second}
map: {<<: [*first, *second], a: own, d: ~}
---
`))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, e := range f.Root().Object(Schema{Keys: []string{"map"}}).Get("map").Entries() {
		got[e.Name] = e.Value.Text()
	}
	want := map[string]string{"a": "own", "b": "first", "c": "base", "d": "", "e": "second"}
	if !maps.Equal(got, want) || f.Err() != nil {
		t.Errorf("got %v, %v", got, f.Err())
	}
}

func TestTheCaretStandsUnderItsCharacter(t *testing.T) {
	long := strings.Repeat("a", 500)
	for name, tc := range map[string]struct {
		source string
		column int
		shown  string
		indent int
	}{
		"wide characters":    {"描述: X", 5, "描述: X", 6},
		"combining mark":     {"e\u0301: X", 5, "e\u0301: X", 3},
		"tab":                {"a:\tX", 4, "a:    X", 6},
		"control characters": {"\x1b[2J\u202eX", 6, "\uFFFD[2J\uFFFDX", 5},
		"long line":          {long + "X" + long, 501, "…" + long[:50] + "X" + long[:49] + "…", 51},
		"past the end":       {"a:", 9, "a:", 2},
	} {
		got := Diagnostics{{File: "f", Line: 1, Column: tc.column, Message: "wrong", Hint: "fix\a", Source: tc.source}}.Error()
		want := fmt.Sprintf("f:1:%d: wrong\n    %s\n    %s^\n  hint: fix\uFFFD", tc.column, tc.shown, strings.Repeat(" ", tc.indent))
		if got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}
