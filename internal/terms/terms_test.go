package terms

import (
	"strings"
	"testing"
)

func TestTermsOfATextAreItsStemmedWords(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "",
		"The tests were failing":             "test fail",
		"parseURL HTTPServer snake_case":     "pars url http server snake case",
		"URLs and IDs in utf8Reader":         "url id utf8 reader",
		"internal/db/migrations.go:12":       "intern db migrat go 12",
		"数据库迁移 用Go写":                         "数据 据库 库迁 迁移 用 go 写",
		"ＡＰＩ cafe\u0301 \"x\" OR NEAR(a*)":   "api café near",
		"\xff\x00" + strings.Repeat("f", 41): "",
	} {
		if got := strings.Join(Of(text), " "); got != want {
			t.Errorf("Of(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSimilarityIsTheShareOfCommonTerms(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want float64
	}{
		{"", "", 0},
		{"fix the parser", "write docs", 0},
		{"fix the parser", "fixing lexers", 0.5},
		{"parser parser fixes", "Fixed a parser", 1},
	} {
		if got := Similarity(Of(c.a), Of(c.b)); got != c.want {
			t.Errorf("Similarity(%q, %q) = %v, want %v", c.a, c.b, got, c.want)
		}
	}
}
