package config

import "github.com/ralphflow/ralphflow/internal/yamlfile"

// Policy is what agents may run, and which MCP tools they may call.
type Policy struct {
	// DenyCommands has the patterns of every layer.
	DenyCommands []string
}

var policySchema = yamlfile.Schema{Place: "in policy", Keys: []string{"deny_commands"}}

func (p *Policy) apply(v yamlfile.Value) {
	for _, item := range v.Object(policySchema).Get("deny_commands").Items() {
		p.DenyCommands = appendNew(p.DenyCommands, item.Word())
	}
}
