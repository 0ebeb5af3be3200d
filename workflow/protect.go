package workflow

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

var (
	leavesProject = lazy.Regexp(`^~(/|$)|(^|[/{,])\.\.($|[/},])`)
	// A backslash is for names such as app/\[id\]; any other is a Windows path.
	strayBackslash = lazy.Regexp(`\\($|[^\[\]{}])`)
	alternatives   = lazy.Regexp(`\{.*\}`)
)

// readProtect is strict because a glob that can match nothing protects nothing,
// and says so to no one.
func readProtect(v yamlfile.Value) []string {
	var globs []string
	for _, item := range v.Items() {
		written := item.Word()
		glob := strings.TrimPrefix(path.Clean("/"+written), "/")
		switch quoted := yamlfile.Quote(written); {
		case !item.IsScalar() && !item.Absent(): // Word has reported it.
		case glob == "" && !leavesProject().MatchString(written):
			item.Fail("the glob is empty", `name files, as in api/**, or write "**" for the whole project`)
		case leavesProject().MatchString(written) || leavesProject().MatchString(glob):
			item.Fail("protect must stay inside the project", "write the glob from the project's root, such as api/**")
		case strayBackslash().MatchString(glob):
			item.Fail(quoted+" holds a backslash", "separate folders with /")
		case strings.HasPrefix(glob, "!"):
			item.Fail("protect cannot make exceptions with !", "list only what must not change")
		case strings.ContainsAny(alternatives().ReplaceAllString(glob, ""), ",\n"):
			item.Fail(quoted+" is several globs in one", `make them a list, as in ["api/**", "*.sql"]; ? matches a comma in a name`)
		case glob != strings.TrimSpace(glob) || !doublestar.ValidatePattern(glob):
			item.Fail(quoted+" is not a valid glob", `write it like "**/*_test.go", and close every [ and {`)
		}
		globs = append(globs, glob)
	}
	return globs
}
