package yamlfile

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

const (
	tooDeep     = "values are nested too deeply"
	tooDeepHint = "look for brackets or indentation that were repeated by accident"
	indentHint  = "keys of one map start in the same column, and so do the dashes of one list"
	// maxSearched is the largest file that is parsed again to place an error.
	maxSearched = 128 << 10

	unquotedPlaceholder = "YAML takes an unquoted {{…}} for a map"
	unquotedColon       = "YAML takes `: ` in an unquoted value for the end of a key"
)

var libraryError = lazy.Regexp(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// A cause explains a complaint of the YAML library.
type cause struct {
	// complaint matches the library's words.
	complaint func() *regexp.Regexp
	// line matches the failing line. Its group is where the caret goes.
	line          func() *regexp.Regexp
	message, hint string
}

const (
	// lead is the indentation and dashes that come before a line's content.
	lead = `^\s*(?:-\s+)*`
	// valueStart ends where the value of a key or list item begins.
	valueStart = `^\s*(?:(?:-\s+)*[^\s:#"']+:\s+|(?:-\s+)+)`
	anywhere   = lead + `()`
	// unquoted ends at any place that is outside quotes.
	unquoted = `^(?:[^"']|"[^"]*"|'[^']*')*?`
)

func explain(complaint, line, message, hint string) cause {
	return cause{lazy.Regexp(complaint), lazy.Regexp(line), message, hint}
}

// causes is tried in order.
var causes = []cause{
	explain(`UTF-|invalid Unicode character$`, anywhere, "the file is not UTF-8 text", "save it with the UTF-8 encoding"),
	explain(`control characters`, `([^\t\PC]|$)`, "the file holds a control character", "remove it, and save the file as UTF-8 text"),
	explain(`max depth`, anywhere, tooDeep, tooDeepHint),
	explain(`unknown anchor`, `(\*)`, "YAML takes a leading `*` for an alias, and no anchor has this name", "define the anchor with `&` further up, or put the value in quotes"),
	explain(`alphabetic or numeric`, unquoted+`(?:^|[\s\[,])(\*)`, "YAML takes a leading `*` for an alias", `put the value in quotes, as in "**/*.go"`),
	explain(`escape|hexdecimal`, `(\\[^"\\nt]|$)`, "a backslash inside double quotes starts an escape, and this is not one", "use single quotes, or double the backslash"),
	explain(`end of stream`, `(["']|$)`, "a quote is never closed", "close it, or write `|` and start the text on the next line"),
	explain(``, "^(```)", "a Markdown fence is not YAML", "remove the lines of backticks around the text"),
	explain(``, `^[ -]*(\t)`, "the line is indented with a tab", "YAML allows only spaces for indentation: replace the tabs"),
	explain(``, valueStart+`(\{\{)`, unquotedPlaceholder, quoteHint),
	explain(`expected ','`, unquoted+`(\{\{)`, unquotedPlaceholder, quoteHint),
	explain(`mapping values`, valueStart+`[^\s"'\[{].*?(:)(?:\s|$)`, unquotedColon, quoteHint),
	explain(`expected ','`, `([\[{]|$)`, "a bracket is never closed, or a comma is missing inside it", "close it; inside brackets, text that holds a ? or a comma needs quotes"),
	explain(``, valueStart+`("[^"]*"|'[^']*'|\[.*\])\s*[^\s#]`, "the value goes on after its closing quote or bracket", quoteHint),
	explain(`cannot start any token|alphabetic or numeric|comment or line break`, valueStart+"([`@%&|>])", "an unquoted value cannot start with this character", quoteHint),
	explain(`expected ':'`, anywhere, "the line is not `key: value`", "put a colon and a space after a key; indent text that continues the line above"),
	explain(`mapping values`, anywhere, "this key is indented under a line that already has a value, or lacks its `: `", indentHint+"; text that holds `: ` needs quotes or `|`"),
	explain(`expected key|expected '-'|sequence entries|document start`, anywhere, "the line does not fit the indentation above it", indentHint),
}

// lookalike finds a no-break or wide space, or a wide colon, around a key.
var lookalike = lazy.Regexp(`^[ -]*(?:\w+:)?([\x{A0}\x{3000}])|^[ -]*\w+(：)`)

// reportLookalike also tries the line above, which YAML read as the start of a longer text.
func (f *File) reportLookalike(failing int) bool {
	for _, number := range []int{failing - 1, failing} {
		line := f.line(number)
		if match := lookalike().FindStringSubmatchIndex(line); match != nil {
			at := max(match[2], match[4])
			char, _ := utf8.DecodeRuneInString(line[at:])
			f.report(position{number, utf8.RuneCountInString(line[:at]) + 1},
				fmt.Sprintf("this character, %U, only looks like a space or a colon", char), "write a key with a plain colon and plain spaces")
			return true
		}
	}
	return false
}

// reportSyntax puts the library's complaint in the writer's terms.
func (f *File) reportSyntax(text string, err error) {
	parts := libraryError().FindStringSubmatch(err.Error())
	near, _ := strconv.Atoi(parts[1])
	number, complaint := failingLine(text, err, max(near, 1)), parts[2]

	missedKey := strings.Contains(complaint, "mapping values") || strings.Contains(complaint, "expected ':'")
	if missedKey && f.reportLookalike(number) {
		return
	}
	line := f.line(number)
	for _, c := range causes {
		if !c.complaint().MatchString(complaint) {
			continue
		}
		if match := c.line().FindStringSubmatchIndex(line); match != nil {
			f.report(position{number, utf8.RuneCountInString(line[:match[2]]) + 1}, c.message, c.hint)
			return
		}
	}
	indent := len(line) - len(strings.TrimLeft(line, " "))
	f.report(position{number, indent + 1}, "invalid YAML near this line: "+complaint, "check the indentation, and put quotes around values that hold punctuation")
}

// failingLine finds the first line at which the text fails with err. The
// library names only the line where the enclosing block began, if any.
func failingLine(text string, err error, near int) int {
	if len(text) > maxSearched {
		return near
	}
	ends := append(lineBreak().FindAllStringIndex(text, -1), []int{len(text), len(text)})
	near = min(near, len(ends))
	return near + sort.Search(len(ends)-near, func(i int) bool {
		_, partErr := documents(text[:ends[near-1+i][1]])
		return partErr != nil && partErr.Error() == err.Error()
	})
}
