package policy

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// literal is a word as the program would get it, as far as the text alone tells.
func literal(w *syntax.Word) string {
	var b strings.Builder
	writeParts(&b, w.Parts, "")
	return b.String()
}

// document is the text of a here-document.
func document(r *syntax.Redirect) string {
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit()
	}
	var b strings.Builder
	writeParts(&b, r.Hdoc.Parts, "$`\\")
	return b.String()
}

// writeParts takes a backslash for an escape before any of escapable, or, without them, always.
func writeParts(b *strings.Builder, parts []syntax.WordPart, escapable string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			writeUnescaped(b, part.Value, escapable)
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			writeParts(b, part.Parts, "$`\"\\")
		case *syntax.ParamExp:
			b.WriteString(variable(part))
		default:
			b.WriteString("$_")
		}
	}
}

func variable(v *syntax.ParamExp) string {
	switch {
	case v.Param == nil:
		return "$_"
	case v.Param.Value == "HOME":
		return "~"
	}
	return "$" + v.Param.Value
}

func writeUnescaped(b *strings.Builder, text string, escapable string) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
}
