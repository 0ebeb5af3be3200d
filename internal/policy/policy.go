// Package policy decides which shell commands an agent may run. It does no I/O.
//
// It reads a command's text, so it stops mistakes and not a determined program:
// what a script file does, or a name held in a variable, is beyond it.
package policy

import (
	"fmt"
	"slices"
	"strings"
)

// A builtIn is denied unless the list has its name after a "!".
type builtIn struct {
	name string
	// also has other patterns that do the same harm.
	also    []string
	instead string
}

var builtIns = []builtIn{
	{"rm -r /", nil, "Remove only what the task is about, by its own path"},
	{"rm -r ~", nil, "Remove only what the task is about, by its own path"},
	{"git push --force", []string{"git push +*", "git push --mirror"}, "Add a commit instead of rewriting what was pushed"},
	{"sudo", []string{"doas"}, "Work without root, inside the project"},
	{"mkfs", []string{"mkfs.*"}, "Leave disks alone"},
	{"curl | sh", []string{"wget | sh"}, "Use the project's package manager, or save the script and read it first"},
}

// defaults names what is denied without being listed.
func defaults() []string {
	var names []string
	for _, b := range builtIns {
		names = append(names, b.name)
	}
	return names
}

// DenyList refuses commands. A nil one refuses nothing.
type DenyList struct{ rules []rule }

type rule struct {
	name, instead string
	pattern       pattern
}

// New returns the defaults plus the patterns. "!NAME" switches off a default, and
// never a listed pattern. What Validate refuses is left out.
func New(patterns []string) *DenyList {
	d := &DenyList{}
	add := func(name, text, instead string) {
		if p, err := parsePattern(text); err == nil {
			d.rules = append(d.rules, rule{name, instead, p})
		}
	}
	off := map[string]bool{}
	for _, text := range patterns {
		if name, negated := switchedOff(text); negated {
			off[name] = true
		} else {
			add(text, text, "Do the task without it")
		}
	}
	for _, b := range builtIns {
		if off[b.name] {
			continue
		}
		for _, text := range append([]string{b.name}, b.also...) {
			add(b.name, text, b.instead)
		}
	}
	return d
}

// Names returns the listed patterns and the defaults that are in force.
func (d *DenyList) Names() (names []string) {
	for _, r := range d.rules {
		names = append(names, strings.Join(strings.Fields(r.name), " "))
	}
	return slices.Compact(names)
}

func switchedOff(text string) (name string, negated bool) {
	name, negated = strings.CutPrefix(strings.TrimSpace(text), "!")
	return strings.Join(strings.Fields(name), " "), negated
}

// Validate says why text is no use to New.
func Validate(text string) error {
	name, negated := switchedOff(text)
	if !negated {
		_, err := parsePattern(text)
		return err
	}
	if !slices.Contains(defaults(), name) {
		return fmt.Errorf("only a default can be switched off, and those are: %s", strings.Join(defaults(), ", "))
	}
	return nil
}

// Check returns an error, written for the agent, if any part of a shell text is denied.
// Text that cannot be parsed is refused too: a shell runs the lines before a mistake.
func (d *DenyList) Check(command string) error {
	if d == nil || len(d.rules) == 0 {
		return nil
	}
	commands, err := parse(command)
	if err != nil {
		return fmt.Errorf("nothing was run, because the command cannot be checked against policy.deny_commands: %w. Correct it, or split it up", err)
	}
	for _, r := range d.rules {
		if r.pattern.matches(commands) {
			return fmt.Errorf("nothing was run, because policy.deny_commands refuses `%s`. %s. Do not work around this: if the task needs it, stop and tell the user", r.name, r.instead)
		}
	}
	return nil
}
