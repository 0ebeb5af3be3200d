package config

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// NoFallback is the FallbackAdapter of an adapter whose failures are final.
const NoFallback = "none"

const everyAdapter = "*"

var (
	adapterName   = lazy.Regexp(`^[A-Za-z0-9][\w.-]{0,99}$`)
	adapterSchema = yamlfile.Schema{
		Place: "on an adapter",
		Keys: []string{
			"model", "parse_timeout", "upstream_timeout", "format_timeout", "tool_timeout",
			"max_tool_rounds", "retry_on_parse_fail", "fallback_adapter",
		},
		Advice: map[string]string{
			"timeout": "each stage has its own: parse_timeout, upstream_timeout, format_timeout, tool_timeout",
			"tools":   "tools are bound at the top of the file: `tool_commands: {NAME: COMMAND}`",
		},
	}
	defaultAdapter = Adapter{
		ParseTimeout: 2 * time.Second, UpstreamTimeout: 30 * time.Second, FormatTimeout: time.Second,
		ToolTimeout: 30 * time.Second, MaxToolRounds: 10, RetryOnParseFail: new(true), FallbackAdapter: "passthrough",
	}
)

// Ruflo is the settings of the ruflo protocol. The zero value has the defaults.
type Ruflo struct {
	// Adapters holds only what the files set; Adapter fills in the rest.
	Adapters map[string]Adapter
	// ToolCommands are the shell commands that stand behind tools, by tool name.
	ToolCommands map[string]string
}

// Adapter is one adapter's settings. A zero field is one that is not set.
type Adapter struct {
	Model                                                     string
	ParseTimeout, UpstreamTimeout, FormatTimeout, ToolTimeout time.Duration
	MaxToolRounds                                             int
	RetryOnParseFail                                          *bool
	FallbackAdapter                                           string
}

// Adapter returns an adapter's own settings over those for "*", over the defaults.
func (r Ruflo) Adapter(name string) Adapter {
	return r.Adapters[name].over(r.Adapters[everyAdapter]).over(defaultAdapter)
}

func (a Adapter) over(base Adapter) Adapter {
	return Adapter{
		Model:            cmp.Or(a.Model, base.Model),
		ParseTimeout:     cmp.Or(a.ParseTimeout, base.ParseTimeout),
		UpstreamTimeout:  cmp.Or(a.UpstreamTimeout, base.UpstreamTimeout),
		FormatTimeout:    cmp.Or(a.FormatTimeout, base.FormatTimeout),
		ToolTimeout:      cmp.Or(a.ToolTimeout, base.ToolTimeout),
		MaxToolRounds:    cmp.Or(a.MaxToolRounds, base.MaxToolRounds),
		RetryOnParseFail: cmp.Or(a.RetryOnParseFail, base.RetryOnParseFail),
		FallbackAdapter:  cmp.Or(a.FallbackAdapter, base.FallbackAdapter),
	}
}

// AdapterDir returns the folder of a project's own adapters.
func AdapterDir(projectRoot string) string { return filepath.Join(projectRoot, projectDir, "adapters") }

// IsAdapterName reports whether name could be an adapter's. No path could.
func IsAdapterName(name string) bool { return adapterName().MatchString(name) }

func (r *Ruflo) apply(top yamlfile.Object) {
	for _, e := range top.Get("adapters").Entries() {
		if e.Name != everyAdapter && !IsAdapterName(e.Name) {
			e.Key.Fail(yamlfile.Quote(e.Name)+" is not an adapter's name", `write NAME for adapters/NAME.js, or "*" for every adapter`)
		}
		put(&r.Adapters, e.Name, readAdapter(e.Value.Object(adapterSchema)).over(r.Adapters[e.Name]))
	}
	for _, e := range top.Get("tool_commands").Entries() {
		switch {
		case e.Value.Absent():
		case e.Value.Blank():
			e.Value.Fail("the command is empty", "write a shell command that reads JSON and prints JSON, or remove this")
		default:
			put(&r.ToolCommands, e.Name, e.Value.Text())
		}
	}
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

func readAdapter(o yamlfile.Object) Adapter {
	a := Adapter{
		Model:           o.Get("model").Word(),
		ParseTimeout:    readStageTimeout(o.Get("parse_timeout")),
		UpstreamTimeout: readStageTimeout(o.Get("upstream_timeout")),
		FormatTimeout:   readStageTimeout(o.Get("format_timeout")),
		ToolTimeout:     readStageTimeout(o.Get("tool_timeout")),
		MaxToolRounds:   o.Get("max_tool_rounds").Int(0, 1, yamlfile.Unbounded),
		FallbackAdapter: o.Get("fallback_adapter").Word(),
	}
	if retry := o.Get("retry_on_parse_fail"); !retry.Absent() {
		a.RetryOnParseFail = new(retry.Bool())
	}
	if fallback := o.Get("fallback_adapter"); fallback.IsScalar() && (!fallback.IsString() || !IsAdapterName(a.FallbackAdapter)) {
		fallback.Mismatch("an adapter's name", "write "+NoFallback+" for no fallback")
	}
	return a
}

func readStageTimeout(v yamlfile.Value) time.Duration {
	const unread = -1
	timeout := v.Duration(unread)
	if timeout == 0 {
		v.Fail("a timeout of 0 would fail every request", "write a length of time, such as 500ms or 2m")
	}
	return max(timeout, 0)
}
