package workflow

import (
	"regexp"
	"strings"
)

var placeholder = regexp.MustCompile(`\{\{[^{}]*\}\}`)

// Expand replaces each {{name}} whose name is in values, and leaves other
// braces as written. Text that it puts in is never expanded in turn.
func Expand(prompt string, values map[string]string) string {
	return placeholder.ReplaceAllStringFunc(prompt, func(written string) string {
		if value, ok := values[strings.TrimSpace(strings.Trim(written, "{}"))]; ok {
			return value
		}
		return written
	})
}
