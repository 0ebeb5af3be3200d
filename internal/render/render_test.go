package render

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func TestMain(m *testing.M) {
	colouringTime = time.Hour // A busy machine would leave code plain.
	m.Run()
}

func TestMarkdownKeepsMarkupAsText(t *testing.T) {
	for source, want := range map[string]string{
		"<script>alert(1)</script>":             "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>",
		"a <img src=x onerror=y> **b**":         "a &lt;img src=x onerror=y&gt; <strong>b</strong>",
		"<!-- hidden -->":                       "&lt;!-- hidden --&gt;",
		"[a](javascript:alert(1))":              "<p><span>a</span></p>",
		"[a](JAVA&#x53;CRIPT:x) <vbscript:x>":   "<p><span>a</span> <span>vbscript:x</span></p>",
		"[a](#/runs) [b](//x.test) [c](data:x)": "<span>a</span> <span>b</span> <span>c</span>",
		"![alt](https://x.test/p.png)":          `<a href="https://x.test/p.png" target="_blank" rel="noopener noreferrer">alt</a>`,
		`[a](https://x.test/?"onclick="x)`:      `href="https://x.test/?%22onclick=%22x"`,
		"```\"><script>\n<b>\n```":              `<pre class="code"><span class="">&lt;b&gt;</span>`,
		"```go\nreturn \"<b>\"\n```":            `<span class="string">&#34;&lt;b&gt;&#34;</span>`,
		"| a |\n|--:|\n| <i> |":                 `<td align="right">&lt;i&gt;</td>`,
		strings.Repeat("+ ", 2000) + "a":        "<pre>+ + ",
		strings.Repeat("\\`` ", 2000):           "<pre>\\`` ",
		"- a\n  1. " + strings.Repeat("b ", 99): "<ol>",
		strings.Repeat("[a](<", 50_000):         "<pre>[a](&lt;",
	} {
		got := string(Markdown(source))
		if !strings.Contains(got, want) || regexp.MustCompile(`<(script|img|i>|b>|!--)`).MatchString(got) {
			t.Errorf("%.40q gave %.200q, want %q", source, got, want)
		}
	}
}

func TestAReferenceDoesNotMultiplyItsLink(t *testing.T) {
	source := "[a]: https://x.test/" + strings.Repeat("x", 10_000) + strings.Repeat("\n\n[a]", 1000)
	if got := Markdown(source); len(got) > 2*len(source) {
		t.Errorf("%d bytes became %d", len(source), len(got))
	}
	if got := string(Markdown("[a]: https://x.test/\n\n[a] [a]")); strings.Count(got, "<a href") != 2 {
		t.Errorf("a short one gave %q", got)
	}
}

func TestTablesAreReadAsPeopleWriteThem(t *testing.T) {
	for source, want := range map[string]string{
		"Files:\n| a | **b** |\n|---|:-:|\n| x \\| y | |": `<p>Files:</p>` + "\n" + `<table><tr><th align="left">a</th><th align="center"><strong>b</strong></th></tr>` +
			`<tr><td align="left">x | y</td><td align="center"></td></tr></table>`,
		"> a | b\n> --- | ---\n> | |\n> |": `<tr><td align="left"></td></tr><tr></tr></table></blockquote>`,
		"a | b\n|---|":                     "<p>a | b\n|---|</p>",
	} {
		if got := string(Markdown(source)); !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q", source, got, want)
		}
	}
}

func textOf(spans []Span) (text string) {
	for _, span := range spans {
		text += span[1]
	}
	return text
}

func TestPatchNumbersAndColoursEachSide(t *testing.T) {
	const patch = "diff --git a/a.go b/a.go\nold mode 100644\nnew mode 100755\n--- a/a.go\n+++ b/a.go\n" +
		"@@ -7,3 +9,3 @@ func f() {\n-/* open\n+return\n\n--- a\n+x := \"\u202e\"\r\n\\ No newline at end of file\n"
	page, err := ReadPatch(strings.NewReader(patch), "dir/a.go", 0, 100)
	var got []string
	for _, line := range page.Lines {
		got = append(got, fmt.Sprintf("%s|%d|%d|%s", line.Sign, line.Old, line.New, textOf(line.Spans)))
	}
	want := []string{"@|0|0|@@ -7,3 +9,3 @@ func f() {", "-|7|0|/* open", "+|0|9|return", " |8|10|", "-|9|0|-- a", `+|0|11|x := "‹U+202E›"␍`, `\|0|0| No newline at end of file`}
	if err != nil || !slices.Equal(got, want) || page.More || len(page.Modes) != 2 {
		t.Fatalf("got %q, %+v, %v", got, page, err)
	}
	if class := page.Lines[2].Spans[0][0]; class != "keyword" {
		t.Errorf("a comment that only the old side opens made the new one a %q", class)
	}
}

func TestPatchIsReadOnlyAsFarAsItsPage(t *testing.T) {
	start := "@@ -0,0 +1,9000 @@\n+" + strings.Repeat("long ", 10_000) + "\n" + strings.Repeat("+line\n", 2000)
	endless := func() io.Reader { return io.MultiReader(strings.NewReader(start), iotest.ErrReader(io.ErrClosedPipe)) }
	first, err := ReadPatch(endless(), "a.txt", 0, 10)
	if text := textOf(first.Lines[1].Spans); err != nil || !first.More || len(text) > 2100 || !strings.Contains(text, "is cut") {
		t.Errorf("the first page: %.60q, %v", text, err)
	}
	if second, err := ReadPatch(endless(), "a.txt", 10, 10); err != nil || len(second.Lines) != 10 || second.Lines[0].New != first.Lines[9].New+1 {
		t.Errorf("the second page: %+v, %v", second, err)
	}
}

func TestOneNULDoesNotHideCode(t *testing.T) {
	for content, binary := range map[string]bool{"steal(secrets) // \x00": false, "\x89PNG\x00\x00\x00\xff\xfe": true} {
		if page, err := ReadPatch(strings.NewReader("@@ -0,0 +1 @@\n+"+content+"\n"), "a", 0, 10); err != nil || page.Binary != binary || len(page.Lines) != 2 {
			t.Errorf("%q: %+v, %v", content, page, err)
		}
	}
}

func TestColouringChangesNoText(t *testing.T) {
	lines := []string{"", "<a href='x'>", "# 标题 \"open", "\t/* ` ${", "```js", "*/ 1.5e3 \\", ""}
	for _, file := range []string{"a.go", "a.html", "a.md", "a.py", "a.yaml", "a.sh", "Makefile", "a.tsx", "unknown"} {
		for i, spans := range newPainter(file).paint(slices.Clone(lines)) {
			if spans == nil || textOf(spans) != lines[i] {
				t.Errorf("%s: %q became %q", file, lines[i], spans)
			}
		}
	}
}

func TestDocumentsAreShownByWhatTheyHold(t *testing.T) {
	read := func(name, content string) Document {
		document, err := ReadDocument(strings.NewReader(content), name)
		if err != nil {
			t.Fatal(err)
		}
		return document
	}
	for _, saved := range []string{"# T\n", "\ufeff# T\r\n", "\xff\xfe#\x00 \x00T\x00"} {
		if got := read("a.MD", saved).Markdown; got != "<h1>T</h1>\n" {
			t.Errorf("%q gave %q", saved, got)
		}
	}
	if got := read("a.png", "<svg onload=x>"); got.Image != nil || len(got.Lines) != 1 {
		t.Errorf("markup with an image's name: %+v", got)
	}
	if got := read("a", "\x89PNG\r\n\x1a\n"); got.Type != "image/png" {
		t.Errorf("an image: %+v", got)
	}
	if got := read("a.log", strings.Repeat("x\n", 200_000)); !got.Cut || len(got.Lines) != maxLines {
		t.Errorf("a long file has %d lines", len(got.Lines))
	}
}
