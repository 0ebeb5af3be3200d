package script

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

var (
	moduleSyntax = lazy.Regexp(`^(?:import\b|export\b(?:\s+(default)\b|\s*(\{[^{}]*\}))?)`)
	renaming     = lazy.Regexp(`([\w$]+)\s+as\s+([\w$]+)`)
)

// compile accepts export statements, which goja does not. It rewrites only
// those at which the parser stops, and so never the inside of a string.
func compile(f File) (*goja.Program, error) {
	source := strings.TrimPrefix(f.Source, "\uFEFF")
	for {
		// A source map's address would be read from the disk.
		tree, err := parser.ParseFile(nil, f.Name, source, 0, parser.WithDisableSourceMaps)
		if err == nil {
			return goja.CompileAST(tree, false)
		}
		mistakes, ok := errors.AsType[parser.ErrorList](err)
		if !ok {
			return nil, err
		}
		first := mistakes[0]
		at := min(max(first.Offset, 0), len(source))
		match := moduleSyntax().FindStringSubmatch(source[at:])
		switch {
		case match == nil:
			return nil, fmt.Errorf("%s: %s", first.File.Position(at), first.Message)
		case match[0] == "import":
			return nil, fmt.Errorf("%s: an adapter cannot import; bundle it into one file", first.File.Position(at))
		}
		source = source[:at] + plainExport(match) + source[at+len(match[0]):]
	}
}

// plainExport keeps every line in its place, for the sake of error messages.
func plainExport(match []string) string {
	switch text, isDefault, isList := match[0], match[1] != "", match[2] != ""; {
	case isDefault:
		return "exports.default=" + strings.Repeat("\n", strings.Count(text, "\n"))
	case isList:
		return "Object.assign(exports," + renaming().ReplaceAllString(strings.TrimPrefix(text, "export"), "$2: $1") + ");"
	default:
		// A declaration at the top level is found without help.
		return strings.Repeat(" ", len(text))
	}
}
