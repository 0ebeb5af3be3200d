package yamlfile

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/clipperhouse/displaywidth"
)

// Diagnostic is one mistake in a file.
type Diagnostic struct {
	File string `json:"file"`
	// Line and Column count from 1. Column counts characters, not bytes.
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	// Hint says how to put the mistake right.
	Hint string `json:"hint,omitempty"`
	// Source is the line as it stands in the file.
	Source string `json:"source,omitempty"`
}

// Diagnostics lists the mistakes in a file, from top to bottom.
type Diagnostics []Diagnostic

// Error renders each mistake with its place, its line, a caret and its hint.
func (ds Diagnostics) Error() string {
	var lines []string
	for _, d := range ds {
		lines = append(lines, harmless(fmt.Sprintf("%s:%d:%d: %s", d.File, d.Line, d.Column, d.Message)))
		if strings.TrimSpace(d.Source) != "" {
			before, after := window(d.Source, d.Column)
			caret := strings.Repeat(" ", displaywidth.String(before)) + "^"
			lines = append(lines, "    "+before+after, "    "+caret)
		}
		if d.Hint != "" {
			lines = append(lines, "  hint: "+harmless(d.Hint))
		}
	}
	return strings.Join(lines, "\n")
}

// windowSize is how many characters of a long line are shown.
const windowSize = 100

// window returns the printable text on either side of a column.
func window(line string, column int) (before, after string) {
	chars := []rune(line)
	at := min(max(column-1, 0), len(chars))
	start := max(min(at-windowSize/2, len(chars)-windowSize), 0)
	end := min(start+windowSize, len(chars))
	before, after = string(chars[start:at]), string(chars[at:end])
	if start > 0 {
		before = "…" + before
	}
	if end < len(chars) {
		after += "…"
	}
	return harmless(before), harmless(after)
}

// harmless keeps a file's text from commanding the terminal. Tabs become
// spaces so that the caret does not depend on where the tab stops are.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\t", "    "))
}
