package protect

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

var (
	runnerKeys = []string{"jest", "mocha", "ava", "tap", "c8", "nyc"}
	npmrcKeys  = []string{
		"script-shell", "node-options", "ignore-scripts", "if-present", "usage", "prefix",
		"workspace", "workspaces", "include-workspace-root", "userconfig", "globalconfig",
	}

	scriptCall = lazyRegexp(`\b(?:npm|pnpm|yarn|bun|run-[sp]|concurrently|node --run)\b[^;&|]*`)
	scriptName = lazyRegexp(`[\w*][\w:*.-]*`)
	jsToken    = lazyRegexp(`//.*|/\*(?s:.*?)(?:\*/|\z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|` + "`(?:\\\\.|[^`\\\\])*`?" + `|\\.|[\w$]+|\S`)
)

func packageReader(before string, cmd command, dir string) reader {
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(before), &manifest) // the reader reports a broken file
	var entries []string
	// A first test script is harmless unless the command would run it.
	if manifest.Scripts["test"] != "" {
		entries = append(entries, "test")
	}
	for _, manager := range []string{"npm", "pnpm", "yarn", "bun"} {
		if slices.Contains(cmd.dirs, dir) {
			entries = append(entries, cmd.goals[manager]...)
		} else {
			entries = append(entries, slices.DeleteFunc(slices.Clone(cmd.goals[manager]), func(name string) bool { return manifest.Scripts[name] == "" })...)
		}
	}
	scripts := reach(entries, func(name string) []string { return calledScripts(manifest.Scripts, name) })
	return func(text string) (parts, error) { return readPackage(text, scripts) }
}

// calledScripts includes hooks that do not exist, since adding one is a change.
func calledScripts(scripts map[string]string, name string) []string {
	script, ok := scripts[name]
	if !ok {
		return nil
	}
	called := []string{"pre" + name, "post" + name}
	for _, word := range scriptName().FindAllString(strings.Join(scriptCall().FindAllString(script, -1), " "), -1) {
		word = strings.TrimPrefix(word, "npm:")
		if _, ok := scripts[word]; ok {
			called = append(called, word)
		} else if strings.Contains(word, "*") {
			called = append(called, slices.DeleteFunc(slices.Collect(maps.Keys(scripts)), func(other string) bool {
				matched, _ := path.Match(word, other)
				return !matched
			})...)
		}
	}
	return called
}

func readPackage(text string, scripts map[string]bool) (parts, error) {
	found := parts{}
	if text == "" {
		return found, nil
	}
	if err := json.Unmarshal([]byte(text), &struct{}{}); err != nil {
		return nil, err
	}
	for name, m := range members(text, span{0, len(text)}) {
		switch {
		case slices.Contains(runnerKeys, name):
			found.add(name, "its "+name+" settings", m.whole, fmt.Sprintf("%#v", m.value)).separator = m.comma
		case name == "workspaces":
			if object, ok := m.value.(map[string]any); ok {
				m.value = object["packages"]
			}
			patterns := stringsIn(m.value)
			exclusions := slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return !strings.HasPrefix(pattern, "!") })
			found.add(name, "its workspaces", m.whole, exclusions...).keeps = patterns
		case name == "scripts":
			for name, script := range members(text, m.body) {
				if scripts[name] {
					found.add("scripts."+name, "its "+name+" script", script.whole, fmt.Sprint(script.value)).separator = script.comma
				}
			}
		}
	}
	return found, nil
}

type member struct {
	value              any
	whole, body, comma span
}

// members reads an object of valid JSON. The last of two equal keys wins, as in npm.
func members(text string, object span) map[string]member {
	found := map[string]member{}
	decoder := json.NewDecoder(strings.NewReader(text[object.start:object.end]))
	offset := func() int { return object.start + int(decoder.InputOffset()) }
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil
	}
	for previous := offset(); decoder.More(); previous = offset() {
		name, _ := decoder.Token()
		var raw json.RawMessage
		var m member
		if decoder.Decode(&raw) != nil || json.Unmarshal(raw, &m.value) != nil {
			return nil
		}
		start, end := previous+strings.IndexByte(text[previous:], '"'), offset()
		m.whole, m.body, m.comma = span{start, end}, span{end - len(raw), end}, span{previous, start}
		if len(found) == 0 {
			m.comma = span{end, len(text) - len(strings.TrimLeft(text[end:], ", \t\r\n"))}
		}
		found[fmt.Sprint(name)] = m
	}
	return found
}

func readNpmrc(text string) (parts, error) {
	found := parts{}
	for at, line := range lines(strings.ReplaceAll(text, "\r", "\n")) {
		key, value, _ := strings.Cut(line, "=")
		if comment := strings.IndexAny(key, "#;"); comment >= 0 {
			key = key[:comment]
		}
		if key = strings.Trim(key, " \t\"'[]"); slices.Contains(npmrcKeys, key) {
			found.add(key, "its "+key+" setting", at, strings.TrimSpace(value)).movable = true
		}
	}
	return found, nil
}

// readViteConfig finds the `test` properties, which belong to Vitest.
func readViteConfig(text string) (parts, error) {
	places := slices.DeleteFunc(jsToken().FindAllStringIndex(text, -1), func(at []int) bool { return text[at[0]] == '/' && at[1]-at[0] > 1 })
	word := func(i int) string {
		if i < 0 || i >= len(places) {
			return ""
		}
		return strings.ReplaceAll(strings.ReplaceAll(text[places[i][0]:places[i][1]], "\r", ""), "'", `"`)
	}
	found := parts{}
	for i := 0; i < len(places); i++ {
		// Plugins have `test: /pattern/` options of their own.
		if strings.Trim(word(i), `"`) != "test" || !isOneOf(word(i-1), "{", ",") || !isOneOf(word(i+1), ":", ",", "}") || word(i+2) == "/" {
			continue
		}
		start, values := places[i][0], []string{"test"}
		for depth := 0; i+1 < len(places) && (depth > 0 || !isOneOf(word(i+1), ",", "}", "]", ")")); {
			i++
			if isOneOf(word(i), "{", "[", "(") {
				depth++
			} else if isOneOf(word(i), "}", "]", ")") {
				depth--
			}
			if word(i) != "," {
				values = append(values, word(i))
			}
		}
		block := found.add("test", "its test block", span{start, places[i][1]}, values...)
		if word(i+1) == "," {
			block.separator = span{places[i+1][0], places[i+1][1]}
		}
	}
	return found, nil
}
