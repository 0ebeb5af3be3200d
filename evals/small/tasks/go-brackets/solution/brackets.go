package brackets

import "strings"

// Balanced reports whether the brackets in s match.
func Balanced(s string) bool {
	var open []int
	for _, c := range s {
		if kind := strings.IndexRune("([{", c); kind >= 0 {
			open = append(open, kind)
		} else if kind := strings.IndexRune(")]}", c); kind >= 0 {
			if len(open) == 0 || open[len(open)-1] != kind {
				return false
			}
			open = open[:len(open)-1]
		}
	}
	return len(open) == 0
}
