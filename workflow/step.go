package workflow

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/runnername"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const (
	defaultMaxFailCount   = 3
	defaultStepTimeout    = time.Hour
	defaultCommandTimeout = 30 * time.Minute
	maxRetries            = 10
)

// readStep reads all of a step but its targets and its parallel branches.
func readStep(id string, o yamlfile.Object) Step {
	step := Step{
		ID:           id,
		Desc:         prose(o.Get("desc")),
		Do:           prose(o.Get("do")),
		Run:          prose(o.Get("run")),
		Input:        prose(o.Get("input")),
		Output:       prose(o.Get("output")),
		Outputs:      readOutputs(o.Get("outputs")),
		Require:      readCommands(o.Get("require")),
		Verify:       readCommands(o.Get("verify")),
		Protect:      readProtect(o.Get("protect")),
		ProtectTests: o.Get("protect_tests").Bool(),
		MaxFailCount: o.Get("max_fail_count").Int(defaultMaxFailCount, 1, yamlfile.Unbounded),
		Reset:        o.Get("reset").Bool(),
		Models:       readModels(o.Get("model")),
		Runner:       runnername.Read(o.Get("runner"), false),
		Agent:        o.Get("agent").Word(),
		Dir:          readPath(o.Get("dir"), "dir", "services/api"),
		Timeout:      readTimeout(o.Get("timeout"), defaultStepTimeout),
	}
	requireOneOf(o, "step", "do is a prompt for the agent; in its place, run is a shell command, workflow calls another workflow and parallel lists branches",
		"do", "run", "workflow", "parallel")
	if len(step.Models) > 0 && step.Run != "" && step.Do == "" {
		o.Key("model").Fail("a run step uses no model", "remove model; check_model chooses the verifier's")
	}
	if step.Runner != "" && step.Run != "" && step.Do == "" {
		o.Key("runner").Fail("a run step has no runner", "remove runner; check_runner chooses the verifier's")
	}
	if step.Agent != "" && step.Run != "" && step.Do == "" {
		o.Key("agent").Fail("a run step has no agent", "remove agent; a voter in check_voting can name one")
	}
	readChecks(&step, o)
	readCall(&step, o)
	readFan(&step, o)
	return step
}

func requireOneOf(o yamlfile.Object, what, hint string, keys ...string) {
	given := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return o.Get(key).Blank() })
	if len(given) == 0 {
		last := len(keys) - 1
		o.Fail("the "+what+" needs "+strings.Join(keys[:last], ", ")+" or "+keys[last], hint)
		return
	}
	for _, extra := range given[1:] {
		o.Key(extra).Fail("a "+what+" cannot have both "+given[0]+" and "+extra, hint)
	}
}

func readCommands(v yamlfile.Value) []Command {
	var commands []Command
	for _, item := range v.Items() {
		commands = append(commands, readCommand(item))
	}
	return commands
}

func readCommand(v yamlfile.Value) Command {
	if !v.IsMap() {
		if v.Blank() {
			v.Fail("the command is empty", "write a shell command, or remove this; an empty one would always pass")
		}
		return Command{Run: v.Text(), Expect: ExpectPass, Timeout: Duration(defaultCommandTimeout)}
	}
	o := v.Object(commandSchema)
	requireOneOf(o, "command", "run is shell text, and use names one of the project's commands, such as test", "run", "use")
	return Command{
		Run:     prose(o.Get("run")),
		Use:     o.Get("use").Word(),
		Expect:  Expect(o.Get("expect").Choice(string(ExpectPass), string(ExpectFail))),
		Timeout: readTimeout(o.Get("timeout"), defaultCommandTimeout),
		Retries: o.Get("retries").Int(0, 0, maxRetries),
	}
}

func readModels(v yamlfile.Value) []string {
	if v.Blank() {
		return nil
	}
	var models []string
	for _, item := range v.Items() {
		if item.Blank() {
			item.Fail("the model is empty", "name a model, or remove this item")
		}
		models = append(models, readModel(item))
	}
	return models
}

func readModel(v yamlfile.Value) string {
	if v.IsList() {
		v.Mismatch("one model", "write it as provider/model")
		return ""
	}
	if !v.IsMap() {
		return v.Word()
	}
	o := v.Object(modelSchema)
	provider, model := o.Get("providerID"), o.Get("modelID")
	if provider.Blank() || model.Blank() {
		v.Fail("the model needs both providerID and modelID", "or write it as provider/model")
	}
	return provider.Word() + "/" + model.Word()
}

// readPath returns "" for the project's root.
func readPath(v yamlfile.Value, key, example string) string {
	dir := path.Clean(v.Text())
	switch {
	case dir == ".":
		return ""
	case strings.Contains(dir, `\`):
		v.Fail(key+" holds a backslash", "separate folders with /")
	case !filepath.IsLocal(dir) || dir == "~" || strings.HasPrefix(dir, "~/"):
		v.Fail(key+" must stay inside the project", "write it from the project's root, such as "+example)
	}
	return dir
}

func readTimeout(v yamlfile.Value, fallback time.Duration) Duration {
	timeout := v.Duration(fallback)
	if timeout == 0 {
		v.Fail("timeout must be longer than zero", "leave it out for the default, "+Duration(fallback).String())
	}
	return Duration(timeout)
}
