package yamlfile

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/ralphflow/ralphflow/internal/clip"
)

const (
	// maxName is how many bytes of a name are shown or compared.
	maxName   = 80
	maxListed = 40
	maxTypos  = 3
)

// Quote returns a name from a file in a form that fits in a message.
func Quote(name string) string { return strconv.Quote(shorten(name)) }

func shorten(name string) string {
	if len(name) <= maxName {
		return name
	}
	return clip.Head(name, maxName) + "…"
}

// Suggest returns a hint for a word that is none of the choices: the closest
// of them, if one is close, and then all of them after the label.
func Suggest(word, label string, choices []string) string {
	return strings.TrimSpace(didYouMean(word, choices) + " " + label + ": " + enumerate(choices))
}

// FailUnknown records a mistake at the value with the hint that Suggest gives.
func (v Value) FailUnknown(message, word, label string, choices []string) {
	v.file.mistakes = append(v.file.mistakes, mistake{v.at, message, func() string { return Suggest(word, label, choices) }})
}

func didYouMean(word string, choices []string) string {
	word = strings.ToLower(shorten(word))
	length := utf8.RuneCountInString(word)
	// A short word is close to everything, so it is allowed fewer typos.
	allowed := min((length+2)/3, length-1, maxTypos)
	guess := ""
	for _, choice := range choices {
		if typos := levenshtein.ComputeDistance(word, strings.ToLower(shorten(choice))); typos <= allowed {
			guess, allowed = "did you mean "+Quote(choice)+"?", typos-1
		}
	}
	return guess
}

func enumerate(names []string) string {
	var shown []string
	for i, name := range names {
		if i == maxListed {
			return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-i)
		}
		shown = append(shown, shorten(name))
	}
	return strings.Join(shown, ", ")
}
