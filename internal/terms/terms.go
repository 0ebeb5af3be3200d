// Package terms turns text into the words that it is searched and compared by.
package terms

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// maxWord is in characters. What is longer is a hash or an encoding, and no word.
const maxWord = 40

// Of returns the terms of a text in order, repeats included. They are lower-case
// letters and digits: English words stemmed, identifiers split at case and
// underscores, and Chinese, Japanese and Korean as pairs of characters. Stop
// words and lone letters are left out.
func Of(text string) []string {
	var found []string
	runes := []rune(norm.NFKC.String(text))
	for start, end := 0, 1; start < len(runes); start, end = end, end+1 {
		kind := kindOf(runes[start])
		if kind == gap {
			continue
		}
		for end < len(runes) && kindOf(runes[end]) == kind && !startsWord(runes, end) {
			end++
		}
		if kind == unspaced {
			found = appendPairs(found, runes[start:end])
		} else if word := strings.ToLower(string(runes[start:end])); end-start > 1 && end-start <= maxWord && !english.IsStopWord(word) {
			found = append(found, english.Stem(word, true))
		}
	}
	return found
}

// Set returns the terms of a text sorted, each once.
func Set(text string) []string { return distinct(Of(text)) }

// Similarity is the share of their terms that two texts have in common (Dice's
// coefficient): 0 for none, and 1 for all. Order and repeats do not count.
func Similarity(a, b []string) float64 {
	a, b = distinct(slices.Clone(a)), distinct(slices.Clone(b))
	shared := 0
	for _, term := range a {
		if _, found := slices.BinarySearch(b, term); found {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(len(a)+len(b), 1))
}

func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

type kind int

const (
	gap kind = iota
	spaced
	// unspaced is a script that does not mark where its words end.
	unspaced
)

func kindOf(r rune) kind {
	switch {
	case r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)):
		return unspaced
	case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
		return spaced
	}
	return gap
}

// startsWord finds the seams of parseURL and HTTPServer, but none in URLs.
func startsWord(runes []rune, i int) bool {
	lowerAt := func(i int) bool { return i < len(runes) && unicode.IsLower(runes[i]) }
	if !unicode.IsUpper(runes[i]) {
		return false
	}
	return unicode.IsLower(runes[i-1]) || lowerAt(i+1) && (runes[i+1] != 's' || lowerAt(i+2))
}

func appendPairs(found []string, run []rune) []string {
	for i := range max(len(run)-1, 1) {
		found = append(found, string(run[i:min(i+2, len(run))]))
	}
	return found
}
