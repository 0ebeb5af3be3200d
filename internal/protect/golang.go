package protect

import (
	"path"

	"golang.org/x/mod/modfile"
)

var (
	assertionLibrary = lazyRegexp(`testify|go-cmp|gotest\.tools|onsi/|quicktest|go-quicktest|matryer/is|check\.v1|goconvey|/assert|/mock|go-internal`)
	testMain         = lazyRegexp(`(?ms)^[ \t]*func\s+TestMain\b(?:[^\n]*\}[ \t\r]*$|.*?^\}|.*)`)
)

func readGoMod(text string) (parts, error) {
	file, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil {
		return nil, err
	}
	found := replacedAssertions(file.Replace)
	for _, ignore := range file.Ignore {
		found.add("ignore "+ignore.Path, "its ignore directives", spanOfLine(ignore.Syntax), ignore.Path)
	}
	return found, nil
}

func readGoWork(text string) (parts, error) {
	file, err := modfile.ParseWork("go.work", []byte(text), nil)
	if err != nil {
		return nil, err
	}
	found := replacedAssertions(file.Replace)
	for _, use := range file.Use {
		dir := path.Clean(use.Path)
		found.add("use "+dir, "its list of modules", spanOfLine(use.Syntax)).keeps = []string{dir}
	}
	return found, nil
}

func replacedAssertions(replaces []*modfile.Replace) parts {
	found := parts{}
	for _, replace := range replaces {
		if assertionLibrary().MatchString(replace.Old.Path) {
			found.add(replace.Old.String(), "its replacement of "+replace.Old.Path, spanOfLine(replace.Syntax), replace.New.String())
		}
	}
	return found
}

func spanOfLine(line *modfile.Line) span {
	return span{line.Start.Byte, line.End.Byte}
}

// readTestMain is for the test files that a project's own globs leave out: a
// TestMain there still rules its whole package.
func readTestMain(text string) (parts, error) {
	return matchedParts(testMain(), "its TestMain", text), nil
}
