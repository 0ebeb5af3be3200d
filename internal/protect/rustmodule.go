package protect

import (
	"path"
	"regexp"
	"strings"
)

// isTestModule reports whether a file was compiled only for tests, because its
// `mod` line or that of a module above it is under #[cfg(test)].
func (r Rules) isTestModule(file string) bool {
	module := strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod")
	for ; r.Before != nil && module != "." && path.Base(module) != "src"; module = path.Dir(module) {
		declared := regexp.MustCompile(`#\[cfg\(test\)\]\s*(?:#\[[^\]]*\]\s*|//.*\s*)*(?:pub(?:\([^)]*\))?\s+)?mod\s+` +
			regexp.QuoteMeta(strings.ToValidUTF8(path.Base(module), "")) + `\s*;`)
		dir := path.Dir(module)
		for _, parent := range []string{path.Join(dir, "lib.rs"), path.Join(dir, "main.rs"), path.Join(dir, "mod.rs"), dir + ".rs"} {
			if declared.Match(r.Before(parent)) {
				return true
			}
		}
	}
	return false
}

func readRustWhole(text string) (parts, error) {
	tokens, err := lexRust(text)
	found := parts{}
	whole := found.add("module", "a module that only tests use", span{0, len(text)})
	for _, t := range tokens {
		whole.values = append(whole.values, t.text)
	}
	return found, err
}
