package config

import (
	"cmp"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const (
	underProviderHint = "this belongs to one provider: put it under `providers: {NAME: …}`"
	underModelHint    = "this belongs to one model: put it under `model_map: {NAME: …}`"
)

var (
	topSchema = yamlfile.Schema{
		Place: "in the config",
		Keys: []string{
			"model", "check_model", "runner", "check_runner", "runners", "runner_idle_timeout",
			"providers", "model_map", "rules", "on_overflow", "prices", "commands", "tests", "outage_wait",
			"sandbox", "writable", "pass_env", "worktree_setup", "keep_checkpoints", "policy",
			"adapters", "tool_commands", "memory", "embedding_model", "notify",
		},
		Advice: map[string]string{
			"api_key":     keyHint,
			"api_key_env": underProviderHint,
			"base_url":    underProviderHint,
			"fallback":    underModelHint,
			"host":        "give it as a flag: ralphflow serve --host",
			"port":        "give it as a flag: ralphflow serve --port",
			"test":        "the test command is `commands: {test: …}`, and tests lists the test files",
			"steps":       "a workflow is a file of its own in " + projectDir + "/workflows/",
		},
	}
)

// apply lays one file over the settings so far.
func (c *Config) apply(root yamlfile.Value, from origins) {
	top := root.Object(topSchema)
	c.Model = cmp.Or(top.Get("model").Word(), c.Model)
	c.CheckModel = cmp.Or(top.Get("check_model").Word(), c.CheckModel)
	c.EmbeddingModel = cmp.Or(top.Get("embedding_model").Word(), c.EmbeddingModel)
	if memory := top.Get("memory"); !memory.Absent() {
		c.NoMemory = !memory.Bool()
	}
	c.OutageWait = top.Get("outage_wait").Duration(c.OutageWait)
	c.KeepCheckpoints = top.Get("keep_checkpoints").Int(c.KeepCheckpoints, 0, yamlfile.Unbounded)
	if setup := top.Get("worktree_setup"); !setup.Absent() {
		c.WorktreeSetup = setup.Word()
	}
	c.applyRunners(top)
	c.applyRouting(top)
	c.applySandbox(top, from)
	c.applyPrices(top.Get("prices"))
	c.Ruflo.apply(top)
	c.applyNotify(top.Get("notify"))
	c.Policy.apply(top.Get("policy"))
	if tests := top.Get("tests"); !tests.Absent() {
		c.Tests = readGlobs(tests)
	}
	for _, e := range top.Get("commands").Entries() {
		switch {
		case e.Value.Absent():
		case e.Value.Blank():
			e.Value.Fail("the command is empty", "write a shell command, or remove this; an empty one would always pass")
		default:
			c.Commands[e.Name] = e.Value.Text()
		}
	}
}

func readGlobs(v yamlfile.Value) []string {
	var globs []string
	for _, item := range v.Items() {
		glob := item.Word()
		if item.Blank() || !doublestar.ValidatePattern(glob) {
			item.Fail(yamlfile.Quote(glob)+" is not a valid glob", `write it like "**/*_test.go", and close every [ and {`)
		}
		globs = append(globs, glob)
	}
	return globs
}
