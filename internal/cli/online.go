package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/probe"
	"github.com/ralphflow/ralphflow/internal/serve"
)

// verdicts has what is said of each layer when it works, and when it does not.
var verdicts = [probe.All]struct{ works, fails string }{
	probe.Reach:    {"the provider is reachable", "the provider cannot be reached"},
	probe.Key:      {"the key works", "the key does not work"},
	probe.Model:    {"the model exists", "the model was not found"},
	probe.ToolCall: {"a tool call round-trips", "a tool call does not round-trip"},
}

func (a *app) doctorFile(ctx context.Context, c *checkup, file string, online bool) error {
	setup, err := serve.Source{File: file, Getenv: a.Env.Get}.Load()
	if err != nil {
		return driver.Usagef("%w", err)
	}
	c.warnings = setup.Warnings
	c.ok("configuration: %s", file)
	c.warn()
	if online && !c.online(ctx, driver.Setup{Config: setup.Config, Bridge: setup.Bridge}, a.Env.Get) {
		return exitCode(exitError)
	}
	return nil
}

// online tries each model that the configuration names, once, and reports whether all work.
func (c *checkup) online(ctx context.Context, setup driver.Setup, getenv func(string) string) bool {
	names := setup.RoutedModels()
	if setup.CheckModel != "" {
		names = slices.Insert(names, 0, setup.CheckModel)
	}
	if _, err := setup.Bridge.Resolve(""); err == nil || setup.Model != "" || len(names) == 0 {
		names = slices.Insert(names, 0, setup.Model)
	}
	allWork, seen := true, map[string]bool{}
	for _, name := range names {
		if !setup.HasProvider(name) {
			c.record(levelWarning, "%s is not tried", name)
			c.screen.Line(console.Dim, "%s is not tried, since only a run starts the program that has it", name)
			continue
		}
		model, err := setup.Bridge.Resolve(name)
		id := model.Provider + "/" + model.Model
		if err != nil {
			id = err.Error()
		}
		if seen[id] {
			continue
		}
		seen[id] = true
		if err != nil {
			allWork = false
			c.record(levelError, "%s", err)
			c.screen.Line(console.Red, "✗ %s", err)
			continue
		}
		c.screen.Line(console.Bold, "%s", id)
		result := probe.Try(ctx, setup.Routing(getenv), model)
		c.layers(id, result)
		allWork = allWork && result.Failed == probe.All
	}
	return allWork
}

func (c *checkup) layers(model string, result probe.Result) {
	for layer := range result.Failed {
		if layer == probe.Model && result.Unlisted {
			c.record(levelWarning, "%s: the provider does not list the model", model)
			c.screen.Line(console.Yellow, "  ! the provider does not list the model, though it did not refuse the name")
		} else {
			c.record(levelOK, "%s: %s", model, verdicts[layer].works)
			c.screen.Line(console.Green, "  ✓ %s", verdicts[layer].works)
		}
	}
	if result.Failed != probe.All {
		c.record(levelError, "%s: %s: %s\n%s", model, verdicts[result.Failed].fails, result.Err, result.Next)
		c.screen.Line(console.Red, "  ✗ %s", verdicts[result.Failed].fails)
		c.screen.Line(console.Plain, "    %s\n    %s", result.Err, strings.ReplaceAll(result.Next, "\n", "\n    "))
	}
}
