package driver

import (
	"strings"
	"testing"
)

func TestAKeyThatColoursSplitIsRedacted(t *testing.T) {
	s := secrets{keys: strings.NewReplacer("sk-12345678", "[redacted]")}
	for text, want := range map[string]string{
		"found \x1b[01;31msk-\x1b[m\x1b[K12345678": "found [redacted]",
		"\x1b[1mno key\x1b[m":                      "\x1b[1mno key\x1b[m",
	} {
		if got := s.clean(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
