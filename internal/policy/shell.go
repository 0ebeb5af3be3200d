package policy

import (
	"errors"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxText = 1 << 20
	// maxDepth bounds commands that run commands, as in "env nice sh -c".
	maxDepth = 16
)

// Commands returns every simple command in a shell text, as its arguments without quotes.
// The first is the program's name without its folder. A command that runs another, such
// as env or sh -c, is followed by that one. $HOME becomes ~, another variable $NAME, and
// what only running the text would tell becomes $_.
func Commands(text string) ([][]string, error) {
	commands, err := parse(text)
	var all [][]string
	for _, c := range commands {
		all = append(all, c.argv)
	}
	return all, err
}

type command struct {
	argv []string
	// input is the commands whose output reaches this one; for a shell, as its script.
	input span
}

// span is a range of the commands read so far.
type span struct{ from, to int }

// word is an argument, and the commands that are substituted in it.
type word struct {
	text   string
	source span
}

// stdin is what a command reads: other commands' output, or text given in place.
type stdin struct {
	source span
	text   string
}

type reader struct {
	commands    []command
	depth, size int
	err         error
}

func parse(text string) ([]command, error) {
	r := &reader{}
	r.script(text, stdin{})
	return r.commands, r.err
}

// parseShell tries each dialect, since a host's shell is the user's own.
func parseShell(text string) (*syntax.File, error) {
	var first error
	for _, dialect := range []syntax.LangVariant{syntax.LangBash, syntax.LangPOSIX, syntax.LangZsh} {
		file, err := syntax.NewParser(syntax.Variant(dialect)).Parse(strings.NewReader(text), "")
		if err == nil {
			return file, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

func (r *reader) script(text string, in stdin) {
	if r.size += len(text); r.size > maxText {
		r.err = errors.New("it is longer than 1 MiB")
		return
	}
	file, err := parseShell(text)
	if err != nil {
		r.err = err
		return
	}
	r.walk(file, in)
}

// walk reads the statements under a node, and returns the commands that it found.
func (r *reader) walk(root syntax.Node, in stdin) span {
	from := len(r.commands)
	syntax.Walk(root, func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if ok && r.err == nil {
			r.statement(stmt, in)
		}
		return !ok
	})
	return span{from, len(r.commands)}
}

func (r *reader) statement(stmt *syntax.Stmt, in stdin) {
	for _, redirect := range stmt.Redirs {
		source := r.walk(redirect, stdin{})
		switch {
		case redirect.Hdoc != nil:
			in = stdin{source, document(redirect)}
		case redirect.Op == syntax.WordHdoc:
			in = stdin{source, literal(redirect.Word)}
		case redirect.Op == syntax.RdrIn:
			in = stdin{source: source}
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		for _, assign := range cmd.Assigns {
			r.walk(assign, in)
		}
		var words []word
		for _, arg := range cmd.Args {
			words = append(words, word{literal(arg), r.walk(arg, in)})
		}
		r.run(words, in)
	case *syntax.BinaryCmd:
		left := r.walk(cmd.X, in)
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			in = stdin{left, r.printed(left)}
		}
		r.walk(cmd.Y, in)
	default:
		r.walk(cmd, in)
	}
}

// printed is the output of a lone echo.
func (r *reader) printed(s span) string {
	if s.to-s.from != 1 || r.commands[s.from].argv[0] != "echo" {
		return ""
	}
	return strings.Join(r.commands[s.from].argv[1:], " ")
}

func (r *reader) run(words []word, in stdin) {
	if len(words) == 0 || r.err != nil {
		return
	}
	if r.depth == maxDepth {
		r.err = errors.New("it has too many commands inside one another")
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	argv := texts(words)
	argv[0] = path.Base(argv[0])
	script, runsScript := scriptOf(argv[0], words[1:], in)
	if !runsScript {
		r.commands = append(r.commands, command{argv, in.source})
		for _, inner := range wrapped(argv[0], words[1:]) {
			r.run(inner, in)
		}
		return
	}
	r.commands = append(r.commands, command{argv, script.source})
	r.script(script.text, stdin{source: in.source})
}

func texts(words []word) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.text
	}
	return all
}
