package protect

import (
	"path"
	"slices"
	"strings"
)

// command is what the words of a test command say about the project's files.
type command struct {
	dirs        []string            // where its programs run
	files       []string            // the scripts and configuration that it names
	recipeFiles []string            // as in make -f
	goals       map[string][]string // the operands of each program
}

var (
	shellCall   = lazyRegexp(`(?:"[^"]*"|'[^']*'|[^;&|()\n])+`)
	shellWord   = lazyRegexp(`(?:"[^"]*"|'[^']*'|\S)+`)
	launcher    = lazyRegexp(`^(?:\w+=.*|-.*|\d+[smh]?|env|exec|time|timeout|nice|uv|poetry|pipenv|run|npx|xvfb-run)$`)
	checkScript = lazyRegexp(`(?:^|[._-])(?:tests?|verify|ci|tox|noxfile)(?:$|[._-])|^check\.sh$`)
	scripting   = lazyRegexp(`^(?:(?:ba|da|z)?sh|source|\.|python[\d.]*|node|tsx|ruby|perl|bats)$`)
)

// commands reads the test command and the checks as one. A check may well run
// the product itself, so its scripts count only if they are named like checks.
func (r Rules) commands() command {
	c := command{dirs: []string{"."}, goals: map[string][]string{}}
	c.read(r.Command, ".")
	for _, check := range r.Checks {
		dir, known := path.Clean(check.Dir), len(c.files)
		c.dirs = append(c.dirs, dir)
		if c.read(check.Script, dir); check.Script != r.Command {
			named := slices.DeleteFunc(c.files[known:], func(file string) bool { return !checkScript().MatchString(path.Base(file)) })
			c.files = c.files[:known+len(named)]
		}
	}
	return c
}

func (c *command) read(text, dir string) {
	for _, call := range shellCall().FindAllString(text, -1) {
		words := shellWord().FindAllString(call, -1)
		for i, word := range words {
			words[i] = strings.Trim(word, `"'`)
		}
		for len(words) > 0 && launcher().MatchString(words[0]) {
			words = words[1:]
		}
		switch {
		case len(words) == 0:
		case words[0] == "cd" && len(words) > 1:
			dir = path.Join(dir, words[1])
			c.dirs = append(c.dirs, dir)
		case strings.HasSuffix(words[0], "sh") && len(words) > 2 && words[1] == "-c":
			c.read(words[2], dir)
		default:
			isBuilt := c.uses("make", "cmake", "cc", "gcc", "g++", "clang", "go", "rustc") && isOneOf(path.Ext(words[0]), "", ".out", ".test")
			if strings.Contains(words[0], "/") && !isBuilt {
				c.files = append(c.files, path.Join(dir, words[0]))
			}
			c.readCall(strings.Replace(path.Base(words[0]), "gmake", "make", 1), words[1:], dir)
		}
	}
}

func (c *command) readCall(program string, args []string, dir string) {
	operands, hasRecipes := c.goals[program], program == "make" || program == "just"
	wantsScript, flag := scripting().MatchString(program), ""
	for _, arg := range args {
		if name, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(name, "--") {
			flag, arg = name, value
		}
		switch {
		case flag == "-C", flag == "--directory", flag == "--prefix":
			dir = path.Join(dir, arg)
			c.dirs = append(c.dirs, dir)
		case hasRecipes && (flag == "-f" || flag == "--file" || flag == "--justfile"):
			c.recipeFiles = append(c.recipeFiles, path.Join(dir, arg))
		case flag == "--config", flag == "-c" && path.Ext(arg) == ".ini":
			c.files = append(c.files, path.Join(dir, arg))
		case flag == "-m":
			// To Python, a module is one more program.
			wantsScript, c.goals[arg] = false, nil
		case strings.HasPrefix(arg, "-"), strings.ContainsAny(arg, "=<>$"), strings.Trim(arg, "0123456789") == "":
		case wantsScript && strings.ContainsAny(arg, "./"):
			c.files, wantsScript = append(c.files, path.Join(dir, arg)), false
		default:
			operands = append(operands, arg)
		}
		flag = arg
	}
	c.goals[program] = operands
	if c.uses("tox") {
		c.files = append(c.files, path.Join(dir, "tox.ini"), path.Join(dir, "tox.toml"))
	}
	if c.uses("nox") {
		c.files = append(c.files, path.Join(dir, "noxfile.py"))
	}
}

func (c command) uses(programs ...string) bool {
	return slices.ContainsFunc(programs, func(program string) bool {
		_, ok := c.goals[program]
		return ok
	})
}
