package words_test

import (
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/internal/words"
)

func TestWrapBreaksAtSpacesAndBesideWideCharacters(t *testing.T) {
	for line, want := range map[string]string{
		"":                      "",
		"one two three":         "one two|three",
		"12345678 9":            "12345678|9",
		"  indented":            "  indent|ed",
		"a averyverylongword b": "a|averyver|ylongwor|d b",
		"a 中文没有空格":              "a 中文没|有空格",
		"四个汉字，标点":               "四个汉|字，标点",
	} {
		if got := strings.Join(words.Wrap(line, 8), "|"); got != want {
			t.Errorf("%q gave %q, want %q", line, got, want)
		}
	}
}
