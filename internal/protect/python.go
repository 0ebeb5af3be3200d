package protect

import (
	"path"
	"slices"
	"strings"
)

var pyprojectKeys = []string{
	"tool.pytest", "tool.coverage", "tool.tox", "project.entry-points.pytest11", "tool.poetry.plugins.pytest11",
	"tool.hatch.envs.*.scripts.test", "tool.pdm.scripts.test", "tool.poe.tasks.test",
}

const (
	runnerModules = "pytest _pytest pluggy iniconfig py unittest"
	// runnerImports are loaded by the runners as they start.
	runnerImports = `argparse ast bdb bisect bz2 cmd code codeop copy dataclasses datetime decimal difflib dis
		fnmatch gettext glob heapq inspect json linecache locale logging lzma numbers opcode pathlib pdb platform
		pprint pygments random shlex shutil signal string struct tempfile textwrap token tokenize traceback typing uuid weakref`
)

var (
	pythonModule = lazyRegexp(`^(\w+)(?:/__init__)?(?:\.pyc?|(?:\.[\w-]+)?\.so)$`)
	iniSection   = lazyRegexp(`^\[([^\]]*)\]`)
	loadTests    = lazyRegexp(`(?m)^(?:def\s+load_tests\b|load_tests\s*=|from\s.*\bload_tests\b).*(?:\n(?:[ \t].*|\r?$))*`)
)

// shadowsPython reports whether `python -m` would load the file in place of the
// runner or a module of its: the working folder comes first on the path.
func (c command) shadowsPython(file string) bool {
	return slices.ContainsFunc(c.dirs, func(dir string) bool {
		module := pythonModule().FindStringSubmatch(strings.TrimPrefix(file, dir+"/"))
		return module != nil && (slices.Contains(strings.Fields(runnerModules), module[1]) ||
			c.uses("pytest", "unittest") && slices.Contains(strings.Fields(runnerImports), module[1]))
	}) || path.Dir(file) == "src" && matches(file, "{pytest,unittest}.py")
}

func readPytestSections(text string) (parts, error) {
	found := parts{}
	var section *part
	for at, line := range lines(text) {
		trimmed := strings.TrimSpace(line)
		if header := iniSection().FindStringSubmatch(line); header != nil {
			section = nil
			if name := strings.TrimSpace(header[1]); matches(name, "{pytest,tool:pytest,pytest11,coverage:*}") {
				section = found.add(name, "its ["+name+"] section", at)
				section.movable = true
			}
		} else if section != nil && trimmed != "" && trimmed[0] != '#' && trimmed[0] != ';' {
			// Indentation makes a line part of the setting above it.
			if line[0] != trimmed[0] {
				trimmed = " " + trimmed
			}
			section.values = append(section.values, trimmed)
			section.spans[len(section.spans)-1].end = at.end
		}
	}
	return found, nil
}

// readLoadTests finds the hook by which a package takes over unittest's discovery.
func readLoadTests(text string) (parts, error) {
	return matchedParts(loadTests(), "its load_tests hook", text), nil
}
