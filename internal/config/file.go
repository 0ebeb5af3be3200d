package config

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const underProviderHint = "this belongs to one provider: put it under `providers: {NAME: …}`"

var (
	topSchema = yamlfile.Schema{
		Place: "in the config",
		Keys: []string{
			"model", "check_model", "providers", "model_map", "prices", "commands", "tests", "outage_wait",
			"sandbox", "writable", "pass_env", "worktree_setup", "keep_checkpoints",
		},
		Advice: map[string]string{
			"api_key":     keyHint,
			"api_key_env": underProviderHint,
			"base_url":    underProviderHint,
			"test":        "the test command is `commands: {test: …}`, and tests lists the test files",
			"steps":       "a workflow is a file of its own in " + projectDir + "/workflows/",
		},
	}
	providerSchema = yamlfile.Schema{
		Place:  "on a provider",
		Keys:   []string{"base_url", "api_key_env", "protocol"},
		Advice: map[string]string{"api_key": keyHint, "apiKey": keyHint, "key": keyHint, "token": keyHint},
	}
	modelSchema = yamlfile.Schema{
		Place: "on a model",
		Keys:  []string{"provider", "model", "context_window", "max_output_tokens"},
	}
)

// apply lays one file over the settings so far.
func (c *Config) apply(root yamlfile.Value, from origins) {
	top := root.Object(topSchema)
	c.Model = cmp.Or(top.Get("model").Word(), c.Model)
	c.CheckModel = cmp.Or(top.Get("check_model").Word(), c.CheckModel)
	c.OutageWait = top.Get("outage_wait").Duration(c.OutageWait)
	c.KeepCheckpoints = top.Get("keep_checkpoints").Int(c.KeepCheckpoints, 0, yamlfile.Unbounded)
	if setup := top.Get("worktree_setup"); !setup.Absent() {
		c.WorktreeSetup = setup.Word()
	}
	c.applySandbox(top, from)
	c.applyPrices(top.Get("prices"))
	if tests := top.Get("tests"); !tests.Absent() {
		c.Tests = readGlobs(tests)
	}
	for _, e := range top.Get("providers").Entries() {
		if e.Name == "" || strings.Contains(e.Name, "/") {
			e.Key.Fail("a provider's name cannot be empty or hold a slash", "it is the part of provider/model before the first slash")
		}
		if !e.Value.Absent() {
			c.Providers[e.Name] = readProvider(e.Value, c.Providers[e.Name])
		}
	}
	for _, e := range top.Get("model_map").Entries() {
		if !e.Value.Absent() {
			c.Models[e.Name] = readModel(e.Value)
		}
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

// readProvider keeps the fields of base that the file does not set.
func readProvider(v yamlfile.Value, base bridge.Provider) bridge.Provider {
	if !v.IsMap() {
		// What stands here in place of a map may well be the key.
		v.Mismatch("a map", keyHint)
		return base
	}
	o := v.Object(providerSchema)
	base.BaseURL = cmp.Or(readBaseURL(o.Get("base_url")), base.BaseURL)
	base.APIKeyEnv = cmp.Or(readKeyVariable(o), base.APIKeyEnv)
	if protocol := o.Get("protocol"); !protocol.Absent() {
		base.Protocol = protocol.Choice("chat")
	}
	return base
}

func readBaseURL(v yamlfile.Value) string {
	text := v.Word()
	if text == "" {
		return ""
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		v.Fail("base_url must be an http or https URL", "write it like https://api.example.com/v1")
	} else if u.User != nil {
		v.Fail("base_url cannot hold a user name or password", keyHint)
	}
	return text
}

func readModel(v yamlfile.Value) bridge.Model {
	var model bridge.Model
	name := v
	if v.IsMap() {
		o := v.Object(modelSchema)
		name = o.Get("model")
		model.Provider = o.Get("provider").Word()
		model.ContextWindow = o.Get("context_window").Int(0, 1, yamlfile.Unbounded)
		model.MaxOutputTokens = o.Get("max_output_tokens").Int(0, 1, yamlfile.Unbounded)
	}
	if name.Blank() {
		name.Fail("the entry names no model", "write provider/model, or `{provider: NAME, model: NAME}`")
	}
	model.Model = name.Word()
	return model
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
