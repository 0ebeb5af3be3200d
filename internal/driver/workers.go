package driver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
	"github.com/ralphflow/ralphflow/workflow"
)

var installAdvice = map[string]string{
	"claude":   "npm install -g @anthropic-ai/claude-code",
	"codex":    "npm install -g @openai/codex",
	"opencode": "npm install -g opencode-ai",
}

// ownAliases mean something only to an agent CLI, whatever servers are set up.
var ownAliases = []string{"default", "fable", "sonnet", "opus", "haiku", "opusplan"}

// pinWorkers settles who works and who judges, with which models. What settings
// has pinned already stays as it is.
func (s Setup) pinWorkers(definition *workflow.Workflow, settings *engine.Settings) []error {
	if settings.DefaultModel == "" && settings.DefaultRunner == "" {
		settings.DefaultModel, settings.DefaultRunner = s.defaults()
	}
	for _, worker := range engine.Workers(definition, *settings) {
		if worker.Runner == workflow.BuiltinRunner {
			worker.Runner = s.standIn(worker.Model, *settings)
		}
		if _, pinned := settings.Routes[worker.Model]; !pinned && settings.Routed(worker) && s.ownModel(worker) {
			settings.RunnerModels = append(slices.Clip(settings.RunnerModels), worker.Model)
		}
	}
	// A default that nothing takes is not frozen.
	workers := engine.Workers(definition, *settings)
	for _, field := range []*string{&settings.DefaultModel, &settings.DefaultRunner} {
		value := *field
		if *field = ""; !slices.Equal(workers, engine.Workers(definition, *settings)) {
			*field = value
		}
	}
	errs := append(s.pinRunners(workers, settings), s.pinModels(definition, settings)...)
	if i := slices.Index(errs, ErrNoModel); i >= 0 && missesHost(definition, *settings) {
		errs[i] = fmt.Errorf("the runner `host` is a conversation in Claude Code, Codex or OpenCode, and this command came from none.\n"+
			"Start the run from one (ralphflow init --host sets that up). From here another runner stands in for it,\nbut %w", ErrNoModel)
	}
	return errs
}

// standIn returns the CLI that takes the built-in agent's place, unless that was
// chosen, because the model's name may be its own.
func (s Setup) standIn(model string, settings engine.Settings) string {
	if slices.Contains(ownAliases, model) {
		return cmp.Or(settings.Host, settings.DefaultRunner, workflow.BuiltinRunner)
	}
	if _, err := s.resolve(model); err != nil && settings.Host != "" {
		return settings.Host
	}
	return workflow.BuiltinRunner
}

// defaults returns the built-in agent's model, or where there is none an agent CLI that is installed.
func (s Setup) defaults() (model, runner string) {
	if _, err := s.resolve(s.Model); err == nil && s.Model != "" && !s.ownModel(engine.Worker{Model: s.Model}) {
		return s.Model, ""
	}
	m, err := s.resolve("")
	if err == nil {
		return m.Provider + "/" + m.Model, ""
	}
	if i := slices.IndexFunc(config.AgentCLIs, onPath); i >= 0 && errors.Is(err, bridge.ErrNoModel) {
		return "", config.AgentCLIs[i]
	}
	return "", ""
}

// ownModel reports whether a model's name is for the runner to know. A bare name
// leads to a provider only if a person said so: a key that is set does not.
func (s Setup) ownModel(w engine.Worker) bool {
	if _, mapped := s.Models[w.Model]; mapped || w.Runner == workflow.BuiltinRunner {
		return false
	}
	model, err := s.resolve(w.Model)
	if strings.Contains(w.Model, "/") {
		return err != nil && w.Runner == "opencode" // It has providers and logins of its own.
	}
	name := strings.TrimSuffix(w.Model, "[1m]")
	if err != nil || model.Model != name {
		return err != nil
	}
	_, configured := s.Providers[model.Provider]
	named := configured || model.Provider == "openai" && s.env.Get("OPENAI_BASE_URL") != ""
	return !named || slices.Contains(ownAliases, name)
}

// pinRunners freezes the commands of the user's runners, and finds every program.
func (s Setup) pinRunners(workers []engine.Worker, settings *engine.Settings) (errs []error) {
	for _, worker := range slices.CompactFunc(slices.Clone(workers), func(a, b engine.Worker) bool { return a.Runner == b.Runner }) {
		name := worker.Runner
		if command := s.Runners[name]; command != nil && settings.Runners[name] == nil {
			commands := map[string][]string{name: command}
			maps.Copy(commands, settings.Runners)
			settings.Runners = commands
		}
		switch command := settings.Runners[name]; {
		case name == workflow.BuiltinRunner || name == workflow.HostRunner:
		case command != nil:
			if !onPath(programIn(s.root, command[0])) {
				errs = append(errs, fmt.Errorf("runner %s runs %s, which is missing or not executable. "+
					"Name a program on PATH, or a path from the project's root, under runners in the config", name, command[0]))
			}
		case !slices.Contains(config.AgentCLIs, name):
			errs = append(errs, fmt.Errorf("there is no runner %q; %s. To add one, put it under runners in .ralph-flow/config.yaml",
				name, yamlfile.Suggest(name, "the runners are", s.RunnerNames())))
		case !onPath(name):
			errs = append(errs, fmt.Errorf("runner %s is not on PATH. Install it (%s), or choose another runner", name, installAdvice[name]))
		}
	}
	return errs
}

// RunnerNames lists the runners that can work and verify.
func (s Setup) RunnerNames() []string {
	return slices.Concat([]string{workflow.BuiltinRunner}, config.AgentCLIs, slices.Sorted(maps.Keys(s.Runners)))
}

// programIn takes a relative path from the project's root, and leaves a bare name to PATH.
func programIn(root, program string) string {
	if filepath.IsAbs(program) || !strings.Contains(program, "/") {
		return program
	}
	return filepath.Join(root, program)
}

// noteMissingHost says who works where the host would have.
func (r *Run) noteMissingHost() {
	if state := r.state(); missesHost(state.Start.Definition, state.Settings) {
		r.warn(errors.New("no host's conversation is driving this run"), "The default runner stands in for `host`, because %v.")
	}
}

// missesHost reports whether a run without a host has work for one.
func missesHost(definition *workflow.Workflow, settings engine.Settings) bool {
	hosted := settings
	hosted.Host = "any"
	return settings.Host == "" && slices.Contains(engine.Workers(definition, hosted), engine.Worker{Runner: workflow.HostRunner})
}
