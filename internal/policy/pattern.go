package policy

import (
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxCluster tells "-rf", which is two options, from "-delete", which is one.
const maxCluster = 3

// pattern is a command, and perhaps another whose output must reach it.
type pattern struct{ source, command *call }

// call is a command with its options apart, since their order means nothing.
type call struct {
	program  string
	options  []string
	operands []operand
}

type operand struct {
	text string
	// afterOption means that it may be an option's value.
	afterOption bool
}

// synonyms gives one spelling to the options that the defaults name.
var synonyms = map[string]map[string]string{
	"rm":  {"-R": "-r", "--recursive": "-r", "--force": "-f"},
	"git": {"--force": "-f"},
}

func parsePattern(text string) (pattern, error) {
	file, err := parseShell(text)
	if err != nil {
		return pattern{}, err
	}
	if len(file.Stmts) == 0 {
		return pattern{}, errors.New("it names no command")
	}
	p := pattern{command: patternCall(file.Stmts[0])}
	if pipe, ok := file.Stmts[0].Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		if p.source = patternCall(pipe.X); p.source != nil {
			p.command = patternCall(pipe.Y)
		}
	}
	if len(file.Stmts) > 1 || p.command == nil {
		return pattern{}, errors.New("it must be one command, or two joined by |, without redirections or variables set")
	}
	return p, nil
}

func patternCall(stmt *syntax.Stmt) *call {
	simple, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(simple.Assigns) > 0 || len(stmt.Redirs) > 0 {
		return nil
	}
	var argv []string
	for _, word := range simple.Args {
		argv = append(argv, literal(word))
	}
	argv[0] = path.Base(argv[0])
	c := newCall(argv)
	c.options = slices.DeleteFunc(c.options, c.isCluster)
	return c
}

func (c *call) isCluster(option string) bool {
	letters := option[1:]
	_, known := synonyms[c.program] // These have no long option with one dash.
	return len(letters) > 1 && (known || len(letters) <= maxCluster) && strings.Trim(letters, alphabet) == ""
}

const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

func newCall(argv []string) *call {
	c := &call{program: argv[0]}
	add := func(option string) {
		if usual, ok := synonyms[c.program][option]; ok {
			option = usual
		}
		c.options = append(c.options, option)
	}
	var afterOption, ended bool
	for _, arg := range argv[1:] {
		isOption := !ended && len(arg) > 1 && arg[0] == '-'
		switch {
		case !isOption:
			c.operands = append(c.operands, operand{cleanPath(arg), afterOption})
		case arg == "--":
			ended = true
		default:
			add(arg)
			if c.isCluster(arg) {
				for _, letter := range arg[1:] {
					add("-" + string(letter))
				}
			}
		}
		afterOption = isOption && !ended && !strings.Contains(arg, "=")
	}
	return c
}

func cleanPath(arg string) string {
	if strings.HasPrefix(arg, "/") || strings.HasPrefix(arg, "~/") || strings.HasPrefix(arg, "./") {
		return path.Clean(arg)
	}
	return arg
}

func (p pattern) matches(commands []command) bool {
	// sources[i] counts the matches of p.source before command i.
	sources := make([]int, len(commands)+1)
	for i, c := range commands {
		sources[i+1] = sources[i]
		if p.source != nil && p.source.matches(c.argv) {
			sources[i+1]++
		}
		if (p.source == nil || sources[c.input.to] > sources[c.input.from]) && p.matchesLast(c.argv) {
			return true
		}
	}
	return false
}

// matchesLast lets sh after a pipe stand for whatever runs shell text.
func (p pattern) matchesLast(argv []string) bool {
	if p.source != nil && p.command.program == "sh" && (isShell(argv[0]) || slices.Contains([]string{"eval", "source", "."}, argv[0])) {
		return true
	}
	return p.command.matches(argv)
}

func (c *call) matches(argv []string) bool {
	if !glob(c.program, argv[0]) {
		return false
	}
	got := newCall(argv)
	for _, option := range c.options {
		if !slices.ContainsFunc(got.options, func(o string) bool { return glob(option, o) || strings.HasPrefix(o, option+"=") }) {
			return false
		}
	}
	missing := c.operands
	for _, o := range got.operands {
		switch {
		case len(missing) == 0:
			return true
		case glob(missing[0].text, o.text) || path.Base(o.text) == "*" && path.Dir(o.text) == missing[0].text:
			missing = missing[1:]
		case len(missing) == len(c.operands) && isSubcommand(missing[0].text) && isSubcommand(o.text) && !o.afterOption:
			return false // "git stash push" is no "git push".
		}
	}
	return len(missing) == 0
}

func isSubcommand(word string) bool { return strings.Trim(word, alphabet+"-") == "" }

// glob lets * stand for any text, slashes too.
func glob(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 || !ok {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
