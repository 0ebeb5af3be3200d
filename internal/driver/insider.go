package driver

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/internal/proc"
)

// ErrInsider is the error for a command that a run gives itself.
var ErrInsider = errors.New("only a person may change that run's course")

func (p *Project) signatureFile(run string) string { return filepath.Join(p.home(run), "driver.json") }

// sign leaves this process's signature on the run, unless it is there.
func (r *Run) sign() error {
	data, err := json.Marshal(r.watchdog.Signature())
	path := r.project.signatureFile(r.id)
	if there, _ := os.ReadFile(path); err != nil || bytes.Equal(there, data) {
		return err
	}
	return maybe.WriteFile(path, data, 0o600)
}

// RefuseInsider returns an error if this process works for the run, and so may not command it.
// The environment alone would not tell: a command can drop it, and Codex filters it for MCP servers.
func (p *Project) RefuseInsider(run string) error {
	if p.env.Get("RALPHFLOW_RUN") == run || p.startedBy(run) {
		return Usagef("this command is part of run %s, and %w. Use another shell", run, ErrInsider)
	}
	return nil
}

func (p *Project) startedBy(run string) bool {
	var driver proc.Signature
	if data, err := os.ReadFile(p.signatureFile(run)); err != nil || json.Unmarshal(data, &driver) != nil {
		return false
	}
	return slices.Contains(p.env, driver.Marker) || driver.IsAncestor()
}
