package protect

import (
	"iter"
	"slices"
	"strings"
)

var (
	makeReference = lazyRegexp(`\$[({](?:call\s+)?([\w.-]+)|\$(\w)|^\s*(?:else\s+)?ifn?def\s+(\S+)`)
	makeCall      = lazyRegexp(`(?:\$[({]MAKE[)}]|\bmake\b)[^;&|]*`)
	makeComment   = lazyRegexp(`(^|[^\\])#.*`)
	// The names end at the first : or = outside a reference.
	makeHeader = lazyRegexp(`^((?:\$\([^)]*\)|\$\{[^}]*\}|[^:=$])*?)\s*(:{0,3}=|[+?!]=|&?::?)(.*)`)
	sourceFile = lazyRegexp(`^\w[\w/.-]*\.(?:[cho]|cc|cpp|hpp|go|rs)$`)
)

// maxConditions bounds the nesting that each line repeats, to keep time linear.
const maxConditions = 16

func parseMakefile(text string) []statement {
	var statements []statement
	var conditions []string
	values := map[string]string{}
	inRule, inDefine, strayEndif := false, false, false
	for at, line := range logicalLines(text) {
		around := conditions[:min(len(conditions), maxConditions)]
		isBody := inDefine || inRule && strings.HasPrefix(line, "\t")
		if !isBody {
			line = makeComment().ReplaceAllString(line, "$1")
		}
		words := strings.Fields(line)
		switch {
		case len(words) == 0, isBody && words[0][0] == '#':
		case isBody:
			s := &statements[len(statements)-1]
			s.extend(at, line, words, around)
			inDefine = inDefine && words[0] != "endef"
		case isOneOf(words[0], "ifeq", "ifneq", "ifdef", "ifndef") || strings.HasPrefix(words[0], "ifeq(") || strings.HasPrefix(words[0], "ifneq("):
			conditions = append(conditions, bounded(strings.Join(words, " ")))
		case words[0] == "else" && len(conditions) > 0:
			conditions[len(conditions)-1] = bounded(conditions[len(conditions)-1] + " " + strings.Join(words, " "))
		case words[0] == "endif" && len(conditions) > 0:
			conditions = conditions[:len(conditions)-1]
		case words[0] == "endif":
			strayEndif = true
		default:
			s, opensDefine := parseMakeLine(words, values)
			s.start = at.start
			// Adding a source file to a list is honest work.
			s.extend(at, line, slices.DeleteFunc(words, func(word string) bool {
				return sourceFile().MatchString(word) && !strings.Contains(word, "test")
			}), around)
			statements, inRule, inDefine = append(statements, s), s.isRecipe, opensDefine
		}
	}
	if strayEndif || len(conditions) > 0 {
		// Putting a recipe back must not leave half a conditional behind.
		statements = append(statements, statement{span: span{len(text), len(text)}, names: everyRecipe[:1], text: []string{"unbalanced"}})
	}
	return statements
}

// parseMakeLine reads a line that is no recipe. It keeps the first word of each
// variable in values, to see through names such as $(T).
func parseMakeLine(words []string, values map[string]string) (s statement, opensDefine bool) {
	for len(words) > 1 && isOneOf(words[0], "export", "unexport", "override", "private", "undefine") {
		words = words[1:]
	}
	if words[0] == "define" && len(words) > 1 {
		return statement{names: []string{strings.TrimRight(words[1], ":+?=")}}, true
	}
	line := strings.Join(words, " ")
	header := makeHeader().FindStringSubmatch(line)
	switch {
	case strings.HasSuffix(words[0], "include") && header == nil, strings.Contains(line, "$(eval"), strings.Contains(line, "${eval"):
		return statement{names: everyRecipe[:1]}, false
	case header == nil:
		return statement{names: words}, false
	}
	s.names, s.uses = strings.Fields(header[1]), strings.Fields(header[3])
	for _, name := range s.names {
		if value := values[strings.Trim(name, "$(){}")]; value != "" && name[0] == '$' {
			s.names = append(s.names, value)
		}
	}
	switch {
	case strings.HasSuffix(header[2], "="):
		if len(s.uses) > 0 {
			values[header[1]] = s.uses[0]
		}
	case header[1] == ".PHONY":
		s = statement{phony: s.uses}
	case header[1] == ".IGNORE" && len(s.uses) > 0:
		s = statement{names: s.uses}
	default:
		prerequisites, _, _ := strings.Cut(header[3], ";")
		s.uses, s.isRecipe = strings.Fields(prerequisites), !strings.HasPrefix(header[1], ".") || strings.Contains(header[1], "/") || header[1] == ".DEFAULT"
	}
	return s, false
}

func (s *statement) extend(at span, line string, words, conditions []string) {
	s.end = at.end
	s.text = append(append(s.text, conditions...), strings.Join(words, " "))
	for _, text := range append(slices.Clip(conditions), line) {
		for _, reference := range makeReference().FindAllStringSubmatch(text, -1) {
			s.uses = append(s.uses, reference[1]+reference[2]+reference[3])
		}
	}
	s.uses = append(s.uses, strings.Fields(strings.Join(makeCall().FindAllString(line, -1), " "))...)
}

// logicalLines joins the lines that end in a backslash to the next.
func logicalLines(text string) iter.Seq2[span, string] {
	return func(yield func(span, string) bool) {
		start, pieces := 0, []string(nil)
		for at, line := range lines(text) {
			continues := (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
			if continues && at.end < len(text) {
				pieces = append(pieces, line[:len(line)-1])
				continue
			}
			if !yield(span{start, at.end}, strings.Join(append(pieces, line), " ")) {
				return
			}
			start, pieces = at.end, nil
		}
	}
}
