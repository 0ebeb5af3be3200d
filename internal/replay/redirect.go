package replay

import (
	"encoding/json"
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

var jsonString = lazy.Regexp(`(?s)"(?:[^"\\]|\\.)*"`)

// redirect turns a call that names the project's folder to the copy. It would otherwise act on the project itself.
func redirect(arguments, from, to, home string) string {
	names := []string{from}
	if rest, inHome := strings.CutPrefix(from, strings.TrimSuffix(home, "/")+"/"); inHome && home != "" {
		names = append(names, "~/"+rest, "$HOME/"+rest, "${HOME}/"+rest)
	}
	escaped := strings.NewReplacer(" ", `\ `).Replace
	// Each string is read as it is meant, whatever escapes the model chose.
	return jsonString().ReplaceAllStringFunc(arguments, func(quoted string) string {
		var text string
		if json.Unmarshal([]byte(quoted), &text) != nil {
			return replaceFolder(quoted, from, to)
		}
		rewritten := text
		for _, name := range names {
			if rewritten = replaceFolder(rewritten, name, to); escaped(name) != name {
				rewritten = replaceFolder(rewritten, escaped(name), escaped(to))
			}
		}
		if rewritten == text {
			return quoted
		}
		encoded, _ := json.Marshal(rewritten) // Strings always encode.
		return string(encoded)
	})
}

// replaceFolder leaves alone the longer names that have from in them.
func replaceFolder(text, from, to string) string {
	inName := func(i int) bool {
		return i >= 0 && i < len(text) && strings.IndexByte("-_.0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", text[i]) >= 0
	}
	afterFlag := func(i int) bool { return i >= 3 && text[i-3:i-1] == " -" } // as in git -C/folder
	var out strings.Builder
	for at := 0; ; {
		i := strings.Index(text[at:], from)
		if i < 0 {
			return out.String() + text[at:]
		}
		start, end := at+i, at+i+len(from)
		if out.WriteString(text[at:start]); (inName(start-1) && !afterFlag(start)) || inName(end) {
			out.WriteString(from)
		} else {
			out.WriteString(to)
		}
		at = end
	}
}
