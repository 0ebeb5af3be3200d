package driver

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"
)

// ErrInsider is the error for a command that a run gives itself.
var ErrInsider = errors.New("only a person may change that run's course")

// process is told from a later one with its pid by when it started.
type process struct {
	PID     int   `json:"pid"`
	Started int64 `json:"started"`
}

// signature is how the processes of a run's latest driver can be known.
type signature struct {
	process
	// Marker is in the environment of each command that it starts.
	Marker string `json:"marker"`
}

func (p *Project) signatureFile(run string) string { return filepath.Join(p.home(run), "driver.json") }

// sign leaves this process's signature on the run, unless it is there.
func (r *Run) sign() error {
	self, _, _ := inspectProcess(os.Getpid())
	data, err := json.Marshal(signature{self, r.watchdog.Marker()})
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
	var driver signature
	if data, err := os.ReadFile(p.signatureFile(run)); err != nil || json.Unmarshal(data, &driver) != nil {
		return false
	}
	if slices.Contains(p.env, driver.Marker) {
		return true
	}
	for pid := os.Getppid(); pid > 0; {
		ancestor, parent, ok := inspectProcess(pid)
		if ok && (ancestor == driver.process || bytes.Contains(environmentOf(pid), []byte(driver.Marker+"\x00"))) {
			return true
		}
		pid = parent
	}
	return false
}
