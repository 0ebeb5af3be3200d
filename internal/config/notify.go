package config

import (
	"reflect"
	"slices"

	"github.com/ralphflow/ralphflow/internal/notify"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const notifyHint = "write `- {webhook_env: SLACK_URL, format: slack}`, or `- {command: ./tell-me}`"

var notifySchema = yamlfile.Schema{
	Place: "under notify",
	Keys:  []string{"webhook", "webhook_env", "format", "secret_env", "command", "events"},
	Advice: map[string]string{
		"url":    "the URL goes under webhook, or in a variable that webhook_env names",
		"secret": "a config file never holds a key: export it as BOT_SECRET, say, and write `secret_env: BOT_SECRET`",
		"on":     "list them as `events: [gate, pause, end]`",
	},
}

// applyNotify adds to the targets of earlier layers. No mistake repeats a value that may be a URL.
func (c *Config) applyNotify(list yamlfile.Value) {
	for _, item := range list.Items() {
		if !item.IsMap() {
			item.Fail("each entry under notify is a map", notifyHint)
			continue
		}
		target := readTarget(item.Object(notifySchema))
		if !slices.ContainsFunc(c.Notify, func(known notify.Target) bool { return reflect.DeepEqual(known, target) }) {
			c.Notify = append(c.Notify, target)
		}
	}
}

func readTarget(o yamlfile.Object) notify.Target {
	variable := func(key string) string {
		if v := o.Get(key); isVariableName(v) {
			return v.Word()
		} else if !v.Absent() {
			o.Key(key).Fail(key+" must be the name of a variable, without $", "export the value as MY_HOOK, say, and write `"+key+": MY_HOOK`")
		}
		return ""
	}
	t := notify.Target{
		Command: o.Get("command").Word(), Webhook: o.Get("webhook").Word(), WebhookEnv: variable("webhook_env"),
		Format: notify.Formats[0], SecretEnv: variable("secret_env"), Events: notify.Events,
	}
	if given := slices.DeleteFunc([]string{"webhook", "webhook_env", "command"}, func(key string) bool { return o.Get(key).Blank() }); len(given) != 1 {
		o.Fail("an entry under notify has one of webhook, webhook_env and command", notifyHint)
	}
	if t.Webhook != "" && notify.ParseURL(t.Webhook) == nil {
		o.Key("webhook").Fail("webhook must be a URL that starts with https:// or http://", "to read it from a variable, write `webhook_env: MY_HOOK`")
	}
	if format := o.Get("format"); !format.Absent() {
		if t.Format = format.Choice(notify.Formats...); t.Command != "" {
			o.Key("format").Fail("a command has no format", "remove it; a command reads the event as JSON on its standard input")
		}
	}
	if t.SecretEnv != "" && !slices.Contains(notify.Signed, t.Format) {
		o.Key("secret_env").Fail("only feishu and dingtalk sign their messages", "remove secret_env, or set the format")
	}
	if events := o.Get("events"); !events.Absent() {
		if t.Events = nil; len(events.Items()) == 0 {
			events.Fail("events is empty, so nothing would be sent", "list some of gate, pause and end, or leave it out for all three")
		}
		for _, item := range events.Items() {
			t.Events = append(t.Events, item.Choice(notify.Events...))
		}
	}
	return t
}
