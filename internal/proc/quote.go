package proc

import (
	"slices"
	"strings"
)

// Quote makes any text one word of a Script.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// CommandLine is a command as a person would type it, with quotes only where a word needs them.
func CommandLine(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:=@+,"
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.Trim(word, plain) != "" {
			quoted[i] = Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}
