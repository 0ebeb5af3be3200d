package clip

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNoCutSplitsACharacter(t *testing.T) {
	text := strings.Repeat("添加é😀a", 5)
	for n := range len(text) + 1 {
		for _, got := range []string{Head(text, n), Tail(text, n), Middle(text, n), Line(text, n)} {
			if !utf8.ValidString(got) {
				t.Fatalf("cut to %d bytes: %q", n, got)
			}
		}
		for _, got := range []string{Head(text, n), Tail(text, n)} {
			if len(got) > n || len(got) <= n-utf8.UTFMax {
				t.Fatalf("cut to %d bytes kept %d", n, len(got))
			}
		}
	}
}

func TestMiddleKeepsBothEndsAndCountsTheRest(t *testing.T) {
	if got, want := Middle("abcdefghijkl", 6), "ab\n[… 6 bytes cut …]\nijkl"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLineFoldsWhiteSpace(t *testing.T) {
	if got, want := Line(" one\r\n\ttwo three", 7), "one two…"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
