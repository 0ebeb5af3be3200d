//go:build e2e

package agents

import (
	"fmt"
	"path/filepath"
	"regexp"
)

// action is something that the model wants done, as the ways to do it, best first.
type action []way

type way struct {
	// tool is a pattern for a whole name.
	tool      string
	arguments object
}

// choose takes the first way whose tool is on offer, and whose arguments fit that tool's schema.
func (a action) choose(offered []tool) (name string, arguments object, err error) {
	for _, w := range a {
		for _, t := range offered {
			if regexp.MustCompile("^("+w.tool+")$").MatchString(t.Function.Name) && fits(w.arguments, t.Function.Parameters) {
				return t.Function.Name, w.arguments, nil
			}
		}
	}
	var names []string
	for _, t := range offered {
		names = append(names, t.Function.Name)
	}
	return "", nil, fmt.Errorf("none of %s can do %v", names, a)
}

func fits(arguments, schema object) bool {
	properties, _ := schema["properties"].(object)
	for name := range arguments {
		if properties[name] == nil {
			return false
		}
	}
	required, _ := schema["required"].([]any)
	for _, name := range required {
		if arguments[fmt.Sprint(name)] == nil {
			return false
		}
	}
	return true
}

func shell(command string) action {
	return action{
		{"exec_command", object{"cmd": command}},
		{"[Bb]ash", object{"command": command}},
		{"(functions_+)?exec", object{"input": "text(await tools.exec_command(" + asJSON(object{"cmd": command}) + "))"}},
	}
}

// read comes before an edit, since two of the clients insist on it.
func read(path string) action {
	return append(action{{"Read", object{"file_path": path}}, {"read", object{"filePath": path}}}, shell("cat "+filepath.Base(path))...)
}

// edit replaces a line.
func edit(path, from, to string) action {
	patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", filepath.Base(path), from, to)
	return action{
		{"Edit", object{"file_path": path, "old_string": from, "new_string": to}},
		{"edit", object{"filePath": path, "oldString": from, "newString": to}},
		{"apply_patch", object{"input": patch}},
		{"exec_command", object{"cmd": "apply_patch <<'EOF'\n" + patch + "EOF"}},
		{"(functions_+)?exec", object{"input": "text(await tools.apply_patch(" + asJSON(patch) + "))"}},
	}
}
