package driver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/host/desk"
	"github.com/ralphflow/ralphflow/workflow"
)

// Choices are the flags that start and continue share. Zero values choose nothing.
type Choices struct {
	Model, CheckModel, Test string
	Runner, CheckRunner     string
	// Host is the agent CLI whose conversation gives the command, and can do the work.
	Host string
	// Desk is where to meet that conversation.
	Desk   desk.Desk
	Budget workflow.Budget
}

// ErrNoTestCommand is the error for a workflow that needs tests that were not found.
var ErrNoTestCommand = errors.New("this workflow runs the project's tests, and no test command was found.\n" +
	"ralphflow looks for go.mod, Cargo.toml, package.json, a Python project, and a test target in a Justfile or Makefile,\n" +
	"in the project's root. To make a subfolder a project of its own, create .ralph-flow in it.\n" +
	"Name the command with --test 'COMMAND', or as commands.test in .ralph-flow/config.yaml")

// MissingCommandError is a step's `use` of a name, other than test, that the project does not define.
type MissingCommandError struct {
	// Child is the workflow that has the step, or "" for the top one.
	Child, Step, Name string
}

func (e MissingCommandError) Error() string {
	return fmt.Sprintf("step %s uses the project's %q command, and there is none. Add commands.%[2]s to .ralph-flow/config.yaml", e.Step, e.Name)
}

// ErrNoModel is the error for a run that needs a model where none is configured.
var ErrNoModel = errors.New(`no model is configured; "ralphflow demo" needs none. Any one of these is enough:
  install claude, codex or opencode and log in   to work on that subscription
  export DEEPSEEK_API_KEY=…   or OPENAI_, ANTHROPIC_, DASHSCOPE_, MOONSHOT_, ZAI_, MINIMAX_, OPENROUTER_ or GEMINI_API_KEY
  --model local/REPO_OR_GGUF or --model ollama/MODEL   to run one on this machine, by llama.cpp or Ollama
  export OPENAI_BASE_URL=URL RALPHFLOW_MODEL=NAME   for any Chat Completions server`)

// Settings returns what a new run of a workflow would be frozen with, and
// every problem that would stop it from starting.
func (s Setup) Settings(definition *workflow.Workflow, choices Choices) (engine.Settings, []error) {
	if err := choices.check(); err != nil {
		return engine.Settings{}, []error{err}
	}
	settings := choices.applyTo(engine.Settings{
		Model: s.Model, CheckModel: s.CheckModel, Runner: s.Runner, CheckRunner: s.CheckRunner,
		Commands: s.Commands, Tests: s.Tests, Budget: definition.Budget,
	})
	if settings.Host != "" {
		settings.Runner = cmp.Or(settings.Runner, workflow.HostRunner)
	}
	problems := append(missingCommands(definition, settings.Commands), s.pinWorkers(definition, &settings)...)
	if choices.Budget.Cost > 0 {
		problems = append(problems, unpriced(definition, settings))
	}
	return settings, slices.DeleteFunc(problems, func(err error) bool { return err == nil })
}

func (c Choices) check() error {
	if c.Host != "" && !slices.Contains(config.AgentCLIs, c.Host) {
		return fmt.Errorf("%q is no host: those are claude, codex and opencode", c.Host)
	}
	return errors.Join(config.CheckRunnerName("--runner", c.Runner, false), config.CheckRunnerName("--check-runner", c.CheckRunner, true))
}

func (c Choices) applyTo(s engine.Settings) engine.Settings {
	// A name that one runner knows means nothing to the next.
	forget := func(model *string, from, to string) {
		if from = cmp.Or(from, s.DefaultRunner); from != "" && to != "" && from != to && slices.Contains(s.RunnerModels, *model) {
			*model = ""
		}
	}
	forget(&s.Model, s.Runner, c.Runner)
	forget(&s.CheckModel, cmp.Or(s.CheckRunner, s.Runner), cmp.Or(c.CheckRunner, s.CheckRunner, c.Runner))
	s.Runner, s.CheckRunner, s.Host = cmp.Or(c.Runner, s.Runner), cmp.Or(c.CheckRunner, s.CheckRunner), c.Host
	s.Model, s.CheckModel = cmp.Or(c.Model, s.Model), cmp.Or(c.CheckModel, s.CheckModel)
	if c.Budget.Attempts > 0 {
		s.Budget.AttemptsPerItem = 0
	}
	s.Budget = workflow.Budget{
		AttemptsPerItem: s.Budget.AttemptsPerItem,
		Attempts:        cmp.Or(c.Budget.Attempts, s.Budget.Attempts), Time: cmp.Or(c.Budget.Time, s.Budget.Time),
		Tokens: cmp.Or(c.Budget.Tokens, s.Budget.Tokens), Cost: cmp.Or(c.Budget.Cost, s.Budget.Cost),
	}
	if c.Test != "" {
		commands := map[string]string{}
		maps.Copy(commands, s.Commands)
		commands["test"], s.Commands = c.Test, commands
	}
	return s
}

func missingCommands(definition *workflow.Workflow, commands map[string]string) []error {
	var errs []error
	reported := map[string]bool{"": true}
	look := func(child string, w *workflow.Workflow) {
		for _, step := range w.Paths() {
			for _, command := range slices.Concat(step.Require, step.Verify) {
				if name := command.Use; commands[name] == "" && !reported[name] {
					reported[name] = true
					if name == "test" {
						errs = append(errs, ErrNoTestCommand)
					} else {
						errs = append(errs, MissingCommandError{child, step.ID, name})
					}
				}
			}
		}
	}
	look("", definition)
	for _, child := range slices.Sorted(maps.Keys(definition.Children)) {
		look(child, definition.Children[child])
	}
	return errs
}

// UnknownAgents warns of verifier agents other than the plugin's name for the built-in one.
func UnknownAgents(definition *workflow.Workflow) (warnings []error) {
	for _, w := range append(slices.Collect(maps.Values(definition.Children)), definition) {
		if name := w.Verifier.Agent; name != "" && name != "ralph-check" && definition.Agents[name].Instructions == "" {
			warnings = append(warnings, fmt.Errorf("there is no verifier agent %q, so the built-in verifier judges. Add .ralph-flow/agents/%[1]s.md, or name one of: ralphflow agents list", name))
		}
	}
	return warnings
}
