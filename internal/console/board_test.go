//go:build unix

package console

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

func smallTerminal(t *testing.T) (*Screen, *strings.Builder) {
	controller, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = terminal.Close(), controller.Close() })
	if err := pty.Setsize(terminal, &pty.Winsize{Rows: 4, Cols: 24}); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	return &Screen{out: &out, terminal: terminal}, &out
}

func TestABoardFitsTheTerminalAndLeavesTheCursorAtItsStart(t *testing.T) {
	screen, out := smallTerminal(t)
	board, text := Board{Screen: screen}, strings.Repeat("宽", 20)+"\n2\n3\n4\n5"
	board.Show(false, func(s *Screen) { s.Line(Plain, "%s", text) })
	board.Show(true, func(s *Screen) { s.Line(Plain, "%s", text) })
	board.Close()
	if want := strings.Repeat("宽", 11) + "…\n…\n5\n" + ansi.CursorUp(3) + erasePassing + text + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", out, want)
	}
}

func TestAQuoteKeepsItsIndentButBreaksNoCommand(t *testing.T) {
	const offered = "To get that back: git restore --source abc -- file"
	screen, out := smallTerminal(t)
	screen.Quote(Plain, "one two three four five six\n"+offered, 10)
	if want := "    one two three four\n    five six\n    " + offered + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", out, want)
	}
}
