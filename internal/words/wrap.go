package words

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// closingMarks never begin a line.
const closingMarks = "，。、；：！？）」』》"

// Wrap breaks a printable line into ones of at most so many cells: after a space or
// beside a wide character where it can, since Chinese has no spaces, and else anywhere.
func Wrap(line string, cells int) (lines []string) {
	// The line so far is line[start:end]. It can be broken at chance, after usedAtChance of its used cells.
	var start, end, used, chance, usedAtChance int
	for characters := displaywidth.StringGraphemes(line); characters.Next(); {
		character, width := characters.Value(), characters.Width()
		if width > 1 && !strings.ContainsAny(character, closingMarks) {
			chance, usedAtChance = end, used
		}
		for used+width > cells && character != " " && end > start {
			if chance <= start || strings.TrimSpace(line[start:chance]) == "" {
				chance, usedAtChance = end, used
			}
			lines = append(lines, strings.TrimRight(line[start:chance], " "))
			start, used = chance, used-usedAtChance
		}
		if end, used = end+len(character), used+width; character == " " {
			chance, usedAtChance = end, used
		}
	}
	return append(lines, strings.TrimRight(line[start:], " "))
}
