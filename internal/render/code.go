// Package render prepares other people's text for a page: code as coloured
// spans, a patch as numbered lines, Markdown as HTML in which their own is text.
package render

import (
	"fmt"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"github.com/ralphflow/ralphflow/internal/clip"
)

const maxLineBytes = 2000

// colouringTime bounds one answer's. What is left then is plain. Tests raise it.
var colouringTime = 500 * time.Millisecond

// Span is a class, which is empty for plain text, and the text.
type Span [2]string

// painter colours the lines of one file or document.
type painter struct {
	lexer    chroma.Lexer
	deadline time.Time
}

func newPainter(file string) painter {
	return painter{lexers.Match(path.Base(file)), time.Now().Add(colouringTime)}
}

// paint returns the spans of each line. Lines are lexed together, for the comments and strings that cross them.
func (p painter) paint(lines []string) [][]Span {
	painted := make([][]Span, len(lines))
	if len(lines) == 0 {
		return painted
	}
	for i, line := range lines {
		lines[i] = Legible(line)
	}
	row := 0
	if p.lexer != nil && time.Now().Before(p.deadline) {
		row = p.lex(lines, painted)
	}
	for ; row < len(lines); row++ {
		painted[row] = []Span{{"", lines[row]}}
	}
	return painted
}

// lex returns how many lines it has painted. It stops at one whose spans do not add up to it.
func (p painter) lex(lines []string, painted [][]Span) (row int) {
	tokens, err := p.lexer.Tokenise(nil, strings.Join(lines, "\n")+"\n")
	if err != nil {
		return 0
	}
	spans, rest := []Span{}, lines[0]
	for token := range tokens {
		for piece := range strings.Lines(token.Value) {
			text, ends := strings.CutSuffix(piece, "\n")
			var found bool
			if rest, found = strings.CutPrefix(rest, text); !found || ends && rest != "" {
				return row
			}
			if last := len(spans) - 1; last >= 0 && spans[last][0] == classOf(token.Type) {
				spans[last][1] += text
			} else if text != "" {
				spans = append(spans, Span{classOf(token.Type), text})
			}
			if ends {
				if painted[row], row = spans, row+1; row == len(lines) {
					return row
				}
				spans, rest = []Span{}, lines[row]
			}
		}
		if time.Now().After(p.deadline) {
			break
		}
	}
	return row
}

func classOf(t chroma.TokenType) string {
	switch {
	case t.InCategory(chroma.Comment):
		return "comment"
	case t == chroma.KeywordType, t == chroma.NameClass, t.InSubCategory(chroma.NameBuiltin):
		return "type"
	case t.InCategory(chroma.Keyword), t == chroma.GenericHeading, t == chroma.GenericSubheading, t == chroma.GenericDeleted:
		return "keyword"
	case t.InSubCategory(chroma.LiteralString), t == chroma.GenericInserted:
		return "string"
	case t.InSubCategory(chroma.LiteralNumber):
		return "constant"
	case t.InSubCategory(chroma.NameFunction), t == chroma.NameTag, t == chroma.NameAttribute:
		return "name"
	}
	return ""
}

// Legible spells out the characters that would hide or reorder code, and cuts a very long line.
func Legible(line string) string {
	var out strings.Builder
	head := clip.Head(line, maxLineBytes)
	for _, r := range head {
		switch {
		case r == '\r':
			out.WriteRune('␍')
		case r != '\t' && unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&out, "‹%U›", r)
		default:
			out.WriteRune(r)
		}
	}
	if len(head) < len(line) {
		out.WriteString(" [… the rest of this line is cut …]")
	}
	return out.String()
}
