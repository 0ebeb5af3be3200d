package wiretest

import (
	"io"
	"math/rand/v2"
	"strings"
)

// CutUp cuts text anywhere, even inside a character.
func CutUp(random *rand.Rand, text string, longest int) []string {
	var pieces []string
	for text != "" {
		n := min(1+random.IntN(longest), len(text))
		pieces, text = append(pieces, text[:n]), text[n:]
	}
	return pieces
}

// InPieces gives text in reads of up to longest bytes.
func InPieces(random *rand.Rand, text string, longest int) io.Reader {
	var reads []io.Reader
	for _, piece := range CutUp(random, text, longest) {
		reads = append(reads, strings.NewReader(piece))
	}
	return io.MultiReader(reads...)
}
