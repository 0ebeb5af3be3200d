package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/policy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const (
	defaultResultBytes = 32 << 10
	// leastResultBytes leaves room for a status and a word on what was cut.
	leastResultBytes = 1 << 10
)

// Tools names the tools of the MCP server.
var Tools = []string{
	"ralphflow_start", "ralphflow_status", "ralphflow_continue", "ralphflow_cancel", "ralphflow_list",
	"ralphflow_doctor", "ralphflow_steer", "ralphflow_reset", "ralphflow_rewind",
	"swarm_run", "memory_search", "memory_store", "agents_route",
}

// Policy is what agents may run, and which MCP tools they may call.
// A later layer can only add to what an earlier one forbids.
type Policy struct {
	// DenyCommands has the patterns of every layer, for policy.New.
	DenyCommands []string
	// refusedBy has, for each tool that is not to be called, the key that says so.
	refusedBy      map[string]string
	maxResultBytes int
}

// RefusedBy names the setting that forbids a tool, or is empty.
func (p Policy) RefusedBy(tool string) string { return p.refusedBy[tool] }

// MaxResultBytes is the size of the largest result that a tool may give.
func (p Policy) MaxResultBytes() int { return cmp.Or(p.maxResultBytes, defaultResultBytes) }

var policySchema = yamlfile.Schema{
	Place: "in policy",
	Keys:  []string{"deny_commands", "allow_tools", "deny_tools", "max_result_bytes"},
	Advice: map[string]string{
		"allow_commands": `to switch a default off, write it after a ! in quotes: deny_commands: ["!sudo"]`,
	},
}

func (p *Policy) apply(v yamlfile.Value) {
	o := v.Object(policySchema)
	for _, item := range o.Get("deny_commands").Items() {
		if err := policy.Validate(item.Word()); err != nil {
			item.Fail(yamlfile.Quote(item.Word())+" is not a command pattern: "+err.Error(),
				`write it in quotes as it is typed, like "npm publish"; "!sudo" switches that default off`)
		}
		p.DenyCommands = appendNew(p.DenyCommands, item.Word())
	}
	if v := o.Get("allow_tools"); !v.Absent() {
		allowed := readTools(v)
		p.refuse("allow_tools", slices.DeleteFunc(slices.Clone(Tools), func(tool string) bool { return slices.Contains(allowed, tool) }))
	}
	denied := readTools(o.Get("deny_tools"))
	if slices.Contains(denied, "ralphflow_start") {
		denied = append(denied, "swarm_run")
	}
	p.refuse("deny_tools", denied)
	if limit := o.Get("max_result_bytes").Int(0, leastResultBytes, yamlfile.Unbounded); limit > 0 {
		p.maxResultBytes = min(limit, cmp.Or(p.maxResultBytes, limit))
	}
}

func (p *Policy) refuse(key string, tools []string) {
	for _, tool := range tools {
		put(&p.refusedBy, tool, "policy."+key)
	}
}

// readTools takes a name with or without its prefix.
func readTools(v yamlfile.Value) (tools []string) {
	for _, item := range v.Items() {
		tool := item.Word()
		if !slices.Contains(Tools, tool) {
			tool = "ralphflow_" + strings.TrimPrefix(tool, "ralphflow_")
		}
		if !slices.Contains(Tools, tool) {
			item.FailUnknown("there is no tool "+yamlfile.Quote(item.Word()), tool, "the tools are", Tools)
		}
		tools = append(tools, tool)
	}
	return tools
}
