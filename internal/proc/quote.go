package proc

import "strings"

// Quote makes any text one word of a Script.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
