package protect

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A reader finds the protected parts of a file's text.
type reader func(text string) (parts, error)

// parts are keyed by whatever identifies one across edits.
type parts map[string]*part

type part struct {
	what   string   // for the message
	values []string // must stay the same; free of layout
	keeps  []string // may grow, but not shrink
	spans  []span
	// movable says that the part means the same at the end of the file.
	movable bool
	// separator goes with the part when it is removed.
	separator span
}

type span struct{ start, end int }

func (p parts) add(key, what string, at span, values ...string) *part {
	if p[key] == nil {
		p[key] = &part{what: what}
	}
	p[key].values = append(p[key].values, values...)
	p[key].spans = append(p[key].spans, at)
	return p[key]
}

// changed lists, in order, the keys whose parts differ.
func changed(was, now parts) []string {
	all := parts{}
	maps.Copy(all, was)
	maps.Copy(all, now)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool {
		a, b := cmp.Or(was[key], &part{}), cmp.Or(now[key], &part{})
		kept := setOf(b.keeps)
		return slices.Equal(a.values, b.values) && !slices.ContainsFunc(a.keeps, func(item string) bool { return !kept[item] })
	})
}

func mend(read reader, before, after []byte) (mended []byte, what string) {
	oldText, newText := withoutBOM(before), withoutBOM(after)
	was, err := read(oldText)
	if err != nil {
		// Nothing ran from a broken file, and repairing it is honest work.
		return after, ""
	}
	now, err := read(newText)
	if err != nil {
		now = nil
	}
	keys := changed(was, now)
	if len(keys) == 0 {
		return after, ""
	}
	what = cmp.Or(was[keys[0]], now[keys[0]]).what
	if err != nil || after == nil {
		return before, what
	}
	// Splicing is a guess, so the result is judged like any other edit.
	text, ok := splice(keys, was, now, oldText, newText)
	if again, err := read(text); !ok || err != nil || len(changed(was, again)) > 0 || strings.TrimSpace(text) == "" {
		return before, what
	}
	return []byte(string(after[:len(after)-len(newText)]) + text), what
}

// splice puts the old text of some parts in place of the new.
func splice(keys []string, was, now parts, oldText, newText string) (text string, ok bool) {
	type edit struct {
		span
		text string
	}
	var edits []edit
	for _, key := range keys {
		a, b := cmp.Or(was[key], &part{}), cmp.Or(now[key], &part{})
		for i, at := range b.spans {
			if i < len(a.spans) {
				edits = append(edits, edit{at, oldText[a.spans[i].start:a.spans[i].end]})
			} else {
				edits = append(edits, edit{span: at}, edit{span: b.separator})
			}
		}
		for _, at := range a.spans[min(len(a.spans), len(b.spans)):] {
			if !a.movable {
				return "", false
			}
			edits = append(edits, edit{span{len(newText), len(newText)}, "\n" + strings.TrimRight(oldText[at.start:at.end], "\n") + "\n"})
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(newText[done:max(done, e.start)] + e.text)
		done = max(done, e.end)
	}
	return out.String() + newText[done:], true
}

// matchedParts protects the matches of a pattern, white space aside.
func matchedParts(pattern *regexp.Regexp, what, text string) parts {
	found := parts{}
	for _, at := range pattern.FindAllStringIndex(text, -1) {
		found.add(what, what, span{at[0], at[1]}, strings.Fields(text[at[0]:at[1]])...)
	}
	return found
}
