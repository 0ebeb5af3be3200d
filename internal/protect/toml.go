package protect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

var (
	cargoChecks = []string{"profile.dev.debug-assertions", "profile.dev.overflow-checks", "profile.test.debug-assertions", "profile.test.overflow-checks"}
	cargoKeys   = append([]string{
		"test", "lib.test", "lib.doctest", "lib.harness", "lib.path", "package.autotests", "package.autolib", "package.autobins",
		"workspace.default-members", "workspace.exclude",
	}, cargoChecks...)
	cargoConfigKeys = append([]string{
		"target.*.runner", "build.rustc", "build.rustc-wrapper", "build.rustc-workspace-wrapper", "build.rustdoc", "include",
	}, cargoChecks...)
)

// tomlReader protects dotted keys, in which * stands for any one name.
func tomlReader(keys []string) reader {
	return func(text string) (parts, error) {
		found, _, err := readTOML(text, keys)
		return found, err
	}
}

func readTOML(text string, keys []string) (found parts, document map[string]any, err error) {
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		return nil, nil, err
	}
	found = parts{}
	for _, key := range keys {
		found.addSettings(document, nil, strings.Split(key, "."))
	}
	found.locateSettings(text)
	return found, document, nil
}

func (p parts) addSettings(value any, at, rest []string) {
	if len(rest) == 0 {
		key := strings.Join(at, ".")
		p[key] = &part{what: "its " + key + " setting", values: []string{fmt.Sprintf("%#v", value)}}
		return
	}
	table, _ := value.(map[string]any)
	for name, inner := range table {
		if rest[0] == name || rest[0] == "*" {
			p.addSettings(inner, append(slices.Clip(at), name), rest[1:])
		}
	}
}

// locateSettings gives each part the lines that spell it.
func (p parts) locateSettings(text string) {
	var parser unstable.Parser
	var table []string
	var open *part
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		expression, names, start := parser.Expression(), slices.Clip(table), 0
		isHeader := expression.Kind != unstable.KeyValue
		if isHeader {
			names = nil
		}
		for key := expression.Key(); key.Next(); {
			names, start = append(names, string(key.Node().Data)), int(key.Node().Raw.Offset)
		}
		if isHeader {
			table = names
		}
		var owner *part
		for depth := 1; depth <= min(len(names), maxKeyDepth) && owner == nil; depth++ {
			owner = p[strings.Join(names[:depth], ".")]
		}
		start = strings.LastIndexByte(text[:start], '\n') + 1
		if open != nil && open != owner {
			open.spans[len(open.spans)-1].end = start
		}
		if owner != nil && open != owner {
			owner.spans, owner.movable = append(owner.spans, span{start, len(text)}), isHeader
		}
		open = owner
	}
}

// maxKeyDepth is that of the longest protected key.
const maxKeyDepth = 6

func cargoReader(isNew bool) reader {
	return func(text string) (parts, error) {
		if isNew {
			// A new crate had no tests to lose.
			return nil, nil
		}
		found, manifest, err := readTOML(text, cargoKeys)
		if err != nil {
			return nil, err
		}
		for key, setting := range found {
			// Spelling out a default changes nothing.
			if setting.values[0] == "true" || setting.values[0] == `"src/lib.rs"` {
				delete(found, key)
			}
		}
		members := &part{what: "its workspace members"}
		workspace, _ := manifest["workspace"].(map[string]any)
		members.keeps = stringsIn(workspace["members"])
		found["members"] = members

		binaries, _ := manifest["bin"].([]any)
		for _, binary := range binaries {
			if bin, _ := binary.(map[string]any); bin["test"] == false || bin["harness"] == false {
				found[fmt.Sprint("bin ", bin["name"])] = &part{what: "the test settings of its binaries", values: []string{"untested"}}
			}
		}
		return found, nil
	}
}

func stringsIn(value any) []string {
	items, _ := value.([]any)
	var texts []string
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}
