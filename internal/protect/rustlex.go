package protect

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// token is a word, a literal or one mark of Rust. Comments are left out.
type token struct {
	span
	text string
	next int // the token after this one, or after the group that it opens
}

// maxNesting keeps recursion shallow on any input.
const maxNesting = 256

var errRustSyntax = errors.New("unbalanced Rust source")

func lexRust(text string) ([]token, error) {
	var tokens []token
	var open []int
	for at := 0; at < len(text); {
		size, isCode := scanRust(text[at:])
		if size < 0 || len(open) > maxNesting {
			return nil, errRustSyntax
		}
		word := strings.ReplaceAll(text[at:at+size], "\r\n", "\n")
		if at += size; !isCode {
			continue
		}
		tokens = append(tokens, token{span{at - size, at}, word, len(tokens) + 1})
		switch word {
		case "(", "[", "{":
			open = append(open, len(tokens)-1)
		case ")", "]", "}":
			if len(open) == 0 || !isOneOf(tokens[open[len(open)-1]].text+word, "()", "[]", "{}") {
				return nil, errRustSyntax
			}
			tokens[open[len(open)-1]].next, open = len(tokens), open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return nil, errRustSyntax
	}
	return tokens, nil
}

// scanRust measures what text starts with; the size is -1 if it never ends.
func scanRust(text string) (size int, isCode bool) {
	switch {
	case strings.IndexByte(" \t\r\n\f\v", text[0]) >= 0:
		return 1, false
	case strings.HasPrefix(text, "//"):
		line, _, _ := strings.Cut(text, "\n")
		return len(line), false
	case strings.HasPrefix(text, "/*"):
		return scanComment(text), false
	case text[0] == '"', strings.HasPrefix(text, `'\`):
		return scanQuoted(text), true
	case text[0] == '\'':
		// Without a closing quote after one character, it starts a lifetime.
		if _, width := utf8.DecodeRuneInString(text[1:]); strings.HasPrefix(text[1+width:], "'") {
			return width + 2, true
		}
		return 1, true
	}
	for size < len(text) && isWordByte(text[size]) {
		size++
	}
	if isOneOf(text[:size], "r", "br", "cr") && strings.HasPrefix(strings.TrimLeft(text[size:], "#"), `"`) {
		hashes, body, _ := strings.Cut(text[size:], `"`)
		_, tail, closed := strings.Cut(body, `"`+hashes)
		if !closed {
			return -1, true
		}
		return len(text) - len(tail), true
	}
	return max(size, 1), true
}

func isWordByte(b byte) bool {
	return b == '_' || b >= utf8.RuneSelf || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func scanQuoted(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return -1
}

func scanComment(text string) int {
	for i, depth := 0, 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			i, depth = i+1, depth+1
		case "*/":
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}
