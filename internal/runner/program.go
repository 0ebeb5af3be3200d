package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/policy"
	"github.com/ralphflow/ralphflow/internal/proc"
)

// program is what is particular to one agent CLI.
type program struct {
	// launch returns the arguments of a turn, and its changes to the environment.
	launch     func(*turn) (args, env []string)
	newDecoder func() decoder
	// keys are the variables of its own login.
	keys []string
	// folders returns those that it keeps its state in, and its settings, which may lie inside them.
	folders func(getenv func(string) string) (state, settings []string)
	// priced says that it reports a cost, and failsOnce that it never goes on after reporting a failure.
	priced, failsOnce bool
	// toAllow says how to give it a permission.
	toAllow string
}

func programNamed(name string) program {
	switch name {
	case "claude":
		return claude()
	case "codex":
		return codex()
	case "opencode":
		return opencode()
	}
	return program{launch: launchCommand, newDecoder: func() decoder { return commandDecoder{} }}
}

// KeyVariables lists the variables that hold an agent CLI's own login.
func KeyVariables() []string { return slices.Concat(claude().keys, codex().keys, opencode().keys) }

// ReportsCost reports whether a runner on its own login says what its calls cost.
func ReportsCost(name string) bool { return programNamed(name).priced }

// widen lets the program write its state, which it could not create from inside.
func (p program) widen(sandbox proc.Sandbox, getenv func(string) string) *proc.Sandbox {
	if p.folders != nil {
		state, settings := p.folders(getenv)
		for _, folder := range state {
			if filepath.IsAbs(folder) {
				_ = os.MkdirAll(folder, 0o700) // The program will say what it cannot write.
			}
		}
		sandbox.Writable, sandbox.ReadOnly = slices.Concat(sandbox.Writable, state), slices.Concat(settings, sandbox.ReadOnly)
	}
	return &sandbox
}

// folder is where a variable says, or else in the home folder.
func folder(getenv func(string) string, variable, usual string) string {
	return cmp.Or(getenv(variable), filepath.Join(getenv("HOME"), usual))
}

func eachIn(folder, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

// spellings are the usual ways to write a default of the policy, since the programs match text.
var spellings = map[string][]string{
	"rm -r /":          {"rm -rf /", "rm -fr /"},
	"rm -r ~":          {"rm -rf ~", "rm -fr ~", "rm -rf ~/"},
	"git push --force": {"git push -f", "git push * --force", "git push * -f", "git push --mirror"},
	"sudo":             {"doas"},
	"mkfs":             {"mkfs.*"},
}

// deniedGlobs writes the policy's list as patterns for a whole command. A pipe has no such form.
func deniedGlobs(listed []string) (globs []string) {
	for _, name := range policy.New(listed).Names() {
		for _, pattern := range append([]string{name}, spellings[name]...) {
			if !strings.ContainsAny(pattern, "|(){}") {
				globs = append(globs, pattern, pattern+" *")
			}
		}
	}
	return globs
}

// modelName is what the program is told to ask for, or empty for its own choice.
func (t *turn) modelName() string {
	if route := t.task.Route; route != nil {
		return route.Model
	}
	if t.task.Model == "default" {
		return ""
	}
	return t.task.Model
}

// limits returns the bridged model's context window and the room to keep in it for a reply, or zeros.
func (t *turn) limits() (window, output int) {
	const usualOutput = 8192
	route := t.task.Route
	return route.ContextWindow, cmp.Or(route.MaxOutputTokens, min(usualOutput, route.ContextWindow/4))
}
