package console

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A passing text, which the next replaces, is drawn below the cursor, and the cursor
// is left at its start. So it can be erased however a resized terminal has rewrapped it.
// Its first line is erased apart, since tmux would keep a screen that is erased whole in its history.
const erasePassing = "\r" + ansi.EraseLineRight + ansi.CUD1 + ansi.EraseScreenBelow + ansi.CUU1

// passing returns what draws painted lines that way, cut to fit the terminal, and how many those are.
func (s *Screen) passing(lines []string) (text string, rows int) {
	if len(lines) == 0 {
		return "", 0
	}
	columns, height := s.size()
	if room := max(height-1, 2); len(lines) > room {
		lines = append(append(lines[:room/2:room/2], "…"), lines[len(lines)-(room-room/2-1):]...)
	}
	for _, line := range lines {
		text += ansi.Truncate(strings.ReplaceAll(line, "\t", " "), columns-1, "…") + "\n"
	}
	return text + ansi.CursorUp(len(lines)), len(lines)
}

// Board shows one text after another: on a terminal each in place of the last, and elsewhere in a row.
type Board struct {
	Screen *Screen
	// rows is the height of the text that the next replaces.
	rows  int
	shown bool
}

// Show replaces the text with what write writes. The last one stays, whatever its size.
func (b *Board) Show(last bool, write func(*Screen)) {
	var text strings.Builder
	buffered := *b.Screen
	buffered.out = &text
	write(&buffered)
	before, frame := "", text.String()
	if b.rows > 0 {
		before = erasePassing
	} else if b.shown {
		before = "\n"
	}
	if b.rows, b.shown = 0, true; b.Screen.terminal != nil && !last {
		frame, b.rows = b.Screen.passing(strings.Split(strings.TrimSuffix(frame, "\n"), "\n"))
	}
	fmt.Fprint(b.Screen.out, before+frame)
}

// Close leaves the text on the screen, with the cursor below it.
func (b *Board) Close() { fmt.Fprint(b.Screen.out, strings.Repeat("\n", b.rows)) }
