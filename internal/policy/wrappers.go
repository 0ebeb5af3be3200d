package policy

import (
	"slices"
	"strings"
)

// wrapper is a program that runs the rest of its arguments.
type wrapper struct {
	// valued lists the options that take the next argument.
	valued string
	// operands is how many arguments of its own follow the options.
	operands int
}

var wrappers = map[string]wrapper{
	"builtin": {}, "busybox": {}, "command": {}, "nohup": {}, "setsid": {}, "noglob": {},
	"doas":    {valued: "-u -C"},
	"env":     {valued: "-u --unset -C --chdir"},
	"exec":    {valued: "-a"},
	"flock":   {valued: "-w --timeout -E", operands: 1},
	"ionice":  {valued: "-c -n"},
	"nice":    {valued: "-n --adjustment"},
	"stdbuf":  {valued: "-i -o -e"},
	"sudo":    {valued: "-u --user -g --group -C -D -h -p"},
	"time":    {valued: "-f --format -o --output"},
	"timeout": {valued: "-k --kill-after -s --signal", operands: 1},
	"watch":   {valued: "-n --interval"},
	"xargs":   {valued: "-a -d -E -I -L -n -P -s"},
}

func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh", "ash"}, program)
}

// wrapped returns the commands that a program's arguments make it run.
func wrapped(program string, args []word) [][]word {
	if program == "find" {
		return findActions(args)
	}
	w, ok := wrappers[program]
	if !ok {
		return nil
	}
	valued := strings.Fields(w.valued)
	for i := 0; i < len(args); i++ {
		switch arg := args[i].text; {
		case program == "command" && strings.EqualFold(arg, "-v"):
			return nil
		case program == "env" && (arg == "-S" || arg == "--split-string"), program == "flock" && arg == "-c":
			return [][]word{append([]word{{text: "eval"}}, args[i+1:]...)}
		case slices.Contains(valued, arg):
			i++
		case strings.HasPrefix(arg, "-") || strings.Contains(arg, "="):
		case w.operands > 0:
			w.operands--
		default:
			return [][]word{args[i:]}
		}
	}
	return nil
}

func findActions(args []word) (actions [][]word) {
	start := 0
	for i, arg := range args {
		switch {
		case start == 0 && slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, arg.text):
			start = i + 1
		case start > 0 && (arg.text == ";" || arg.text == "+"):
			actions, start = append(actions, args[start:i]), 0
		}
	}
	return actions
}

// scriptOf returns the shell text that a program runs, if it runs any. A file's text is not known.
func scriptOf(program string, args []word, in stdin) (script word, ok bool) {
	switch {
	case program == "eval" && len(args) > 0:
		return word{strings.Join(texts(args), " "), span{args[0].source.from, args[len(args)-1].source.to}}, true
	case program == "trap" && len(args) > 1:
		return args[0], true
	case !isShell(program) && program != "source" && program != ".":
		return word{}, false
	}
	var inline, piped bool
	for i := 0; i < len(args); i++ {
		switch arg := args[i].text; {
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+"):
			inline = inline || strings.Contains(arg, "c")
			piped = piped || strings.Contains(arg, "s")
			if strings.HasSuffix(strings.ToLower(arg), "o") {
				i++
			}
		case inline:
			return args[i], true
		case piped || arg == "/dev/stdin":
			return word{in.text, in.source}, true
		default:
			return word{source: args[i].source}, true
		}
	}
	return word{in.text, in.source}, true
}
