package chat

import (
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
)

const (
	openThink  = "<think>"
	closeThink = "</think>"
)

// thinkSplitter separates a leading <think> block from the text after it,
// wherever the pieces are cut. A tag later in the text is only text.
type thinkSplitter struct {
	place place
	// indent is leading whitespace, which counts only if text follows it.
	indent strings.Builder
	// held may be the start of a tag.
	held string
}

type place int

const (
	atStart place = iota
	inThink
	afterThink
	inText
)

func (s *thinkSplitter) split(piece string) (thought, text string) {
	piece, s.held = s.held+piece, ""
	if s.place == atStart {
		rest := strings.TrimLeft(piece, wire.Whitespace)
		s.indent.WriteString(piece[:len(piece)-len(rest)])
		switch {
		case strings.HasPrefix(rest, openThink):
			s.place, piece = inThink, rest[len(openThink):]
		case strings.HasPrefix(openThink, rest):
			s.held = rest
			return "", ""
		default:
			s.place, piece = inText, s.indent.String()+rest
		}
	}
	if s.place == inThink {
		var closed bool
		if thought, piece, closed = strings.Cut(piece, closeThink); !closed {
			if i := strings.LastIndexByte(thought, '<'); i >= 0 && strings.HasPrefix(closeThink, thought[i:]) {
				thought, s.held = thought[:i], thought[i:]
			}
			return thought, ""
		}
		s.place = afterThink
	}
	if s.place == afterThink {
		if piece = strings.TrimLeft(piece, wire.Whitespace); piece != "" {
			s.place = inText
		}
	}
	return thought, piece
}

// flush returns what turned out not to be a tag.
func (s *thinkSplitter) flush() (thought, text string) {
	if s.place == atStart && s.held != "" {
		return "", s.indent.String() + s.held
	}
	return s.held, ""
}
