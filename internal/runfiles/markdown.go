package runfiles

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ralphflow/ralphflow/internal/words"
)

// markdown builds a page in which what users and models wrote stays text.
type markdown struct{ bytes.Buffer }

func (m *markdown) printf(format string, args ...any) { fmt.Fprintf(m, format, args...) }

// block writes a label of ours and foreign text of any length, if there is any.
func (m *markdown) block(label, text string) {
	const width = 100
	if label != "" && text != "" {
		m.printf("%s\n\n", label)
	}
	if text = strings.TrimSpace(words.Printable(text)); text != "" {
		fence := backticks(text, 3)
		m.printf("%stext\n%s\n%s\n\n", fence, ansi.Wrap(text, width, ""), fence)
	}
}

// backticks returns a run of at least n that does not occur in text.
func backticks(text string, n int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		n = max(n, run+1)
	}
	return strings.Repeat("`", n)
}

func oneLine(text string) string { return strings.Join(strings.Fields(words.Printable(text)), " ") }

func code(text string) string {
	text = oneLine(text)
	quote := backticks(text, 1)
	if len(quote) > 1 {
		text = " " + text + " "
	}
	return quote + text + quote
}

func escape(text string) string {
	var escaped strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>|&~#!$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
