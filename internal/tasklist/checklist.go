package tasklist

import (
	"bytes"
	"errors"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

var box = lazy.Regexp(`^\[([ xX])\][ \t]+(\S.*)`)

// Checklist has an entry for each box. What is under an open one is its detail: the
// boxes there are no work of their own, and are ticked with it.
var Checklist Format = func(source []byte) (entries []entry, err error) {
	whole := string(source)
	covered := 0 // Where the last open box's detail ends.
	err = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		line, match := boxOf(node, source)
		if !entering || match == nil {
			return ast.WalkContinue, nil
		}
		e := entry{done: string(match[1]) != " " || line.Start < covered}
		// The log is JSON, and must give back the very name that is in the file.
		e.Name = strings.ToValidUTF8(strings.TrimSpace(string(match[2])), "\uFFFD")
		end := gather(node, source, &e)
		e.Detail = strings.Trim(strings.ReplaceAll(whole[line.Stop:max(end, line.Stop)], "\r\n", "\n"), "\n")
		if entries = append(entries, e); !e.done {
			covered = end
		}
		return ast.WalkContinue, nil
	})
	if len(entries) == 0 {
		err = errors.New("it has no boxes. Write each task as a line like `- [ ] Port the parser`")
	}
	return entries, err
}

// boxOf returns the first line of a list item that starts with a box.
func boxOf(node ast.Node, source []byte) (text.Segment, [][]byte) {
	first := node.FirstChild()
	if node.Kind() != ast.KindListItem || first == nil || (first.Kind() != ast.KindTextBlock && first.Kind() != ast.KindParagraph) || first.Lines().Len() == 0 {
		return text.Segment{}, nil
	}
	line := first.Lines().At(0)
	return line, box().FindSubmatch(line.Value(source))
}

// gather adds the open boxes of an item to e, and returns where the item's text ends.
func gather(node ast.Node, source []byte, e *entry) (end int) {
	if node.Type() != ast.TypeBlock {
		return 0
	}
	if line, match := boxOf(node, source); match != nil && string(match[1]) == " " {
		e.ticks = append(e.ticks, edit{line.Start + 1, line.Start + 2, "x"})
	}
	if lines := node.Lines(); lines.Len() > 0 {
		end = lines.At(lines.Len() - 1).Stop
	}
	if node.Kind() == ast.KindFencedCodeBlock && end > 0 { // Its lines leave out the closing fence.
		fence, _, _ := bytes.Cut(source[end:], []byte("\n"))
		end += len(bytes.TrimRight(fence, "\r"))
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		end = max(end, gather(child, source, e))
	}
	return end
}
