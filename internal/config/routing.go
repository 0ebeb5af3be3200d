package config

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const maxRetries = 10

var (
	providerSchema = yamlfile.Schema{
		Place: "on a provider",
		Keys:  []string{"base_url", "api_key_env", "protocol", "thinking", "connect_timeout", "idle_timeout", "retries"},
		Advice: map[string]string{
			"api_key": keyHint, "apiKey": keyHint, "key": keyHint, "token": keyHint,
			"timeout":  "there are two: connect_timeout, and idle_timeout for the longest silence",
			"fallback": underModelHint,
		},
	}
	modelSchema = yamlfile.Schema{
		Place: "on a model",
		Keys:  []string{"provider", "model", "context_window", "max_output_tokens", "fallback", "text_only"},
	}
	ruleSchema = yamlfile.Schema{
		Place:  "on a rule",
		Keys:   []string{"requested", "min_tokens", "min_tools", "images", "model"},
		Advice: map[string]string{"provider": "write the rule's model as provider/model"},
	}
)

// Routing returns the settings of a bridge that serves other programs.
func (c *Config) Routing(getenv func(string) string) bridge.Config {
	return bridge.Config{
		Providers: c.Providers, Models: c.Models, DefaultModel: c.Model, Rules: c.Rules, Overflow: c.Overflow, Getenv: getenv,
	}
}

// RoutedModels returns, sorted, the names in model_map, its fallbacks and the rules.
func (c *Config) RoutedModels() (names []string) {
	for name, model := range c.Models {
		names = append(append(names, name), model.Fallback...)
	}
	for _, rule := range c.Rules {
		names = append(names, rule.Model)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// applyRouting reads where requests go.
func (c *Config) applyRouting(top yamlfile.Object) {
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
			c.Models[e.Name] = readModel(e)
		}
	}
	if rules := top.Get("rules"); !rules.Absent() {
		c.Rules = nil
		for _, item := range rules.Items() {
			c.Rules = append(c.Rules, readRule(item))
		}
	}
	c.Overflow = readChoice(top.Get("on_overflow"), c.Overflow, "compact", "error")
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
	base.Protocol = readChoice(o.Get("protocol"), base.Protocol, "chat", "responses", "anthropic")
	base.Thinking = readChoice(o.Get("thinking"), base.Thinking, "reasoning_effort", "reasoning", "thinking", "enable_thinking", "chat_template_kwargs")
	base.ConnectTimeout = readTimeout(o.Get("connect_timeout"), base.ConnectTimeout)
	base.IdleTimeout = readTimeout(o.Get("idle_timeout"), base.IdleTimeout)
	if retries := o.Get("retries"); !retries.Absent() {
		base.Retries = new(retries.Int(0, 0, maxRetries))
	}
	return base
}

func readChoice(v yamlfile.Value, base string, choices ...string) string {
	if v.Absent() {
		return base
	}
	return v.Choice(choices...)
}

func readTimeout(v yamlfile.Value, base time.Duration) time.Duration {
	const unread = -1
	timeout := v.Duration(unread)
	if timeout == 0 {
		v.Fail("a timeout cannot be zero", "remove it for the default, or write a long one such as 1h")
	}
	if timeout <= 0 {
		return base
	}
	return timeout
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

func readModel(e yamlfile.Entry) bridge.Model {
	var model bridge.Model
	name := e.Value
	if e.Value.IsMap() {
		o := e.Value.Object(modelSchema)
		name = o.Get("model")
		model.Provider = o.Get("provider").Word()
		model.ContextWindow = o.Get("context_window").Int(0, 1, yamlfile.Unbounded)
		model.MaxOutputTokens = o.Get("max_output_tokens").Int(0, 1, yamlfile.Unbounded)
		model.TextOnly = o.Get("text_only").Bool()
		model.Fallback = readFallbacks(o.Get("fallback"), e.Name)
	}
	if name.Blank() {
		name.Fail("the entry names no model", "write provider/model, or `{provider: NAME, model: NAME}`")
	}
	model.Model = name.Word()
	return model
}

func readFallbacks(v yamlfile.Value, owner string) (names []string) {
	const hint = "name another entry of model_map, or write provider/model"
	for _, item := range v.Items() {
		switch {
		case item.Blank() || !item.IsScalar():
			item.Mismatch("the name of a model", hint)
		case item.Word() == owner:
			item.Fail("a model cannot be its own fallback", hint)
		default:
			names = appendNew(names, item.Word())
		}
	}
	return names
}

func readRule(v yamlfile.Value) bridge.Rule {
	if !v.IsMap() {
		v.Mismatch("a map", "write it like `{min_tokens: 60000, model: NAME}`")
		return bridge.Rule{}
	}
	o := v.Object(ruleSchema)
	if o.Get("model").Blank() {
		o.Get("model").Fail("the rule names no model", "give it a model: provider/model, or a name from model_map")
	}
	if o.Get("requested").Blank() && o.Get("min_tokens").Absent() && o.Get("min_tools").Absent() && o.Get("images").Absent() {
		v.Fail("the rule has no condition", `give it requested, min_tokens, min_tools or images; a requested of "*" fits every request`)
	}
	// False would read as "has no images", and match every request.
	images := o.Get("images")
	if !images.Absent() && (!images.IsScalar() || !strings.EqualFold(images.Word(), "true")) {
		images.Mismatch("true", "leave it out for a rule that does not look at images")
	}
	return bridge.Rule{
		Requested: o.Get("requested").Word(), Model: o.Get("model").Word(), Images: !images.Absent(),
		MinTokens: o.Get("min_tokens").Int(0, 1, yamlfile.Unbounded), MinTools: o.Get("min_tools").Int(0, 1, yamlfile.Unbounded),
	}
}
