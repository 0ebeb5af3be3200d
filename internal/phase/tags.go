package phase

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

type tag string

const (
	tagDone    tag = "done"
	tagBlocked tag = "blocked"
	tagTrue    tag = "true"
	tagFalse   tag = "false"
)

// finalTag matches a tag at the very end. Its groups are the marks that open
// emphasis or code around it, and its word in one of three spellings.
var finalTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(
		`(?i)([*_`+"`"+`]{0,2})(?:< promise > (done|blocked) < / promise >|< promise-check > (true|false) < / promise-check >|< (done|true|false) /? >)`+
			`[*_`+"`"+`]{0,2}[.。!]?$`, " ", `\s*`))
})

// closingTag returns the tag that closes a reply, if one does, and the text
// before it. A tag that is only being talked about closes nothing.
func closingTag(reply string) (tag, string) {
	reply = strings.TrimSpace(reply)
	found, before := splitTag(reply)
	if found == "" || insideFence(before) {
		return "", reply
	}
	text := strings.TrimSpace(before)
	// Two different tags in a row are a list of choices.
	if other, _ := splitTag(text); other != "" && other != found {
		return "", reply
	}
	return found, text
}

func splitTag(reply string) (tag, string) {
	match := finalTag().FindStringSubmatchIndex(reply)
	if match == nil {
		return "", reply
	}
	before := reply[:match[0]]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	if !mayPrecedeTag(line) {
		return "", reply
	}
	var word string
	for group := 2; word == ""; group++ {
		if match[2*group] >= 0 {
			word = reply[match[2*group]:match[2*group+1]]
		}
	}
	// Matching ignores case by Unicode's rules, under which ſ is an s.
	return tag(strings.ToLower(strings.ToUpper(word))), before
}

// mayPrecedeTag accepts nothing, whole sentences, or a label such as "Verdict:".
func mayPrecedeTag(line string) bool {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, ">") || strings.Count(line, "`")%2 == 1 {
		return false
	}
	line = strings.TrimRight(line, " \t*_)\"”）\uFE0F")
	last, _ := utf8.DecodeLastRuneInString(line)
	if line == "" || strings.ContainsRune(".!?。！？", last) || unicode.Is(unicode.So, last) {
		return true
	}
	switch strings.Trim(strings.ToLower(line), "#*_:： ") {
	case "verdict", "final verdict", "result", "status", "结论", "结果":
		return true
	}
	return false
}

// insideFence reports whether text ends within a fenced code block.
func insideFence(text string) bool {
	open := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
			continue
		}
		rest := strings.TrimLeft(line, line[:1])
		switch marks := line[:len(line)-len(rest)]; {
		case open == "" && !strings.Contains(rest, "`"):
			open = marks
		case open != "" && rest == "" && strings.HasPrefix(marks, open):
			open = ""
		}
	}
	return open != ""
}
