// Package console shows runs to a person: live on a terminal, and as plain
// lines in a pipe.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/words"
)

// Screen is somewhere to write.
type Screen struct {
	out io.Writer
	// terminal is set where the cursor can be moved.
	terminal *os.File
	color    bool
}

// NewScreen uses colour on a terminal, unless NO_COLOR is set.
func NewScreen(out io.Writer, getenv func(string) string) *Screen {
	s := &Screen{out: out}
	if IsTerminal(out) && getenv("TERM") != "dumb" {
		s.terminal, s.color = out.(*os.File), getenv("NO_COLOR") == ""
	}
	return s
}

// IsTerminal reports whether a stream is connected to a person.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Style is a way to colour text.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// paint makes text safe for a terminal and colours it. Foreign text reaches the
// screen through nothing else.
func (s *Screen) paint(style Style, text string) string {
	text = words.Printable(text)
	if !s.color || style == Plain {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Line writes one styled line.
func (s *Screen) Line(style Style, format string, args ...any) {
	fmt.Fprintln(s.out, s.paint(style, fmt.Sprintf(format, args...)))
}

// RingAtGate rings a terminal's bell if a run waits for approval.
func (s *Screen) RingAtGate(state engine.State) {
	if s.terminal != nil && state.Status == engine.Paused && state.Hold.Reason == engine.PauseGate {
		fmt.Fprint(s.out, "\a")
	}
}

// Quote writes text indented, with at most most lines from its two ends.
func (s *Screen) Quote(style Style, text string, most int) {
	if text = strings.TrimSpace(words.Printable(text)); text == "" {
		return
	}
	lines := strings.Split(text, "\n")
	if over := len(lines) - most; over > 1 {
		head := (most + 1) / 2
		lines = append(append(lines[:head:head], fmt.Sprintf("… %d more lines …", over)), lines[head+over:]...)
	}
	for _, line := range lines {
		for _, part := range s.wrap(line, len("    ")) {
			s.Line(style, "%s", strings.TrimRight("    "+part, " \t"))
		}
	}
}

// Table writes rows in aligned columns, or tab-separated in a pipe.
func (s *Screen) Table(rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = strings.Join(strings.Fields(words.Printable(cell)), " ")
			widths[i] = max(widths[i], width(row[i]))
		}
	}
	for _, row := range rows {
		if s.terminal == nil {
			s.Line(Plain, "%s", strings.Join(row, "\t"))
			continue
		}
		var line strings.Builder
		for i, cell := range row {
			line.WriteString("  " + pad(cell, widths[i]))
		}
		s.Line(Plain, "%s", ansi.Truncate(strings.TrimRight(line.String(), " "), s.columns()-1, "…"))
	}
}

func (s *Screen) size() (columns, rows int) {
	if columns, rows, err := term.GetSize(int(s.terminal.Fd())); err == nil && columns > 0 && rows > 0 {
		return columns, rows
	}
	return 80, 24
}

func (s *Screen) columns() int {
	columns, _ := s.size()
	return columns
}

// fits reports whether so many cells go on one line. In a pipe they always do.
func (s *Screen) fits(cells int) bool { return s.terminal == nil || cells <= s.columns() }

// offer matches a line that ends in a command to copy, which a break would spoil.
var offer = lazy.Regexp(`: +(git|gh|ralphflow) `)

// wrap breaks a printable line that would not fit after an indent.
func (s *Screen) wrap(line string, indent int) []string {
	const narrowest = 20
	if s.terminal == nil || offer().MatchString(line) {
		return []string{line}
	}
	return words.Wrap(strings.ReplaceAll(line, "\t", "    "), max(s.columns()-indent, narrowest))
}

func width(text string) int { return ansi.StringWidth(text) }

func pad(text string, to int) string { return text + strings.Repeat(" ", max(to-width(text), 0)) }
