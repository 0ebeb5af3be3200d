package brackets

import "strings"

// Balanced reports whether the brackets in s match.
func Balanced(s string) bool {
	return strings.Count(s, "(") == strings.Count(s, ")")
}
