// Package runnername checks the name of a runner, in the same way for workflows,
// the configuration and flags.
package runnername

import (
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// host is workflow.HostRunner, whose package imports this one.
const host = "host"

var wellFormed = lazy.Regexp(`^[\pL\pM\p{Nd}_-]+$`)

// Mistake says what is wrong with the name of a runner that works, or of one
// that verifies, and what to write. Both are empty for a name that may exist.
func Mistake(name string, verifies bool) (mistake, hint string) {
	switch {
	case !wellFormed().MatchString(name) || len(name) > 64:
		return yamlfile.Quote(name) + " cannot name a runner", "write builtin, claude, codex, opencode, or a name under runners in the config"
	case verifies && name == host:
		return "the host cannot verify, because it would judge its own work", "write builtin, claude, codex or opencode, which judge in a fresh context"
	}
	return "", ""
}

// Read returns a name from a file, which may be absent, and records its mistake there.
func Read(v yamlfile.Value, verifies bool) string {
	name := v.Word()
	if mistake, hint := Mistake(name, verifies); name != "" && mistake != "" {
		v.Fail(mistake, hint)
	}
	return name
}
