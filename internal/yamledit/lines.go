package yamledit

import (
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

const bom = "\uFEFF"

var lineBreak = lazy.Regexp(`\r\n?|\n`)

// Plain returns a file's text as a text box holds it: without a BOM, and with LF after its lines.
func Plain(file string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(file, bom))
}

// Restore undoes Plain on an edited text. A line that the file has keeps its own
// line break, and a new one gets the commonest.
func Restore(file, edited string) string {
	var out strings.Builder
	if strings.HasPrefix(file, bom) {
		out.WriteString(bom)
	}
	lines, breaks := strings.Split(Plain(file), "\n"), lineBreak().FindAllString(file, -1)
	places, counts, usual := map[string][]int{}, map[string]int{}, "\n"
	for i, lineBreak := range breaks {
		places[lines[i]] = append(places[lines[i]], i)
		if counts[lineBreak]++; counts[lineBreak] > counts[usual] {
			usual = lineBreak
		}
	}
	next := 0
	for line := range strings.Lines(Plain(edited)) {
		line, ended := strings.CutSuffix(line, "\n")
		if out.WriteString(line); !ended {
			break
		}
		// Take the line's next place in the file, or its last. An empty line is too common to go looking for.
		found := places[line]
		i, exact := slices.BinarySearch(found, next)
		if len(found) == 0 || !exact && line == "" && (i == len(found) || found[i] != next+1) {
			out.WriteString(usual)
			continue
		}
		next = found[min(i, len(found)-1)] + 1
		out.WriteString(breaks[next-1])
	}
	return out.String()
}
