package workflow

import (
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

var placeholder = lazy.Regexp(`\{\{[^{}]*\}\}`)

func placeholderName(written string) string { return strings.TrimSpace(strings.Trim(written, "{}")) }

// Expand replaces each {{name}} whose name is in values, and leaves other
// braces as written. Text that it puts in is never expanded in turn.
func Expand(prompt string, values map[string]string) string {
	return placeholder().ReplaceAllStringFunc(prompt, func(written string) string {
		if value, ok := values[placeholderName(written)]; ok {
			return value
		}
		return written
	})
}
