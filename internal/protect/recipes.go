package protect

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// statement is a rule, an assignment or a directive of a Makefile or Justfile.
type statement struct {
	span
	names    []string // the targets or variables that it defines
	uses     []string
	text     []string // with the conditions around it
	phony    []string
	isRecipe bool
}

// everyRecipe are the names that reach a recipe without its asking for them.
// A directive, such as an include or a setting, goes by the first.
var everyRecipe = strings.Fields(`directives SHELL .SHELLFLAGS MAKE MAKEFLAGS GNUMAKEFLAGS .IGNORE .ONESHELL .DEFAULT
	.RECIPEPREFIX .EXPORT_ALL_VARIABLES Makefile makefile GNUmakefile PATH BASH_ENV GOFLAGS GOWORK NODE_OPTIONS PYTHONPATH
	PYTHONOPTIMIZE PYTEST_ADDOPTS PYTEST_PLUGINS RUSTFLAGS RUSTC RUSTC_WRAPPER`)

func (r Rules) makeReader(cmd command, file, before string) reader {
	var includers []string
	if path.Ext(file) == ".mk" && r.Before != nil {
		for _, dir := range cmd.dirs {
			includers = append(includers, withoutBOM(r.Before(path.Join(dir, "Makefile"))))
		}
	} else if before == "" && path.Ext(file) != ".mk" && !slices.Contains(cmd.dirs, path.Dir(file)) {
		// A new folder's Makefile had no tests to lose.
		return func(string) (parts, error) { return nil, nil }
	}
	return recipeReader(parseMakefile, cmd.goals["make"], strings.Join(append(includers, before), "\n"))
}

// recipeReader protects the goals, and whatever they led to before the edit.
func recipeReader(parse func(string) []statement, goals []string, before string) reader {
	statements, usesDefault := parse(before), len(goals) == 0
	if usesDefault {
		goals = []string{".DEFAULT_GOAL", firstRecipe(statements)}
	}
	uses, patterns := map[string][]string{}, map[string]bool{}
	for _, s := range statements {
		for _, name := range s.names {
			uses[name] = append(uses[name], s.uses...)
			if strings.Contains(name, "%") {
				patterns[name] = true
			}
		}
	}
	wanted := reach(slices.Concat(goals, everyRecipe), func(name string) []string {
		return append(slices.DeleteFunc(slices.Collect(maps.Keys(patterns)), func(pattern string) bool { return !fitsPattern(pattern, name) }), uses[name]...)
	})
	isWanted := func(name string) bool {
		return wanted[name] || strings.Contains(name, "%") && slices.ContainsFunc(goals, func(goal string) bool { return fitsPattern(name, goal) })
	}
	return func(text string) (parts, error) {
		statements, phony := parse(text), &part{what: "its .PHONY list"}
		found := parts{".PHONY": phony}
		for _, s := range statements {
			phony.keeps = append(phony.keeps, slices.DeleteFunc(s.phony, func(name string) bool { return !wanted[name] })...)
			if i := slices.IndexFunc(s.names, isWanted); i >= 0 {
				what := "its " + s.names[i]
				if s.isRecipe {
					what += " recipe"
				}
				found.add(s.names[i], what, s.span, s.text...).movable = s.isRecipe
			}
		}
		if first := firstRecipe(statements); usesDefault && first != "" {
			found["default goal"] = &part{what: "its default goal", values: []string{first}}
		}
		return found, nil
	}
}

func fitsPattern(pattern, name string) bool {
	prefix, suffix, _ := strings.Cut(pattern, "%")
	return strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix)
}

func firstRecipe(statements []statement) string {
	for _, s := range statements {
		if s.isRecipe && len(s.names) > 0 && !strings.ContainsAny(s.names[0][:1], ".%") {
			return s.names[0]
		}
	}
	return ""
}

var (
	justHeader = lazyRegexp(`^(?:(?:export|alias)\s+)?@?([\w-]+)\s*(:=)?`)
	justUse    = lazyRegexp(`\{\{.*?\}\}|\$\{?\w+|\bjust\b.*`)
	justName   = lazyRegexp(`[\w-]+`)
)

func parseJustfile(text string) []statement {
	var statements []statement
	hasName := true // false between a recipe's attributes and its header
	for at, line := range lines(text) {
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || trimmed[0] == '#' && (line[0] == '#' || !strings.HasPrefix(trimmed, "#!")) {
			continue
		}
		header := justHeader().FindStringSubmatch(line)
		if hasName && (header != nil || line[0] == '[') || len(statements) == 0 {
			statements, hasName = append(statements, statement{span: at}), false
		}
		s, used := &statements[len(statements)-1], line
		switch {
		case header != nil && header[2] == "" && (isOneOf(header[1], "set", "import") && !strings.HasSuffix(trimmed, ":")):
			s.names, hasName, used = everyRecipe[:1], true, ""
		case header != nil:
			s.names, s.isRecipe, hasName = header[1:2], header[2] == "", true
		case s.isRecipe || !hasName:
			used = strings.Join(justUse().FindAllString(line, -1), " ")
		}
		s.end, s.text = at.end, append(s.text, trimmed)
		s.uses = append(s.uses, justName().FindAllString(used, -1)...)
	}
	return statements
}
