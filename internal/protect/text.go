package protect

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// lines yields each line's place, and its text without the line ending.
func lines(text string) iter.Seq2[span, string] {
	return func(yield func(span, string) bool) {
		at := span{}
		for line := range strings.Lines(text) {
			at = span{at.end, at.end + len(line)}
			if !yield(at, strings.TrimRight(line, "\r\n")) {
				return
			}
		}
	}
}

// reach returns the names given and all that they lead to.
func reach(names []string, next func(name string) []string) map[string]bool {
	seen := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !seen[name] {
			seen[name] = true
			queue = append(queue, next(name)...)
		}
	}
	return seen
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func withoutBOM(text []byte) string {
	return string(bytes.TrimPrefix(text, []byte("\uFEFF")))
}

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// bounded shortens a context that many parts repeat, so that time stays linear.
func bounded(context string) string {
	return context[max(0, len(context)-1024):]
}

func isOneOf(word string, choices ...string) bool {
	return slices.Contains(choices, word)
}
