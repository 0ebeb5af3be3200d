// Package agentcli runs the real Codex CLI, Claude Code and OpenCode against
// `ralphflow serve`, where they can reach nothing but loopback. It needs Linux.
package agentcli

import (
	_ "embed"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/test/internal/offline"
)

//go:embed package.json
var manifest []byte

var arch = strings.Replace(runtime.GOARCH, "amd64", "x64", 1)

// programs are paths under node_modules. Install scripts would link the native
// ones, but they are not run: they would have the network.
var programs = map[string]string{
	"codex":    "@openai/codex/bin/codex.js",
	"claude":   "@anthropic-ai/claude-code-linux-" + arch + "/claude",
	"opencode": "opencode-linux-" + arch + "/bin/opencode",
}

var packages = offline.Packages{Name: "agents", Manifest: manifest, Files: slices.Collect(maps.Values(programs))}

func programPath(name string) string {
	return filepath.Join(packages.Dir(), "node_modules", programs[name])
}

// Isolated reports whether Rerun started this process.
func Isolated() bool { return packages.Dir() != "" }

// Rerun installs the clients, and runs this test binary again where it has only loopback.
func Rerun(args ...string) error { return packages.Rerun(args...) }
