package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ralphflow/ralphflow/internal/runnername"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
	"github.com/ralphflow/ralphflow/workflow"
)

// AgentCLIs names the programs that are runners as they are, in the order that they are looked for.
var AgentCLIs = []string{"claude", "codex", "opencode"}

const commandHint = "write the program and its arguments as a list: `{command: [./my-agent, --quiet]}`"

var runnerSchema = yamlfile.Schema{Place: "on a runner", Keys: []string{"command"}, Advice: map[string]string{"args": commandHint}}

// applyRunners reads who works and who verifies.
func (c *Config) applyRunners(top yamlfile.Object) {
	c.Runner = cmp.Or(runnername.Read(top.Get("runner"), false), c.Runner)
	c.CheckRunner = cmp.Or(runnername.Read(top.Get("check_runner"), true), c.CheckRunner)
	c.RunnerIdleTimeout = readTimeout(top.Get("runner_idle_timeout"), c.RunnerIdleTimeout)
	for _, e := range top.Get("runners").Entries() {
		switch mistake, _ := runnername.Mistake(e.Name, false); {
		case mistake != "":
			e.Key.Fail(mistake, "use letters, digits, _ and -")
		case e.Name == workflow.BuiltinRunner || e.Name == workflow.HostRunner || slices.Contains(AgentCLIs, e.Name):
			e.Key.Fail(e.Name+" is a runner already", "give yours another name, such as my-"+e.Name)
		case e.Value.Absent():
		case !e.Value.IsMap():
			e.Value.Mismatch("a map", commandHint)
		default:
			c.Runners[e.Name] = readArguments(e.Value.Object(runnerSchema))
		}
	}
}

func readArguments(runner yamlfile.Object) (arguments []string) {
	command := runner.Get("command")
	switch items := command.Items(); {
	case !command.Absent() && !command.IsList():
		command.Mismatch("a list", commandHint)
	case len(items) == 0 || items[0].Blank():
		runner.Fail("the runner names no program", commandHint)
	default:
		for _, item := range items {
			arguments = append(arguments, item.Text())
		}
	}
	return arguments
}

// CheckRunnerName returns the mistake, if any, in the value of a flag or a variable.
func CheckRunnerName(source, name string, verifies bool) error {
	if mistake, hint := runnername.Mistake(name, verifies); name != "" && mistake != "" {
		return fmt.Errorf("%s: %s; %s", source, mistake, hint)
	}
	return nil
}
