// Package clip shortens text without splitting a character.
package clip

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Head returns at most the first n bytes of s.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for back := 1; back < utf8.UTFMax && n > 0 && !utf8.RuneStart(s[n]); back++ {
		n--
	}
	return s[:n]
}

// Tail returns at most the last n bytes of s.
func Tail(s string, n int) string {
	if len(s) <= n {
		return s
	}
	start := len(s) - n
	for ahead := 1; ahead < utf8.UTFMax && start < len(s) && !utf8.RuneStart(s[start]); ahead++ {
		start++
	}
	return s[start:]
}

// Middle keeps n bytes from the two ends of s and says how much it left out.
// The end gets the larger share, because errors and conclusions come last.
func Middle(s string, n int) string {
	if len(s) <= n {
		return s
	}
	head, tail := Head(s, n/3), Tail(s, n-n/3)
	return Join(head, int64(len(s)-len(head)-len(tail)), tail)
}

// Join marks the gap between the two ends of a longer text.
func Join(head string, cut int64, tail string) string {
	return fmt.Sprintf("%s\n[… %d bytes cut …]\n%s", head, cut, tail)
}

// Line returns s as one line of at most n bytes, and an ellipsis if it was longer.
func Line(s string, n int) string {
	line := strings.Join(strings.Fields(s), " ")
	if len(line) <= n {
		return line
	}
	return Head(line, n) + "…"
}
