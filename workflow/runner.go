package workflow

import (
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// The runners that are not programs.
const (
	// BuiltinRunner is ralphflow's own agent.
	BuiltinRunner = "builtin"
	// HostRunner is the conversation that a run was started from. It never verifies.
	HostRunner = "host"
)

var runnerName = lazy.Regexp(`^[\pL\pM\p{Nd}_-]+$`)

// RunnerMistake says what is wrong with the name of a runner that works, or of
// one that verifies, and what to write. Both are empty for a name that may exist.
func RunnerMistake(name string, verifies bool) (mistake, hint string) {
	switch {
	case !runnerName().MatchString(name) || len(name) > 64:
		return yamlfile.Quote(name) + " cannot name a runner", "write builtin, claude, codex, opencode, or a name under runners in the config"
	case verifies && name == HostRunner:
		return "the host cannot verify, because it would judge its own work", "write builtin, claude, codex or opencode, which judge in a fresh context"
	}
	return "", ""
}

func readRunner(v yamlfile.Value, verifies bool) string {
	name := v.Word()
	if mistake, hint := RunnerMistake(name, verifies); name != "" && mistake != "" {
		v.Fail(mistake, hint)
	}
	return name
}
