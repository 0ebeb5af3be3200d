package driver

import (
	"path/filepath"

	"github.com/ralphflow/ralphflow/internal/config"
)

// Policy returns what agents may do here, and a function that blanks out keys. With a
// mistake in the config there is no policy, and redact knows only the usual key variables.
func (p *Project) Policy() (policy config.Policy, redact func(string) string, err error) {
	setup, err := p.Setup()
	if err != nil {
		if setup, _ = p.setupOf(&config.Config{}); setup.Bridge == nil {
			return policy, func(text string) string { return text }, err
		}
	}
	return setup.Policy, newSecrets(p.env, setup, p.Root).redact, err
}

// AuditFile is where calls to the MCP server are recorded.
func (p *Project) AuditFile() string { return filepath.Join(p.repo.Home(), "mcp-audit.jsonl") }
