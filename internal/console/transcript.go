package console

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/workflow"
)

// Speaker is whose conversation a line is from.
type Speaker struct {
	Attempt, Voter    int
	Item, Who, Runner string
}

// Converse tells a line of a transcript in full. A bar marks all of it, so that it cannot pass for the story.
func (s *Story) Converse(who Speaker, line agent.Line) {
	if who != s.speaker {
		s.speaker = who
		name := who.Who
		if who.Voter > 0 {
			name += fmt.Sprint(" ", who.Voter+1)
		}
		if who.Runner != workflow.BuiltinRunner {
			name += " (" + who.Runner + ")"
		}
		s.Line(Bold, "  ┌ %s%s", words.Branch(who.Item), name)
	}
	label, text, style := string(line.Kind), line.Text, Dim
	switch line.Kind {
	case agent.LineMessage:
		label, style = "says", Plain
	case agent.LineCall:
		label, text, style = cmp.Or(clip.Line(line.Tool, 60), label), cmp.Or(text, line.Arguments), Plain
	case agent.LineNote:
		style = Plain
	case agent.LineError:
		style = Yellow
	}
	lines := strings.Split(strings.Trim(words.Printable(text), "\n"), "\n")
	head := s.paint(Dim, "  │ ") + s.paint(Cyan, label+":")
	if len(lines) == 1 && s.fits(len("  | : ")+width(label+lines[0])) {
		fmt.Fprintln(s.out, head, s.paint(style, lines[0]))
		return
	}
	fmt.Fprintln(s.out, head)
	for _, text := range lines {
		for _, part := range s.wrap(text, len("  |   ")) {
			fmt.Fprintln(s.out, s.paint(Dim, "  │")+s.paint(style, strings.TrimRight("   "+part, " \t")))
		}
	}
}
